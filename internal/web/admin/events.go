package admin

import (
	"fmt"
	"time"

	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/web/timeline"
	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/protocol"
)

// event is a receipt, a reply or a notice that its tenant never took.
type event struct {
	ID        protocol.ID `json:"id"`
	Tenant    string      `json:"tenant"`
	Type      string      `json:"type"`
	Message   protocol.ID `json:"message,omitzero"`
	CreatedAt time.Time   `json:"created_at"`
	Failures  int         `json:"failures"`
	Cause     string      `json:"cause,omitzero"`
	LastError string      `json:"last_error"`
}

func (c *call) events() error {
	tenant, after, limit := c.needed("tenant"), c.params.Cursor(), c.params.Limit()
	if err := c.checked(); err != nil {
		return err
	}
	events, err := c.Core.Committer.SetAside(c.ctx, c.tenantID(tenant), after, limit)
	var page catalog.Page[event]
	for _, e := range events {
		cause, sentence := timeline.SplitFailure(e.LastError)
		c.mask(&sentence)
		page.Items = append(page.Items, event{e.ID, c.tenantName(e.Tenant), view.OfEvent(e).Type, e.Message, e.Created.Time(), e.Failures, cause, sentence})
	}
	if len(events) == limit {
		page.Next = events[limit-1].ID.String()
	}
	return c.answerUnless(page, err)
}

type replayRequest struct {
	Tenant string        `json:"tenant"`
	IDs    []protocol.ID `json:"ids"`
}

type replayResult struct {
	Replayed int `json:"replayed"`
}

func (c *call) replay() error {
	var request replayRequest
	if err := c.decode(&request); err != nil {
		return err
	}
	var replayed int
	var err error
	switch {
	case (request.Tenant == "") == (len(request.IDs) == 0):
		return badField("", "give either ids, or a tenant to replay all of its events")
	case len(request.IDs) > catalog.MaxPage:
		return badField("ids", "there may be at most %d", catalog.MaxPage)
	case request.Tenant != "":
		if err := c.checkTenant(request.Tenant); err != nil {
			return err
		}
		replayed, err = c.Core.Committer.ReplayAll(c.unstoppable(), c.tenantID(request.Tenant))
	default:
		replayed, err = c.Core.Committer.Replay(c.unstoppable(), request.IDs)
	}
	if replayed > 0 {
		c.auditOrLog("events.replay", request.Tenant, fmt.Sprint(replayed, " events"))
	}
	if err != nil {
		return fmt.Errorf("after %d events: %w", replayed, err)
	}
	return c.answer(replayResult{replayed})
}
