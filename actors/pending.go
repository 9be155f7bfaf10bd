package actors

import (
	"net/netip"
	"sync"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
)

const (
	// The answer to a bad login waits firstPenalty, doubled for each earlier one
	// from the same address, up to maxPenalty.
	firstPenalty = 100 * time.Millisecond
	maxPenalty   = 5 * time.Second
	// An address is forgiven after penaltyMemory without a bad login.
	penaltyMemory = 10 * time.Minute
	maxOffenders  = 10_000
)

// offenders are the addresses from which a port has had bad logins.
type offenders struct {
	mu     sync.Mutex
	latest map[netip.Addr]offence
}

type offence struct {
	at      time.Time
	penalty time.Duration
}

// penalise returns how long the answer to a bad login must wait. A good login
// never waits, so a neighbour behind the same address is not locked out.
func (o *offenders) penalise(from netip.Addr, now time.Time) time.Duration {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.latest == nil || len(o.latest) >= maxOffenders {
		o.latest = map[netip.Addr]offence{}
	}
	penalty := firstPenalty
	if last := o.latest[from]; now.Sub(last.at) < penaltyMemory {
		penalty = min(2*last.penalty, maxPenalty)
	}
	o.latest[from] = offence{now, penalty}
	return penalty
}

// connectionCounts counts each tenant's connections on this node.
type connectionCounts struct {
	mu   sync.Mutex
	open map[string]int
}

func (c *connectionCounts) add(tenant string, n, limit int) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if limit > 0 && c.open[tenant]+n > limit {
		return false
	}
	if c.open == nil {
		c.open = map[string]int{}
	}
	if c.open[tenant] += n; c.open[tenant] == 0 {
		delete(c.open, tenant)
	}
	return true
}

// reserve counts a new connection of a tenant, or of a carrier when tenant is
// nil. release never blocks.
func (g *Gateway) reserve(tenant *model.Tenant) (release func(), ok bool) {
	if tenant == nil {
		return func() {}, true
	}
	id := tenant.ID
	if shared := g.env.ReserveConnection; shared != nil {
		free, ok := shared(id, tenant.MaxConnections)
		return func() { go free() }, ok
	}
	return func() { g.tenantConnections.add(id, -1, 0) }, g.tenantConnections.add(id, 1, tenant.MaxConnections)
}
