package admin

import (
	"net/http"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/search"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/web/timeline"
	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/protocol"
)

// shownMessage is a message as operators see it.
type shownMessage struct {
	view.Message
	Route string `json:"route,omitzero"`
	// Cause is why it ended badly, or is held.
	Cause    string          `json:"cause,omitzero"`
	Timeline []timeline.Step `json:"timeline,omitzero"`
}

// show leaves out the content unless it is revealed, and masks numbers for a viewer.
func (c *call) show(m *message.Message, revealed bool) shownMessage {
	shown := shownMessage{Message: view.ForOperator(m, c.config), Route: c.routeName(m.CurrentStep().Route), Cause: timeline.CauseOfReason(m)}
	if !revealed {
		shown.Content = view.Content{}
	}
	shown.AddRewritten(m, c.config)
	shown.AddCosts(m)
	for i := range shown.Steps {
		c.maskAddress(&shown.Steps[i].To)
	}
	for _, attempt := range shown.Attempts {
		if attempt.Rewritten != nil {
			c.mask(&attempt.Rewritten.To)
		}
	}
	phone := &shown.To
	if m.Inbound {
		phone = &shown.From
	}
	c.maskAddress(phone)
	c.mask(&shown.Reason, &shown.Reference)
	return shown
}

func (c *call) showListed(m *message.Message) shownMessage { return c.show(m, false) }

func (c *call) messages() error {
	query := c.params.Search(c.Core.Admission.Number, c.config, nil)
	query.Tenant = c.queriedTenant()
	export := c.params.Export(query, func(m *message.Message) view.ExportedMessage {
		shown := c.showListed(m)
		return view.ExportedMessage{Message: shown.Message, Route: shown.Route}
	}, "text")
	if err := c.checked(); err != nil {
		return err
	}
	if export != nil {
		return writeExport(c, export)
	}
	found, err := search.Find(c.ctx, c.Core.Store, c.Core.Committer, query)
	if err != nil {
		return err
	}
	page := view.OfFound(found, c.showListed)
	if page.Refusals, err = view.RefusalsBeside(c.ctx, c.Core.Admission.Refusals(), &query, c.config); page.Refusals != nil {
		for i := range page.Refusals.Items {
			c.maskAddress(&page.Refusals.Items[i].To)
		}
	}
	return c.answerUnless(page, err)
}

// writeExport reads each piece in a turn of its own.
func writeExport(c *call, export *view.Export) error {
	piece, err := export.Next(c.ctx, c.Core.Store, c.Core.Committer)
	if err != nil {
		return err
	}
	c.w.Header().Set("Content-Type", view.CSVType)
	c.w.Header().Set("Content-Disposition", view.MessagesAttachment)
	for {
		if _, err = c.w.Write(piece); err == nil && export.Done {
			return nil
		}
		if err == nil {
			err = c.awaitTurn()
		}
		if err == nil {
			piece, err = export.Next(c.ctx, c.Core.Store, c.Core.Committer)
		}
		if err != nil {
			panic(http.ErrAbortHandler) // Half a table must not look whole.
		}
	}
}

func (c *call) message() error {
	id, err := protocol.ParseID(search.Trim(c.r.PathValue("id")))
	if err != nil {
		return notFound("id", "%v", err)
	}
	m, err := c.Core.Committer.Message(c.ctx, id)
	if err != nil {
		return missing(err, "there is no message %s", id)
	}
	hold, err := c.presentHold(m)
	if err != nil {
		return err
	}
	revealed, err := c.reveal("message.reveal", m.ID.String())
	shown := c.show(m, revealed)
	if shown.Timeline = timeline.Of(m, hold, &c.config.Names); hold != nil {
		shown.Cause = timeline.CauseOfHold(hold)
	}
	if m.Done != 0 {
		c.mask(&shown.Timeline[len(shown.Timeline)-1].Detail)
	}
	return c.answerUnless(shown, err)
}

// presentHold finds a hold that stops a message's whole queue, and so has left no mark on the message yet.
func (c *call) presentHold(m *message.Message) (*message.Setback, error) {
	switch {
	case m.Status != message.Queued:
		return nil, nil
	case c.config.Tenant(m.Tenant) == nil:
		return &message.Setback{Kind: message.Hold, Code: tenantRemoved, At: message.At(time.Now())}, nil
	case c.config.Tenant(m.Tenant).Suspended:
		return &message.Setback{Kind: message.Hold, Code: tenantSuspended, At: message.At(time.Now())}, nil
	case m.Class != model.Marketing:
		return nil, nil
	}
	holds, err := c.Core.Committer.Holds(c.ctx)
	for _, h := range holds {
		if h.Tenant == m.Tenant && h.Route == m.CurrentStep().Route {
			since := max(h.Since, m.Created, m.SendAt)
			if slices.ContainsFunc(m.Setbacks, func(s message.Setback) bool { return s.Code == message.HoldAfterBan && s.At == since }) {
				break
			}
			return &message.Setback{Kind: message.Hold, Code: message.HoldAfterBan, At: since, Account: h.Account}, nil
		}
	}
	return nil, err
}

func (c *call) unclaimed() error {
	after, limit := c.params.Cursor(), c.params.Limit()
	if err := c.checked(); err != nil {
		return err
	}
	replies, err := c.Core.Committer.Unclaimed(c.ctx, after, limit)
	var next protocol.ID
	if len(replies) == limit {
		next = replies[limit-1].ID
	}
	return c.answerUnless(view.OfFound(search.Page{Messages: replies, Next: next}, c.showListed).Page, err)
}
