package search

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

const (
	// DefaultLimit and MaxLimit are sizes of a page.
	DefaultLimit = 100
	MaxLimit     = 1000
	// When a filter passes little, a page ends after so many messages if it has found
	// any, and after so long if it has not.
	maxExamined = 50_000
	patience    = 3 * time.Second
)

// Direction is which way the messages sought go.
type Direction uint8

// The directions.
const (
	Either Direction = iota
	Outbound
	Inbound
)

// Query selects the messages that match every field that is set.
type Query struct {
	Tenant string
	// Phone is in normal form.
	Phone     string
	CarrierID string
	Direction Direction
	Status    *message.Status
	// Campaign and Reference are trimmed. They are compared, not indexed.
	Campaign, Reference string
	// From and To bound the time of acceptance, as [From, To).
	From, To time.Time
	// Cursor is the Next of the page before.
	Cursor protocol.ID
	// Limit is DefaultLimit when 0, and is lowered to MaxLimit.
	Limit int
}

// Page is some messages, newest first. It may be short, or empty, though more
// follow: only a Next of 0 marks the end.
type Page struct {
	Messages []*message.Message
	Next     protocol.ID
}

// Loader reads messages, giving nil for an id that is none.
type Loader interface {
	Messages(ctx context.Context, ids []protocol.ID) ([]*message.Message, error)
}

// Find returns one page.
func Find(ctx context.Context, s store.Reader, loader Loader, q Query) (Page, error) {
	if q.Limit <= 0 {
		q.Limit = DefaultLimit
	}
	q.Limit = min(q.Limit, MaxLimit)
	next, recent, err := q.source(ctx, s)
	if err != nil {
		return Page{}, err
	}
	f := finding{Query: &q, loader: loader, giveUp: time.Now().Add(patience)}
	for oldest, below := q.bounds(); below > oldest; {
		ids, floor, err := next(below)
		if err != nil {
			return Page{}, err
		}
		floor = max(floor, oldest)
		ids = slices.DeleteFunc(append(ids, recent...), func(id protocol.ID) bool { return id < floor || id >= below })
		slices.Sort(ids)
		slices.Reverse(ids)
		if err := f.examine(ctx, slices.Compact(ids)); err != nil || f.page.Next != 0 {
			return f.page, err
		}
		below = floor
	}
	return f.page, nil
}

func (q *Query) source(ctx context.Context, s store.Reader) (source, []protocol.ID, error) {
	switch {
	case q.CarrierID != "":
		return termSource(ctx, s, carrierTerm(q.CarrierID))
	case q.Phone != "":
		return termSource(ctx, s, q.Phone)
	case q.Tenant == "":
		return timeSource(ctx, s, 2*q.Limit), nil, nil
	case q.Direction == Either:
		return listSource(ctx, s, []listName{{q.Tenant, false}, {q.Tenant, true}}, q.Limit)
	default:
		return listSource(ctx, s, []listName{{q.Tenant, q.Direction == Inbound}}, q.Limit)
	}
}

// bounds are a little wide, as an id's second may be ahead of the clock's.
func (q *Query) bounds() (oldest, below protocol.ID) {
	below = math.MaxInt64
	if end := q.To.Add(2 * time.Second); !q.To.IsZero() && end.Before(below.Time()) {
		below = protocol.FirstID(end)
	}
	if q.Cursor != 0 {
		below = min(below, q.Cursor)
	}
	if q.From.After(below.Time()) {
		return below, below
	}
	return protocol.FirstID(q.From), below
}

type finding struct {
	*Query
	loader   Loader
	page     Page
	examined int
	giveUp   time.Time
}

// examine loads candidates in order, and sets the page's Next when it must stop.
func (f *finding) examine(ctx context.Context, candidates []protocol.ID) error {
	for ids := range slices.Chunk(candidates, max(f.Limit+1, DefaultLimit)) {
		messages, err := f.loader.Messages(ctx, ids)
		if err != nil {
			return err
		}
		for i, m := range messages {
			f.examined++
			match := m != nil && f.matches(m)
			if match && len(f.page.Messages) == f.Limit || f.examined > maxExamined && len(f.page.Messages) > 0 {
				f.page.Next = ids[i] + 1
				return nil
			}
			if match {
				f.page.Messages = append(f.page.Messages, m)
			}
		}
		if time.Now().After(f.giveUp) {
			f.page.Next = ids[len(ids)-1]
			return nil
		}
	}
	return nil
}

func (q *Query) matches(m *message.Message) bool {
	same := func(want, have string) bool { return want == "" || want == have }
	created := m.Created.Time()
	return same(q.Tenant, m.Tenant) && same(q.Phone, m.Phone()) &&
		Admits(q.Campaign, m.Campaign) && Admits(q.Reference, m.Reference) &&
		(q.Direction == Either || (q.Direction == Inbound) == m.Inbound) &&
		(q.Status == nil || *q.Status == m.Status) &&
		!created.Before(q.From) && (q.To.IsZero() || created.Before(q.To)) &&
		(q.CarrierID == "" || hasCarrierID(m, carrierTerm(q.CarrierID)))
}

func hasCarrierID(m *message.Message, term string) bool {
	is := func(id string) bool { return id != "" && carrierTerm(id) == term }
	return slices.ContainsFunc(m.Attempts, func(attempt message.Attempt) bool {
		return slices.ContainsFunc(attempt.Parts, func(part message.Part) bool { return is(part.CarrierID) || is(part.ReceiptID) })
	})
}
