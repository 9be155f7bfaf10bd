package inboxes

import (
	"slices"

	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Removals returns the writes that take a message out of its inbox, if it has a step in that medium.
func Removals(m *message.Message) (writes []store.EntryWrite) {
	if step := slices.IndexFunc(m.Steps, func(s message.Step) bool { return s.Medium == medium.Inbox }); step >= 0 {
		for _, kind := range []string{itemKind, unreadKind} {
			writes = append(writes, store.EntryWrite{Entry: store.Entry{Key: Box{m.Tenant, m.Steps[step].Address}.key(kind, m.ID)}, Delete: true})
		}
	}
	return writes
}

// Below returns the entries of a box's messages whose ids are below one.
func (b Box) Below(id protocol.ID) (ranges []store.EntryRange) {
	for _, kind := range []string{itemKind, unreadKind} {
		ranges = append(ranges, store.EntryRange{Space: store.Inbox, From: b.prefix(kind), To: b.key(kind, id).Name})
	}
	return ranges
}
