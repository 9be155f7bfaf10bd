package actors

import (
	"sync"

	"github.com/shortwire-sms/shortwire/internal/model"
)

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
