package api

import (
	"cmp"

	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/engine/inboxes"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/protocol"
)

func inboxOf(c *call) (inboxes.Box, *problem) {
	user, err := medium.Inbox.ReadAddress(c.variable)
	if err != nil {
		return inboxes.Box{}, badField("user", "%v", err)
	}
	return inboxes.Box{Tenant: c.tenant.ID, User: user}, nil
}

func listInbox(s *Server, c *call) *problem {
	const largestPage = 100 // An item may have 64 KiB.
	var below protocol.ID
	var limit int
	p := c.query(func(params *view.Params) { below, limit = params.Cursor(), min(params.Limit(), largestPage) })
	box, badUser := inboxOf(c)
	if p = cmp.Or(p, badUser); p != nil {
		return p
	}
	items, next, err := box.List(c.reading(), s.store, below, limit)
	var page catalog.Page[view.InboxItem]
	for _, item := range items {
		page.Items = append(page.Items, view.InboxItem{ID: item.ID, MediumContent: view.OfBody(&item.Body), Read: item.Read, CreatedAt: item.ID.Time().UTC()})
	}
	if next != 0 {
		page.Next = next.String()
	}
	return c.result("inbox", page, err)
}

func countUnread(s *Server, c *call) *problem {
	box, p := inboxOf(c)
	if p != nil {
		return p
	}
	count, err := box.Unread(c.reading(), s.store)
	return c.result("inbox", struct {
		Unread int `json:"unread"`
	}{count}, err)
}

func markRead(s *Server, c *call) *problem {
	var body struct {
		IDs view.List[protocol.ID] `json:"ids"`
		All bool                   `json:"all"`
	}
	box, p := inboxOf(c)
	if p = cmp.Or(p, c.decode(&body)); p != nil {
		return p
	}
	if body.All == (body.IDs != nil) {
		return badField("ids", "list the messages' ids, or give all: true")
	}
	count, err := box.MarkRead(c.reading(), s.store, body.IDs, func(receipts []message.Receipt) error {
		return s.committer.Do(&committer.Work{Receipts: receipts})
	})
	return c.result("inbox", struct {
		Marked int `json:"marked"`
	}{count}, err)
}
