package api

import (
	"context"
	"net/http"

	"github.com/shortwire-sms/shortwire/internal/engine/history"
	"github.com/shortwire-sms/shortwire/internal/engine/search"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/web/timeline"
	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/protocol"
)

func getMessage(s *Server, c *call) *problem {
	m, err := ownMessage(c.reading(), s, c)
	if err != nil {
		return failed(err, "message")
	}
	return c.answer(http.StatusOK, c.viewOf(m))
}

func getTimeline(s *Server, c *call) *problem {
	m, err := ownMessage(c.reading(), s, c)
	if err != nil {
		return failed(err, "message")
	}
	return c.answer(http.StatusOK, catalog.Page[timeline.Step]{Items: timeline.ForTenant(m, c.tenant, &c.config.Names)})
}

// ownMessage reads the message that the path names. It does not tell another tenant's from one that does not exist.
func ownMessage(ctx context.Context, s *Server, c *call) (*message.Message, error) {
	id, err := protocol.ParseID(c.variable)
	if err != nil {
		return nil, history.ErrNotFound
	}
	m, err := s.committer.Message(ctx, id)
	if err == nil && m.Tenant != c.tenant.ID {
		return nil, history.ErrNotFound
	}
	return m, err
}

func (c *call) viewOf(m *message.Message) view.Message { return view.ForTenant(m, c.config, c.tenant) }

func cancelMessage(s *Server, c *call) *problem {
	return changeMessage(s, c, func(ctx context.Context, tenant string, id protocol.ID) error {
		return s.committer.Cancel(ctx, tenant, id)
	})
}

func stopMessage(s *Server, c *call) *problem { return changeMessage(s, c, s.committer.StopSteps) }

func changeMessage(s *Server, c *call, change func(ctx context.Context, tenant string, id protocol.ID) error) *problem {
	id, err := protocol.ParseID(c.variable)
	if err != nil {
		return failed(history.ErrNotFound, "message")
	}
	if err := change(c.reading(), c.tenant.ID, id); err != nil {
		return failed(err, "message")
	}
	return getMessage(s, c)
}

func listMessages(s *Server, c *call) *problem {
	var q search.Query
	var export *view.Export
	if p := c.query(func(params *view.Params) {
		q = params.Search(s.admission.Number, c.config, c.tenant)
		q.Tenant = c.tenant.ID
		without := []string{"tenant", "route"}
		if !c.tenant.SeesSuppliers {
			without = append(without, "channel", "account")
		}
		export = params.Export(q, func(m *message.Message) view.ExportedMessage { return view.ExportedMessage{Message: c.viewOf(m)} }, without...)
	}); p != nil {
		return p
	}
	if export != nil {
		return streamExport(s, c, export)
	}
	ctx := c.reading()
	found, err := search.Find(ctx, s.store, s.committer, q)
	page := view.OfFound(found, c.viewOf)
	if err == nil {
		page.Refusals, err = view.RefusalsBeside(ctx, s.admission.Refusals(), &q, c.config)
	}
	return c.result("message", page, err)
}
