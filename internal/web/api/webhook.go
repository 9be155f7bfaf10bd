package api

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"

	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/internal/web/webhook"
	"github.com/shortwire-sms/shortwire/protocol"
)

func getWebhook(_ *Server, c *call) *problem {
	return c.answer(http.StatusOK, view.OfWebhook(c.tenant.Webhook))
}

func listFailedEvents(s *Server, c *call) *problem {
	var after protocol.ID
	var limit int
	if p := c.query(func(params *view.Params) { after, limit = params.Cursor(), params.Limit() }); p != nil {
		return p
	}
	events, err := s.committer.SetAside(c.reading(), c.tenant.ID, after, limit)
	return c.result("page", view.PageOfEvents(events, limit, view.OfFailedEvent), err)
}

type replayRequest struct {
	IDs view.List[protocol.ID] `json:"ids"`
	All bool                   `json:"all"`
}

type replayAnswer struct {
	Replayed int `json:"replayed"`
	// More is set when there were too many for the time that a request has.
	More bool `json:"more,omitzero"`
}

func replayFailedEvents(s *Server, c *call) *problem {
	var request replayRequest
	if p := c.decode(&request); p != nil {
		return p
	}
	var answer replayAnswer
	var err error
	switch {
	case request.All == (request.IDs != nil):
		return badField("ids", "list the events' ids, or give all: true")
	case len(request.IDs) > catalog.MaxPage:
		return badField("ids", "there may be at most %d", catalog.MaxPage)
	case request.All:
		answer.Replayed, err = s.committer.ReplayAll(c.reading(), c.tenant.ID)
		if answer.More = answer.Replayed > 0 && errors.Is(err, context.DeadlineExceeded); answer.More {
			err = nil
		}
	default:
		slices.Sort(request.IDs)
		answer.Replayed, err = s.committer.ReplayOwn(c.reading(), c.tenant.ID, slices.Compact(request.IDs))
	}
	return c.result("event", answer, err)
}

func testWebhook(s *Server, c *call) *problem {
	c.meter.decoded()
	result, err := s.webhooks.Test(c.tenant)
	switch {
	case errors.Is(err, webhook.ErrTooManyTests):
		c.Response.Header.Set("Retry-After", strconv.Itoa(int(webhook.TestInterval.Seconds())))
		return newProblem(http.StatusTooManyRequests, "too_many_requests", "", "%v", err)
	case errors.Is(err, webhook.ErrNotTestable):
		return newProblem(http.StatusConflict, "webhook_not_testable", "", "%v", err)
	case errors.Is(err, webhook.ErrNoWebhook):
		return newProblem(http.StatusConflict, "no_webhook", "", "%v", err)
	}
	return c.result("webhook", result, err)
}
