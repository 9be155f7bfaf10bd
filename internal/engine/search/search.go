package search

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/reports"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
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
	// Phone is a number in normal form, or another address as medium.Listed gives it.
	Phone     string
	Medium    *medium.Medium
	CarrierID string
	Direction Direction
	Status    *message.Status
	// Campaign and Reference are trimmed.
	Campaign, Reference string
	// From and To bound the time of acceptance, as [From, To).
	From, To time.Time
	// Selection has the filters that search shares with reports.
	Selection reports.Selection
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
	oldest, below := q.bounds()
	next, err := q.source(ctx, s, oldest)
	if err != nil {
		return Page{}, err
	}
	f, giveUp := finding{Query: &q, loader: loader}, time.Now().Add(patience)
	for below > oldest && f.page.Next == 0 {
		var ids []protocol.ID
		if ids, below, err = next(below, max(q.Limit+1, DefaultLimit)); err != nil {
			return Page{}, err
		}
		if err := f.examine(ctx, ids); err != nil {
			return Page{}, err
		}
		if f.page.Next == 0 && below > oldest && time.Now().After(giveUp) {
			f.page.Next = below
		}
	}
	return f.page, nil
}

// terms returns the hashes of each indexed filter. A match has one hash of each.
func (q *Query) terms() (terms [][]uint32) {
	if q.CarrierID != "" {
		terms = append(terms, []uint32{carrierHash(q.CarrierID)})
	}
	for f, text := range [...]string{phoneField: q.Phone, referenceField: q.Reference, campaignField: q.Campaign} {
		if text != "" {
			terms = append(terms, []uint32{field(f).hash(text)})
		}
	}
	// Tenants seldom share a phone or a carrier id, so there the tenant's postings would save nothing.
	if q.Tenant != "" && q.Phone == "" && q.CarrierID == "" {
		out, in := outboundTenantField.hash(q.Tenant), inboundTenantField.hash(q.Tenant)
		terms = append(terms, [...][]uint32{Either: {out, in}, Outbound: {out}, Inbound: {in}}[q.Direction])
	}
	return terms
}

// bounds are a little wide, as an id's second may be ahead of the clock's.
func (q *Query) bounds() (oldest, below protocol.ID) {
	below = math.MaxInt64
	// A message is accepted before its attempts begin.
	for _, to := range [...]time.Time{q.To, q.Selection.Until} {
		if end := to.Add(2 * time.Second); !to.IsZero() && end.Before(below.Time()) {
			below = protocol.FirstID(end)
		}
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
}

// examine loads candidates in order, and sets the page's Next when it must stop.
func (f *finding) examine(ctx context.Context, ids []protocol.ID) error {
	if len(ids) == 0 {
		return nil
	}
	messages, err := f.loader.Messages(ctx, ids)
	if err != nil {
		return err
	}
	for i, m := range messages {
		f.examined++
		match := m != nil && f.matches(m)
		if match && len(f.page.Messages) == f.Limit || f.examined > maxExamined && len(f.page.Messages) > 0 {
			f.page.Next = ids[i] + 1
			break
		}
		if match {
			f.page.Messages = append(f.page.Messages, m)
		}
	}
	return nil
}

func (q *Query) matches(m *message.Message) bool {
	same := func(want, have string) bool { return want == "" || want == have }
	created := m.Created.Time()
	return same(q.Tenant, m.Tenant) && (same(q.Phone, m.Listed()) || !m.Inbound && q.Phone == m.KnownPhone() || hasAddress(m, q.Phone)) &&
		(q.Medium == nil || m.Uses(*q.Medium)) &&
		Admits(q.Campaign, m.Campaign) && Admits(q.Reference, m.Reference) &&
		(q.Direction == Either || (q.Direction == Inbound) == m.Inbound) &&
		(q.Status == nil || *q.Status == m.Status) &&
		!created.Before(q.From) && (q.To.IsZero() || created.Before(q.To)) &&
		(q.CarrierID == "" || hasCarrierID(m, carrierTerm(q.CarrierID))) && q.selects(m)
}

func hasCarrierID(m *message.Message, term string) bool {
	is := func(id string) bool { return id != "" && carrierTerm(id) == term }
	return slices.ContainsFunc(m.Attempts, func(attempt message.Attempt) bool {
		return slices.ContainsFunc(attempt.Parts, func(part message.Part) bool { return is(part.CarrierID) || is(part.ReceiptID) })
	})
}

func hasAddress(m *message.Message, address string) bool {
	return slices.ContainsFunc(m.Steps, func(s message.Step) bool { return s.Medium.Listed(s.Address) == address })
}
