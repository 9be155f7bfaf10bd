package ledger

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/shortwire-sms/shortwire/internal/engine/dispatch"
	"github.com/shortwire-sms/shortwire/internal/engine/usage"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// ErrNotFound means that there is no such thing, or that it is another tenant's.
var ErrNotFound = errors.New("not found")

// Message returns a message as it is stored. The id of any part of a long message
// finds the whole.
func (l *Ledger) Message(ctx context.Context, id protocol.ID) (*message.Message, error) {
	bodies, err := l.bodies(ctx, []protocol.ID{id})
	switch {
	case err != nil:
		return nil, err
	case bodies[0].PartOf != 0:
		return l.Message(ctx, bodies[0].PartOf)
	case bodies[0].Message == nil:
		return nil, ErrNotFound
	}
	return bodies[0].Message, nil
}

// Messages returns a message for each id; nil where there is none.
func (l *Ledger) Messages(ctx context.Context, ids []protocol.ID) ([]*message.Message, error) {
	bodies, err := l.bodies(ctx, ids)
	messages := make([]*message.Message, len(bodies))
	for i := range bodies {
		messages[i] = bodies[i].Message
	}
	return messages, err
}

func (l *Ledger) bodies(ctx context.Context, ids []protocol.ID) ([]message.Stored, error) {
	records, err := l.store.Records(ctx, ids)
	if err != nil {
		return nil, err
	}
	return Decode(ctx, l.store, records)
}

// Decode returns the body of each record, with shared texts filled in. It is
// empty for a record that does not exist.
func Decode(ctx context.Context, from store.Reader, records []store.Record) ([]message.Stored, error) {
	bodies := make([]message.Stored, len(records))
	var sharing []*message.Message
	for i := range records {
		if records[i].Version == 0 {
			continue
		}
		var err error
		if bodies[i], err = message.Decode(records[i].ID, records[i].Body); err != nil {
			return nil, err
		}
		if m := bodies[i].Message; m != nil && m.SharedBody != 0 {
			sharing = append(sharing, m)
		}
	}
	return bodies, fillSharedBodies(ctx, from, sharing)
}

func sharedBodyKey(id protocol.ID) store.Key {
	return store.Key{Space: store.Contents, Name: string(encodeIDs(id))}
}

func fillSharedBodies(ctx context.Context, from store.Reader, messages []*message.Message) error {
	if len(messages) == 0 {
		return nil
	}
	var keys []store.Key
	position := map[protocol.ID]int{}
	for _, m := range messages {
		if _, known := position[m.SharedBody]; !known {
			position[m.SharedBody] = len(keys)
			keys = append(keys, sharedBodyKey(m.SharedBody))
		}
	}
	entries, err := from.Entries(ctx, keys)
	if err != nil {
		return err
	}
	texts := make([]string, len(entries))
	for i := range entries {
		texts[i] = string(entries[i].Value)
	}
	for _, m := range messages {
		// A text outlives its messages' validity, so an absent one is never sent.
		m.Content.Body = texts[position[m.SharedBody]]
	}
	return nil
}

// Resolve returns the ids of the messages that a tenant holds an alias for; none if it is no alias.
func (l *Ledger) Resolve(ctx context.Context, tenant, alias string) ([]protocol.ID, error) {
	entries, err := l.store.Entries(ctx, []store.Key{entryKey(store.Aliases, tenant, alias)})
	if err != nil {
		return nil, err
	}
	return decodeIDs(entries[0].Value), nil
}

// Totals counts a tenant's messages of one day, which is written YYYYMMDD.
// With a service, it counts only those that were sent under it.
func (l *Ledger) Totals(ctx context.Context, tenant, day, service string) (protocol.DayTotals, error) {
	date, err := strconv.ParseInt(day, 10, 32)
	if err != nil || len(day) != len("YYYYMMDD") {
		return protocol.DayTotals{}, fmt.Errorf("day %q: %w", day, ErrNotFound)
	}
	sum, err := usage.OfDay(ctx, l.store, tenant, service, usage.Day(date))
	failed := sum[usage.Failed] + sum[usage.Expired] + sum[usage.Cancelled] + sum[usage.Unknown]
	return protocol.DayTotals{
		Messages: uint32(sum[usage.Accepted]), Recipients: uint32(sum[usage.Accepted]),
		Delivered: uint32(sum[usage.Finished] - failed), Failed: uint32(failed),
		Waiting: uint32(sum[usage.Accepted] - sum[usage.Finished]), Replies: uint32(sum[usage.Replies]),
	}, err
}

// SetAside returns up to limit events that a tenant never took, with ids above after.
func (l *Ledger) SetAside(ctx context.Context, tenant string, after protocol.ID, limit int) ([]*message.Event, error) {
	return l.scanEvents(ctx, deadKey(tenant), after, limit)
}

// Replies returns up to limit replies that wait for a tenant, with event ids above
// after. They stay until Acknowledge, or until a connection or webhook takes them.
func (l *Ledger) Replies(ctx context.Context, tenant string, after protocol.ID, limit int) ([]*message.Event, error) {
	return l.scanEvents(ctx, outboxKey(tenant, dispatch.AnyWay), after, limit)
}

func (l *Ledger) scanEvents(ctx context.Context, key dispatch.Key, after protocol.ID, limit int) ([]*message.Event, error) {
	bodies, err := l.scanQueue(ctx, key.String(), after, limit)
	events := make([]*message.Event, len(bodies))
	for i := range bodies {
		events[i] = bodies[i].Event
	}
	return events, err
}

// Unclaimed returns up to limit recent replies that matched no tenant, with ids above after.
func (l *Ledger) Unclaimed(ctx context.Context, after protocol.ID, limit int) ([]*message.Message, error) {
	bodies, err := l.scanQueue(ctx, unclaimedKey.String(), after, limit)
	replies := make([]*message.Message, len(bodies))
	for i := range bodies {
		replies[i] = bodies[i].Message
	}
	return replies, err
}

func (l *Ledger) scanQueue(ctx context.Context, name string, after protocol.ID, limit int) ([]message.Stored, error) {
	records, err := l.store.ScanQueue(ctx, name, after, limit)
	if err != nil {
		return nil, err
	}
	return Decode(ctx, l.store, records)
}
