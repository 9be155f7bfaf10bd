// Package history reads what the committer has stored. It runs on its caller's goroutine.
package history

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/shortwire-sms/shortwire/internal/engine/billing"
	"github.com/shortwire-sms/shortwire/internal/engine/dispatch"
	"github.com/shortwire-sms/shortwire/internal/engine/usage"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// ErrNotFound means that there is no such thing, or that it is another tenant's.
var ErrNotFound = errors.New("not found")

// Reader is safe for concurrent use.
type Reader struct{ store store.Store }

// NewReader returns a reader of a store.
func NewReader(s store.Store) *Reader { return &Reader{s} }

// Message returns a message as it is stored. The id of any part of a long message finds the whole.
func (h *Reader) Message(ctx context.Context, id protocol.ID) (*message.Message, error) {
	messages, err := h.Messages(ctx, []protocol.ID{id})
	if err == nil && messages[0] == nil {
		var whole []protocol.ID
		if whole, _, err = store.JoinedInto(id).Read(ctx, h.store); len(whole) > 0 {
			messages, err = h.Messages(ctx, whole)
		}
	}
	switch {
	case err != nil:
		return nil, err
	case messages[0] == nil:
		return nil, ErrNotFound
	}
	return messages[0], nil
}

// Messages returns a message for each id; nil where there is none.
func (h *Reader) Messages(ctx context.Context, ids []protocol.ID) ([]*message.Message, error) {
	records, err := h.store.Records(ctx, ids)
	return messagesOf(records), err
}

func messagesOf(records []store.Record) []*message.Message {
	messages := make([]*message.Message, len(records))
	for i := range records {
		messages[i] = records[i].Message
	}
	return messages
}

// Resolve returns the ids of the messages that a tenant holds an alias for; none if it is no alias.
func (h *Reader) Resolve(ctx context.Context, tenant, alias string) ([]protocol.ID, error) {
	ids, _, err := store.Alias(tenant, alias).Read(ctx, h.store)
	return ids, err
}

// Totals counts a tenant's messages of one day, which is written YYYYMMDD, and of one service unless that is empty.
func (h *Reader) Totals(ctx context.Context, tenant, day, service string) (protocol.DayTotals, error) {
	date, err := strconv.ParseInt(day, 10, 32)
	if err != nil || len(day) != len("YYYYMMDD") {
		return protocol.DayTotals{}, fmt.Errorf("day %q: %w", day, ErrNotFound)
	}
	sum, err := usage.OfDay(ctx, h.store, tenant, service, usage.Day(date))
	failed := sum[usage.Failed] + sum[usage.Expired] + sum[usage.Cancelled] + sum[usage.Unknown]
	return protocol.DayTotals{
		Messages: uint32(sum[usage.Accepted]), Recipients: uint32(sum[usage.Accepted]),
		Delivered: uint32(sum[usage.Finished] - failed), Failed: uint32(failed),
		Waiting: uint32(sum.Pending()), Replies: uint32(sum[usage.Replies]),
	}, err
}

// Drawn returns how much a tenant has used of one day's quota, and of its credit limit.
func (h *Reader) Drawn(ctx context.Context, t *model.Tenant, day usage.Day) (parts int64, credit model.Money, err error) {
	return billing.Drawn(ctx, h.store, t, day)
}

// Funds returns a tenant's prepaid money in its present currency.
func (h *Reader) Funds(ctx context.Context, t *model.Tenant) (billing.Funds, error) {
	return billing.BalanceOf(ctx, h.store, t.ID, t.Currency)
}

// SetAside returns up to limit events that a tenant never took, with ids above after.
func (h *Reader) SetAside(ctx context.Context, tenant string, after protocol.ID, limit int) ([]*message.Event, error) {
	return h.events(ctx, dispatch.SetAsideKey(tenant), after, limit)
}

// Replies returns up to limit replies that wait for a tenant, with event ids above
// after. They stay until they are acknowledged, or until a connection or webhook takes them.
func (h *Reader) Replies(ctx context.Context, tenant string, after protocol.ID, limit int) ([]*message.Event, error) {
	return h.events(ctx, dispatch.OutboxKey(tenant, dispatch.AnyWay), after, limit)
}

func (h *Reader) events(ctx context.Context, key dispatch.Key, after protocol.ID, limit int) ([]*message.Event, error) {
	records, err := h.store.Queued(ctx, key.String(), after, limit)
	events := make([]*message.Event, len(records))
	for i := range records {
		events[i] = records[i].Event
	}
	return events, err
}

// Unclaimed returns up to limit recent replies that matched no tenant, with ids above after.
func (h *Reader) Unclaimed(ctx context.Context, after protocol.ID, limit int) ([]*message.Message, error) {
	records, err := h.store.Queued(ctx, dispatch.Key{Kind: dispatch.Unclaimed}.String(), after, limit)
	return messagesOf(records), err
}

// Holds lists the marketing that is held after a ban.
func (h *Reader) Holds(ctx context.Context) ([]store.Hold, error) {
	return store.MarketingHolds(ctx, h.store)
}
