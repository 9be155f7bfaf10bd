package api

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/web/timeline"
	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/internal/web/webhook"
	"github.com/shortwire-sms/shortwire/protocol"
)

func getWebhook(_ *Server, c *call) *problem {
	return c.answer(http.StatusOK, view.OfWebhook(c.tenant.Webhook))
}

// failedEvent is one whose retries have run out.
type failedEvent struct {
	ID   protocol.ID `json:"id"`
	Type string      `json:"type"`
	// Message is absent for a notice.
	Message   protocol.ID `json:"message,omitzero"`
	CreatedAt time.Time   `json:"created_at"`
	Failures  int         `json:"failures"`
	Cause     string      `json:"cause,omitzero"`
	LastError string      `json:"last_error"`
}

func listFailedEvents(s *Server, c *call) *problem {
	var after protocol.ID
	var limit int
	if p := c.query(func(params *view.Params) { after, limit = params.Cursor(), params.Limit() }); p != nil {
		return p
	}
	events, err := s.committer.SetAside(c.reading(), c.tenant.ID, after, limit)
	var page catalog.Page[failedEvent]
	for _, e := range events {
		cause, sentence := timeline.SplitFailure(e.LastError)
		page.Items = append(page.Items, failedEvent{e.ID, view.OfEvent(e).Type, e.Message, e.Created.Time(), e.Failures, cause, sentence})
	}
	if len(events) == limit {
		page.Next = events[limit-1].ID.String()
	}
	return c.result("page", page, err)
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
	c.Decoded()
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
