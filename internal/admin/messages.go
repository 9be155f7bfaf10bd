package admin

import (
	"github.com/shortwire-sms/shortwire/internal/catalog"
	"github.com/shortwire-sms/shortwire/internal/message"
	"github.com/shortwire-sms/shortwire/internal/search"
	"github.com/shortwire-sms/shortwire/internal/view"
	"github.com/shortwire-sms/shortwire/protocol"
)

// shownMessage is a message as operators see it.
type shownMessage struct {
	view.Message
	Route    string `json:"route,omitzero"`
	Timeline []step `json:"timeline,omitzero"`
}

// show leaves out the content unless it is revealed, and masks numbers for a viewer.
func (c *call) show(m *message.Message, revealed bool) shownMessage {
	shown := shownMessage{Message: view.OfMessage(m), Route: m.Route}
	if !revealed {
		shown.Content = view.Content{}
	}
	phone := &shown.To
	if m.Inbound {
		phone = &shown.From
	}
	c.mask(phone, &shown.Reason, &shown.Reference)
	return shown
}

func (c *call) showAll(messages []*message.Message, next protocol.ID) (page catalog.Page[shownMessage]) {
	for _, m := range messages {
		page.Items = append(page.Items, c.show(m, false))
	}
	if next != 0 {
		page.Next = next.String()
	}
	return page
}

func (c *call) messages() error {
	query := c.params.Search(c.Core.Admission.Number)
	query.Tenant = c.params.String("tenant")
	if err := c.checked(); err != nil {
		return err
	}
	found, err := search.Find(c.ctx, c.Core.Store, c.Core.Ledger, query)
	return c.answerUnless(c.showAll(found.Messages, found.Next), err)
}

func (c *call) message() error {
	id, err := protocol.ParseID(c.r.PathValue("id"))
	if err != nil {
		return notFound("id", "%v", err)
	}
	m, err := c.Core.Ledger.Message(c.ctx, id)
	if err != nil {
		return missing(err, "there is no message %s", id)
	}
	revealed, err := c.reveal("message.reveal", m.ID.String())
	shown := c.show(m, revealed)
	shown.Timeline = timelineOf(&shown.Message)
	return c.answerUnless(shown, err)
}

func (c *call) unclaimed() error {
	after, limit := c.params.Cursor(), c.params.Limit()
	if err := c.checked(); err != nil {
		return err
	}
	replies, err := c.Core.Ledger.Unclaimed(c.ctx, after, limit)
	var next protocol.ID
	if len(replies) == limit {
		next = replies[limit-1].ID
	}
	return c.answerUnless(c.showAll(replies, next), err)
}
