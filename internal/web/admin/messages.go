package admin

import (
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

// showMessage leaves out the content unless it is revealed, and masks numbers for a viewer.
func showMessage(c *call, m *message.Message, revealed bool) shownMessage {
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

// withoutContent shows messages as a list does.
func withoutContent(c *call) func(*message.Message) shownMessage {
	return func(m *message.Message) shownMessage { return showMessage(c, m, false) }
}

func searchMessages(c *call) error {
	query := c.params.Search(c.Core.Admission.Number, c.config, nil)
	query.Tenant = c.queriedTenant()
	export := c.params.Export(query, func(m *message.Message) view.ExportedMessage {
		shown := showMessage(c, m, false)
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
	page := view.OfFound(found, withoutContent(c))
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
	beginCSV(c, view.MessagesAttachment)
	for err == nil {
		if _, err = c.w.Write(piece); err != nil || export.Done {
			break
		}
		if err = c.awaitTurn(); err == nil {
			piece, err = export.Next(c.ctx, c.Core.Store, c.Core.Committer)
		}
	}
	return endCSV(c, err)
}

func getMessage(c *call) error {
	id, err := protocol.ParseID(c.pathValue("id"))
	if err != nil {
		return notFound("id", "%v", err)
	}
	m, err := c.Core.Committer.Message(c.ctx, id)
	if err != nil {
		return missing(err, "there is no message %s", id)
	}
	hold, err := presentHold(c, m)
	if err != nil {
		return err
	}
	revealed, err := c.reveal("message.reveal", m.ID.String())
	shown := showMessage(c, m, revealed)
	if shown.Timeline = timeline.Of(m, hold, &c.config.Names); hold != nil {
		shown.Cause = timeline.CauseOfHold(hold)
	}
	if m.Done != 0 {
		c.mask(&shown.Timeline[len(shown.Timeline)-1].Detail)
	}
	return c.answerUnless(shown, err)
}

// presentHold finds a hold that stops a message's whole queue, and so has left no mark on the message yet.
func presentHold(c *call, m *message.Message) (*message.Setback, error) {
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

func listUnclaimed(c *call) error {
	after, limit := c.params.Cursor(), c.params.Limit()
	if err := c.checked(); err != nil {
		return err
	}
	replies, err := c.Core.Committer.Unclaimed(c.ctx, after, limit)
	var next protocol.ID
	if len(replies) == limit {
		next = replies[limit-1].ID
	}
	return c.answerUnless(view.OfFound(search.Page{Messages: replies, Next: next}, withoutContent(c)).Page, err)
}
