package admission

import (
	"context"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/shortwire-sms/shortwire/internal/policy/routing"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// peers does what admission shares with other nodes, through the store.
type peers struct {
	store  store.Store
	router *routing.Router
	log    zerolog.Logger
	short  shortLeases

	mu       sync.Mutex
	unshared map[string]routing.Counts
}

func newPeers(s store.Store, router *routing.Router, log zerolog.Logger) *peers {
	return &peers{
		store: s, router: router, log: log, unshared: map[string]routing.Counts{},
		short: shortLeases{wake: make(chan struct{}, 1), tenants: map[string]struct{}{}},
	}
}

// repeat calls step until ctx ends, and logs the first of a run of failures.
func (p *peers) repeat(ctx context.Context, interval time.Duration, wake <-chan struct{}, failure string, step func() error) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for failing := false; ; {
		err := step()
		if err != nil && !failing && ctx.Err() == nil {
			p.log.Warn().Err(err).Msg(failure)
		}
		failing = err != nil
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		case <-wake:
		}
	}
}

func (p *peers) write(ctx context.Context, batch *store.Batch) error {
	if batch.Empty() {
		return nil
	}
	return store.Write(ctx, p.store, batch)
}
