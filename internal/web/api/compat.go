package api

import (
	"net/http"

	"github.com/shortwire-sms/shortwire/internal/edge"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/web/compat"
)

// serveCompat offers a request to Kannel's and Jasmin's routes. It is a stranger's
// until they have read its login, and call Admit.
func serveCompat(s *Server, c *call) (served bool, _ *problem) {
	p := c.readBody(maxStrangerBody)
	if p == nil {
		p = c.awaitTurns(nil)
	}
	if p == nil {
		// fasthttp would keep a form's buffers for as long as the connection.
		if c.size > maxRequest {
			c.SetConnectionClose()
		}
		c.SetUserValue(compat.PortKey{}, c)
		served = s.others(c.RequestCtx, c.config)
		p = c.refusal
	}
	if p != nil && p.Status == http.StatusTooManyRequests {
		p.Status, p.Title = http.StatusServiceUnavailable, http.StatusText(http.StatusServiceUnavailable) // Their clients know no 429.
	}
	return served || p != nil, p
}

// Admit implements compat.Port.
func (c *call) Admit(tenant *model.Tenant, readsStore bool) bool {
	c.decodeTurn.End()
	c.releaseMemory()
	c.conn.Unpin()
	c.tenant = tenant
	size := c.size + len(c.URI().QueryString())
	var reads *edge.Turns
	if readsStore {
		reads = c.bounds.Lookups
	}
	if c.refusal = c.countConnection(size <= freeSize && !readsStore); c.refusal == nil {
		c.refusal = c.holdRequest(size, formCost)
	}
	if c.refusal == nil {
		c.refusal = c.awaitTurns(reads)
	}
	return c.refusal == nil
}
