package admin

import (
	"fmt"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/protocol"
)

// event is a receipt, a reply or a notice that its tenant never took.
type event struct {
	Tenant           string `json:"tenant"`
	view.FailedEvent `json:",inline"`
}

func listEvents(c *call) error {
	tenant, after, limit := c.needed("tenant"), c.params.Cursor(), c.params.Limit()
	if err := c.checked(); err != nil {
		return err
	}
	events, err := c.Core.Committer.SetAside(c.ctx, c.tenantID(tenant), after, limit)
	page := view.PageOfEvents(events, limit, func(e *message.Event) event {
		shown := event{c.tenantName(e.Tenant), view.OfFailedEvent(e)}
		c.mask(&shown.LastError)
		return shown
	})
	return c.answerUnless(page, err)
}

type replayRequest struct {
	Tenant string        `json:"tenant"`
	IDs    []protocol.ID `json:"ids"`
}

type replayResult struct {
	Replayed int `json:"replayed"`
}

func replayEvents(c *call) error {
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
		if _, err := findTenant(c, request.Tenant); err != nil {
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
