package catalog

import (
	"context"
	"sync"
	"time"

	"github.com/shortwire-sms/shortwire/internal/pause"
)

// cancelDelay gives every node time to learn of a cancellation, and to store what it had accepted before.
const cancelDelay = 2 * pollInterval

const cancelRetry = 5 * time.Second

// cancellations holds the campaigns that have been seen cancelled, and not yet passed on.
type cancellations struct {
	noted chan struct{}

	mu       sync.Mutex
	byTenant map[string][]string
}

func (q *cancellations) note(tenant string, ids ...string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.byTenant == nil {
		q.byTenant = map[string][]string{}
	}
	q.byTenant[tenant] = append(q.byTenant[tenant], ids...)
	select {
	case q.noted <- struct{}{}:
	default:
	}
}

func (q *cancellations) take() (byTenant map[string][]string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	byTenant, q.byTenant = q.byTenant, nil
	return byTenant
}

// OnCancelled has end called, until it succeeds, with each campaign that is cancelled. That
// includes those that were so at the start, since a stop may have cut an earlier call short.
func (c *Catalog) OnCancelled(end func(ctx context.Context, tenant string, ids []string) error) {
	c.follower.Go(func() {
		for delay := cancelDelay; ; {
			select {
			case <-c.ctx.Done():
				return
			case <-c.cancelled.noted:
			}
			if pause.For(c.ctx, delay) != nil {
				return
			}
			delay = cancelDelay
			for tenant, ids := range c.cancelled.take() {
				// The committer reports a store that fails.
				if end(c.ctx, tenant, ids) != nil {
					c.cancelled.note(tenant, ids...)
					delay = cancelRetry
				}
			}
		}
	})
}
