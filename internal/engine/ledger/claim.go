package ledger

import (
	"hash/maphash"
	"slices"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/engine/dispatch"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// Accounts that keep turning a message away must not make its record grow for ever.
const maxAttempts = 64

// newLoan makes a loan and, for the usual single part, its parts in one allocation.
func newLoan(parts int) *Loan {
	if parts > 1 {
		return &Loan{Parts: make([]LoanPart, 0, parts)}
	}
	both := new(struct {
		Loan
		part [1]LoanPart
	})
	both.Parts = both.part[:0]
	return &both.Loan
}

// messageLoan prepares a message for an account, or ends it and returns nil.
func (r *round) messageLoan(it *item, link *Link) *Loan {
	m, a := it.Message, link.account
	segments, err := r.split.segments(m.Content, a.profile)
	if err != nil {
		r.finish(it, message.Failed, err.Error())
		return nil
	}
	from, to, shared := r.rules.Address(m, a.channel)
	restored := r.restoredInDoubt(m)
	if restored && r.config.Classes.Of(m.Class).InDoubt == config.EndUnknown {
		r.finish(it, message.Unknown, "it may have left after the backup was taken, and this class is not sent again")
		return nil
	}
	if current := m.Current(); current != nil && !continues(current, a, from, len(segments)) && progressOf(current).taken > 0 && !r.mayStartAgain(m) {
		r.finish(it, message.Unknown, "some parts have left, and the rest cannot follow them")
		return nil
	}
	m.MaybeDuplicate = m.MaybeDuplicate || restored
	r.noteBanHold(m)
	attempt := r.attemptWith(m, a, from, len(segments))
	r.counts.lend(a, m.Route)
	loan := newLoan(len(segments))
	loan.From, loan.To, loan.FromNumbering = from, to, m.FromNumbering
	if from != m.From {
		loan.FromNumbering = protocol.Numbering{}
	}
	loan.Priority, loan.Service, loan.ValidUntil = m.Priority, m.Service, m.ValidUntil
	loan.TellValidity = m.ValidityAsked || m.Class == config.OTP
	loan.attempt = len(m.Attempts) - 1
	if m.Origin.Receipt != protocol.NoReceipt {
		// Asking for every result lets the message end, whichever the tenant hears.
		loan.Receipt = protocol.Always
	}
	for i, segment := range segments {
		part := &attempt.Parts[i]
		if part.State == message.Accepted || part.State == message.Reported {
			continue
		}
		r.unindex(m, attempt, part)
		part.State, part.CarrierID = message.Lent, ""
		if segment.Concat.Total > 0 {
			segment.Concat.Ref = attempt.Ref
		}
		loan.Parts = append(loan.Parts, LoanPart{Segment: segment, partState: partState{index: uint8(i)}})
	}
	if shared {
		r.noteConversation(m, from)
	}
	if m.Class == config.Marketing {
		a.carried[dispatch.Stream{Route: m.Route, Tenant: m.Tenant}] = r.now
	}
	return loan
}

// continues reports whether an account can send the missing parts of an attempt, which may be nil.
func continues(attempt *message.Attempt, a *account, from string, parts int) bool {
	return attempt != nil && attempt.Account == a.id && attempt.From == from && len(attempt.Parts) == parts
}

// attemptWith returns the attempt under way if it is this account's. Otherwise it
// starts one, with every part, since a phone cannot join parts sent two ways.
func (r *round) attemptWith(m *message.Message, a *account, from string, parts int) *message.Attempt {
	current := m.Current()
	if current != nil {
		if continues(current, a, from, parts) {
			m.MaybeDuplicate = m.MaybeDuplicate || progressOf(current).inDoubt > 0
			return current
		}
		billed := mayHaveSent(*current)
		answered := slices.ContainsFunc(current.Parts, func(p message.Part) bool { return p.Code != "" })
		if !billed && (!answered || len(m.Attempts) >= maxAttempts) {
			m.Attempts = m.Attempts[:len(m.Attempts)-1]
		}
	}
	m.MaybeDuplicate = m.MaybeDuplicate || mayHaveLeft(m)
	attempt := addAttempt(m, parts)
	attempt.Channel, attempt.Account, attempt.Started, attempt.From = a.channel.ID, a.id, r.now, from
	attempt.Cost, attempt.Currency = r.rules.Cost(m, a.channel, r.now), a.channel.Currency
	if parts > 1 {
		attempt.Ref = r.refs.next(m.To)
	}
	return attempt
}

// addAttempt makes the usual first attempt and its single part in one allocation.
func addAttempt(m *message.Message, parts int) *message.Attempt {
	if len(m.Attempts) > 0 || parts > 1 {
		m.Attempts = append(m.Attempts, message.Attempt{Parts: make([]message.Part, parts)})
		return &m.Attempts[len(m.Attempts)-1]
	}
	both := new(struct {
		attempt [1]message.Attempt
		part    [1]message.Part
	})
	m.Attempts, both.attempt[0].Parts = both.attempt[:], both.part[:]
	return &both.attempt[0]
}

// eventLoan prepares an event for a tenant's link, or sets it aside and returns nil.
func (r *round) eventLoan(it *item, link *Link) *Loan {
	event := it.Event
	if event.Kind != message.Reply || link.profile == nil {
		loan := newLoan(1)
		loan.Event, loan.Parts = event, loan.Parts[:1]
		return loan
	}
	// The reference is the same in every try, so that a tenant can drop repeats.
	segments, err := text.Split(nil, event.Content, *link.profile, uint16(uint8(event.ID)))
	if err != nil {
		event.LastError = err.Error()
		r.setAside(it)
		return nil
	}
	loan := newLoan(len(segments))
	loan.Event = event
	for _, segment := range segments {
		loan.Parts = append(loan.Parts, LoanPart{Segment: segment})
	}
	return loan
}

// lastSplit remembers one text's segments, so that a text for many recipients is
// encoded once.
type lastSplit struct {
	content text.Content
	profile text.Profile
	parts   []text.Segment
}

// segments returns a slice that is good until the next call. The bodies stay good.
func (s *lastSplit) segments(content text.Content, profile text.Profile) (_ []text.Segment, err error) {
	if len(s.parts) == 0 || s.content != content || s.profile != profile {
		s.content, s.profile = content, profile
		if s.parts, err = text.Split(s.parts[:0], content, profile, 0); err != nil {
			s.parts = nil
		}
	}
	return s.parts, err
}

// concatRefs gives long messages to one phone different references, however many
// go to other phones in between.
type concatRefs struct {
	hash     maphash.Seed
	counters [1 << 16]uint8
}

// seed keeps this process's references apart from its predecessor's and its peers'.
func (c *concatRefs) seed(code uint16) {
	c.hash = maphash.MakeSeed()
	for i := range c.counters {
		c.counters[i] = uint8(code * 97)
	}
}

func (c *concatRefs) next(phone string) uint16 {
	counter := &c.counters[uint16(maphash.String(c.hash, phone))]
	*counter++
	return uint16(*counter)
}
