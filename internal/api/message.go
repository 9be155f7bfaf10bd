package api

import (
	"net/http"

	"github.com/shortwire-sms/shortwire/internal/ledger"
	"github.com/shortwire-sms/shortwire/internal/view"
	"github.com/shortwire-sms/shortwire/protocol"
)

func (s *Server) getMessage(c *call) *problem {
	id, err := protocol.ParseID(c.variable)
	if err != nil {
		return failed(ledger.ErrNotFound, "message")
	}
	ctx, cancel := reading()
	defer cancel()
	m, err := s.ledger.Message(ctx, id)
	if err == nil && m.Tenant != c.tenant.Name {
		err = ledger.ErrNotFound
	}
	if err != nil {
		return failed(err, "message")
	}
	return c.answer(http.StatusOK, view.OfMessage(m))
}

func (s *Server) cancelMessage(c *call) *problem {
	id, err := protocol.ParseID(c.variable)
	if err != nil {
		return failed(ledger.ErrNotFound, "message")
	}
	ctx, cancel := reading()
	defer cancel()
	if err := s.ledger.Cancel(ctx, c.tenant.Name, id); err != nil {
		return failed(err, "message")
	}
	return s.getMessage(c)
}
