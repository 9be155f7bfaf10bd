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
	p := c.meter.readBody(maxStrangerBody)
	if p == nil {
		p = c.meter.awaitTurns(nil)
	}
	if p == nil {
		// fasthttp would keep a form's buffers for as long as the connection.
		if c.meter.size > maxRequest {
			c.SetConnectionClose()
		}
		c.SetUserValue(compat.PortKey{}, compatPort{c})
		served = s.others(c.RequestCtx, c.config)
		p = c.refusal
	}
	if p != nil && p.Status == http.StatusTooManyRequests {
		p.Status, p.Title = http.StatusServiceUnavailable, http.StatusText(http.StatusServiceUnavailable) // Their clients know no 429.
	}
	return served || p != nil, p
}

// compatPort implements compat.Port for one request.
type compatPort struct{ call *call }

func (p compatPort) Decoded() { p.call.meter.decoded() }

func (p compatPort) Admit(tenant *model.Tenant, readsStore bool) bool {
	c := p.call
	c.meter.decoded()
	c.meter.releaseMemory()
	c.meter.conn.Unpin()
	c.actFor(tenant)
	size := c.meter.size + len(c.URI().QueryString())
	var reads *edge.Turns
	if readsStore {
		reads = c.meter.bounds.Lookups
	}
	if c.refusal = c.meter.countConnection(size <= freeSize && !readsStore); c.refusal == nil {
		c.refusal = c.meter.holdRequest(size, formCost)
	}
	if c.refusal == nil {
		c.refusal = c.meter.awaitTurns(reads)
	}
	return c.refusal == nil
}
