package api

import (
	"net/http"

	"github.com/shortwire-sms/shortwire/internal/engine/history"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/web/timeline"
	"github.com/shortwire-sms/shortwire/protocol"
)

func getTimeline(s *Server, c *call) *problem {
	id, err := protocol.ParseID(c.variable)
	if err != nil {
		return failed(history.ErrNotFound, "message")
	}
	m, err := s.ownMessage(c.reading(), c.tenant, id)
	if err != nil {
		return failed(err, "message")
	}
	return c.answer(http.StatusOK, catalog.Page[timeline.Step]{Items: timeline.ForTenant(m, c.tenant, &c.config.Names)})
}
