// Package inboxes keeps the messages that tenants' apps fetch for their users. Each is one
// entry, and has a second, small one until it is read, so that counting reads no text.
package inboxes

import (
	"cmp"
	"context"
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/encoding"
	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
	"github.com/shortwire-sms/shortwire/internal/tagged"
	"github.com/shortwire-sms/shortwire/protocol"
)

// MaxUnread is the most that Unread counts, and that one call of MarkRead marks.
const MaxUnread = 10_000

// Box is one user's inbox. Tenant is an id.
type Box struct{ Tenant, User string }

// Item is one message in a box.
type Item struct {
	ID protocol.ID
	medium.Body
	Read bool
}

const itemKind, unreadKind = "m", "u"

func (b Box) prefix(kind string) string { return kind + b.Tenant + "\x00" + b.User + "\x00" }

func (b Box) key(kind string, id protocol.ID) store.Key {
	return store.Key{Space: store.Inbox, Name: string(binary.BigEndian.AppendUint64([]byte(b.prefix(kind)), uint64(id)))}
}

func idOf(e *store.Entry) protocol.ID {
	return protocol.ID(binary.BigEndian.Uint64([]byte(e.Name[len(e.Name)-8:])))
}

// Put adds a message that came by an account, in the commit that records it as accepted.
func Put(draft *store.Draft, m *supplier.Message, account string, expires message.Time) {
	box, until := Box{m.Tenant, m.To}, expires.Time().Unix()
	body := tagged.Writer(nil)
	encoding.WalkBody(&body, &m.Body)
	draft.Put(store.EntryWrite{Entry: store.Entry{Key: box.key(itemKind, m.ID), Value: body.Bytes(), Expires: until}})
	draft.Put(store.EntryWrite{Entry: store.Entry{Key: box.key(unreadKind, m.ID), Value: []byte(account + "\x00" + m.Reference), Expires: until}})
}

// scan returns entries that have not expired, newest first, from below an id or, for 0, from the newest.
func (b Box) scan(ctx context.Context, s store.Reader, kind string, below protocol.ID, limit int) (live []store.Entry, next protocol.ID, _ error) {
	entries, err := s.ScanEntries(ctx, store.EntryRange{
		Space: store.Inbox, From: b.prefix(kind), To: b.key(kind, cmp.Or(below, math.MaxInt64)).Name, Reverse: true, Limit: limit + 1,
	})
	if len(entries) > limit {
		entries, next = entries[:limit], idOf(&entries[limit-1])
	}
	now := time.Now().Unix()
	return slices.DeleteFunc(entries, func(e store.Entry) bool { return e.Expires < now }), next, err
}

// List returns a page, newest first, and the id to go on from, which is 0 at the end.
func (b Box) List(ctx context.Context, s store.Reader, below protocol.ID, limit int) (items []Item, next protocol.ID, _ error) {
	entries, next, err := b.scan(ctx, s, itemKind, below, limit)
	if err != nil || len(entries) == 0 {
		return nil, next, err
	}
	keys := make([]store.Key, len(entries))
	for i := range entries {
		keys[i] = b.key(unreadKind, idOf(&entries[i]))
	}
	marks, err := s.Entries(ctx, keys)
	for i := range marks {
		item, body := Item{ID: idOf(&entries[i]), Read: len(marks[i].Value) == 0}, tagged.Reader(entries[i].Value)
		if encoding.WalkBody(&body, &item.Body); body.Err() != nil {
			s.ReportDamage(store.UndecodableEntry("inbox", entries[i].Name, body.Err()))
			continue
		}
		items = append(items, item)
	}
	return items, next, err
}

// Unread counts the messages that have not been marked as read.
func (b Box) Unread(ctx context.Context, s store.Reader) (int, error) {
	marks, _, err := b.scan(ctx, s, unreadKind, 0, MaxUnread)
	return len(marks), err
}

// MarkRead marks some messages, or all for nil, and counts those that were unread. It first has
// report store their receipts, so that a call that is cut short can be made again.
func (b Box) MarkRead(ctx context.Context, s store.Store, ids []protocol.ID, report func([]message.Receipt) error) (int, error) {
	marks, err := b.marksOf(ctx, s, ids)
	if err != nil || len(marks) == 0 {
		return 0, err
	}
	var batch store.Batch
	var receipts []message.Receipt
	for _, mark := range marks {
		account, reference, _ := strings.Cut(string(mark.Value), "\x00")
		read := message.Report{State: protocol.Delivered, Word: "read", Read: true, At: message.At(time.Now())}
		receipts = append(receipts, message.Receipt{Account: account, CarrierID: reference, Queried: true, Report: read})
		batch.Entries = append(batch.Entries, store.EntryWrite{Entry: store.Entry{Key: mark.Key}, Delete: true})
	}
	if err := report(receipts); err != nil {
		return 0, err
	}
	return len(marks), store.Write(ctx, s, &batch)
}

func (b Box) marksOf(ctx context.Context, s store.Reader, ids []protocol.ID) ([]store.Entry, error) {
	if ids == nil {
		marks, _, err := b.scan(ctx, s, unreadKind, 0, MaxUnread)
		return marks, err
	}
	var keys []store.Key
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		keys = append(keys, b.key(unreadKind, id))
	}
	marks, err := s.Entries(ctx, keys)
	for i := range marks {
		marks[i].Key = keys[i]
	}
	return slices.DeleteFunc(marks, func(e store.Entry) bool { return len(e.Value) == 0 }), err
}
