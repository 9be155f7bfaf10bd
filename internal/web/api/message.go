package api

import (
	"context"
	"net/http"
	"slices"

	"github.com/shortwire-sms/shortwire/internal/engine/history"
	"github.com/shortwire-sms/shortwire/internal/engine/search"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/protocol"
)

func (s *Server) getMessage(c *call) *problem {
	id, err := protocol.ParseID(c.variable)
	if err != nil {
		return failed(history.ErrNotFound, "message")
	}
	return s.showMessage(c.reading(), c, id)
}

// ownMessage does not tell another tenant's message from one that does not exist.
func (s *Server) ownMessage(ctx context.Context, tenant *model.Tenant, id protocol.ID) (*message.Message, error) {
	m, err := s.committer.Message(ctx, id)
	if err == nil && m.Tenant != tenant.ID {
		return nil, history.ErrNotFound
	}
	return m, err
}

func (s *Server) showMessage(ctx context.Context, c *call, id protocol.ID) *problem {
	m, err := s.ownMessage(ctx, c.tenant, id)
	if err != nil {
		return failed(err, "message")
	}
	return c.answer(http.StatusOK, c.viewOf(m))
}

func (c *call) viewOf(m *message.Message) view.Message { return view.ForTenant(m, c.config, c.tenant) }

func (s *Server) cancelMessage(c *call) *problem {
	return s.changeMessage(c, func(ctx context.Context, id protocol.ID) error { return s.committer.Cancel(ctx, c.tenant.ID, id) })
}

func (s *Server) stopMessage(c *call) *problem {
	return s.changeMessage(c, func(ctx context.Context, id protocol.ID) error { return s.committer.StopSteps(ctx, c.tenant.ID, id) })
}

func (s *Server) changeMessage(c *call, change func(context.Context, protocol.ID) error) *problem {
	id, err := protocol.ParseID(c.variable)
	if err != nil {
		return failed(history.ErrNotFound, "message")
	}
	ctx := c.reading()
	if err := change(ctx, id); err != nil {
		return failed(err, "message")
	}
	return s.showMessage(ctx, c, id)
}

func (s *Server) listMessages(c *call) *problem {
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

func (s *Server) listReplies(c *call) *problem {
	var after protocol.ID
	var limit int
	if p := c.query(func(params *view.Params) { after, limit = params.Cursor(), params.Limit() }); p != nil {
		return p
	}
	events, err := s.committer.Replies(c.reading(), c.tenant.ID, after, limit)
	if err != nil {
		return failed(err, "reply")
	}
	var page catalog.Page[view.Reply]
	for _, event := range events {
		page.Items = append(page.Items, view.OfReply(event))
	}
	if len(events) == limit {
		page.Next = events[limit-1].ID.String()
	}
	return c.answer(http.StatusOK, page)
}

func (s *Server) acknowledge(c *call) *problem {
	var body struct {
		IDs view.List[protocol.ID] `json:"ids"`
	}
	if p := c.decode(&body); p != nil {
		return p
	}
	if body.IDs == nil {
		return badField("ids", "list the ids of the replies")
	}
	slices.Sort(body.IDs)
	count, err := s.committer.Acknowledge(c.reading(), c.tenant.ID, slices.Compact(body.IDs))
	return c.result("reply", struct {
		Count int `json:"acknowledged"`
	}{count}, err)
}
