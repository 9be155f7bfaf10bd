package committer

import (
	"hash/maphash"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model/medium"

	"github.com/shortwire-sms/shortwire/internal/engine/dispatch"
	"github.com/shortwire-sms/shortwire/internal/engine/lifecycle"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// channelPatience is how long a message waits for a channel on another node before any may have it.
const channelPatience = 5 * time.Second

// claims is the round as the dispatcher sees it. It makes the round's deliveries.
type claims struct {
	round *round
	// token tells this try's claims from any other.
	token    uint32
	made     []*Delivery
	refs     concatRefs
	segments []text.Segment
}

// Ready implements dispatch.Server.
func (c *claims) Ready(q *queue) bool { return peek(q) != nil }

// HandOver implements dispatch.Server.
func (c *claims) HandOver(q, to *queue) {
	rec := peek(q)
	wake := rec.Wake
	if to.Account == "" {
		wake = min(wake, c.round.now.Add(channelPatience))
	}
	c.round.queues.add(rec, &to.Key, wake)
}

// Claim implements dispatch.Server.
func (c *claims) Claim(q *queue, to *dispatch.Link[*Link]) (parts int) {
	rec, d := peek(q), newDelivery()
	var next lifecycle.Next
	if rec.Event != nil {
		next = c.prepareEvent(d, rec.Event, to.Owner)
	} else {
		next = c.prepareMessage(d, rec, q, to.Owner.account)
	}
	if c.round.apply(rec, next); next.Move != lifecycle.Stay {
		return 0
	}
	rec.Place = store.Place{Stage: message.InFlight, Claim: c.token}
	d.ID, d.Class, d.link, d.record, d.claim, d.open = rec.ID, q.Class, to.Owner, rec, c.token, int32(len(d.Parts))
	d.claimed, c.made = c.round.now, append(c.made, d)
	return len(d.Parts)
}

// prepareMessage readies a message for an account, unless it is to go elsewhere.
func (c *claims) prepareMessage(d *Delivery, rec *record, q *queue, a *account) (next lifecycle.Next) {
	r, m := c.round, rec.Message
	r.holds.noteDelay(m, r.now)
	if next = r.life.Screened(m, r.rules.Release(m, r.now)); next.Move != lifecycle.Stay {
		return next
	}
	cleared := r.rules.Clear(m, a.channel, r.now)
	switch {
	case q.Account != "": // Some of its parts have left by this account, so the rest do too.
	case cleared.Failure != "":
		return r.life.Screened(m, lifecycle.Verdict{End: message.Failed, Reason: cleared.Failure})
	case cleared.Moves:
		step := m.CurrentStep()
		m.SetRoute(step.Route, cleared.Zone)
		rec.BodyChanged = rec.BodyChanged || step.Zone != cleared.Zone
		return r.life.Requeued(m)
	}
	out := r.rules.Depart(m, a.channel, &a.profile)
	if out.Refusal != nil {
		return r.life.Screened(m, lifecycle.Verdict{End: message.Failed, Reason: out.Refusal.Code})
	}
	claim := lifecycle.Claim{
		Channel: a.channel.ID, Account: a.id, From: out.From, Reports: a.settings.Traits.Reports,
		Cost: cleared.Cost, Currency: a.channel.Currency, Terms: message.TermsOf(a.channel),
	}
	if err := c.split(&claim, m, &out, a); err != nil {
		return r.life.Unsendable(m, err.Error())
	}
	if claim.Parts > 1 {
		claim.Ref = c.refs.next(m.To)
	}
	if next = r.life.Claimed(m, &claim); next.Move != lifecycle.Stay {
		return next
	}
	if m.Current().Rewritten = out.Rewritten; m.Extras != nil {
		m.Current().LeftOut = a.carriage.LeftOut(m.Extras, r.config.TLVs)
	}
	d.setMessage(m, out.From, out.To, c.segments)
	if a.channel.Supplier != nil {
		d.Whole = wholeMessage(m, &out, d, r.config, a.settings)
	}
	r.counts.addClaim(a, m.CurrentStep().Route)
	if out.Remember {
		rememberWriter(r, m, &out)
	}
	if m.Class == model.Marketing {
		a.carried[streamOf(m)] = r.now
	}
	return next
}

// split sets the segments, and their count in the claim. A supplier gets one part, and splits a long SMS itself.
func (c *claims) split(claim *lifecycle.Claim, m *message.Message, out *Departure, a *account) (err error) {
	if a.channel.Supplier == nil {
		c.segments, err = text.Split(c.segments[:0], out.Content, a.profile, 0)
		claim.Parts = len(c.segments)
		return err
	}
	claim.Parts, c.segments = 1, append(c.segments[:0], text.Segment{})
	if m.Medium() == medium.SMS {
		if _, parts := text.Count(out.Content, a.profile); parts > 1 {
			claim.Segments = parts
		}
	}
	return nil
}

func (d *Delivery) setMessage(m *message.Message, from, to string, segments []text.Segment) {
	d.From, d.To, d.Priority, d.Service, d.Extras = from, to, m.Priority, m.Service, m.Extras
	d.ValidUntil, d.TellValidity, d.attempt = m.ValidUntil, m.ValidityAsked || m.Class == model.OTP, int32(len(m.Attempts)-1)
	d.SendBy, d.Ephemeral = min(m.ValidUntil, lifecycle.StepEnd(m)), m.Ephemeral
	if from == m.From {
		d.FromNumbering = m.FromNumbering
	}
	if m.AsksForReceipt(m.Current()) {
		// Asking for every result lets the message end, whichever the tenant hears.
		d.Receipt = protocol.Always | m.Origin.Receipt
	}
	attempt := m.Current()
	if attempt.Rewritten != nil {
		for _, tlv := range attempt.Rewritten.TLVs {
			d.Extras = d.Extras.Adding(protocol.NewTLVs(protocol.TLV{Tag: tlv.Tag, Value: tlv.Value()}))
		}
	}
	for i, segment := range segments {
		if segment.Concat.Total > 0 {
			segment.Concat.Ref = attempt.Ref
		}
		if attempt.Parts[i].State == message.Sending {
			d.Parts = append(d.Parts, Part{Segment: segment, index: uint8(i)})
		}
	}
}

func (c *claims) prepareEvent(d *Delivery, event *message.Event, link *Link) (stay lifecycle.Next) {
	if d.Event = event; event.Kind != message.Reply || link.profile == nil {
		d.Parts = d.Parts[:1]
		return stay
	}
	// The reference is the same in every try, so that a tenant can drop repeats.
	segments, err := text.Split(nil, event.Content, *link.profile, uint16(uint8(event.ID)))
	if err != nil {
		return c.round.life.EventUnsendable(event, err.Error())
	}
	for _, segment := range segments {
		d.Parts = append(d.Parts, Part{Segment: segment})
	}
	return stay
}

// handOut gives each link its committed deliveries, in one call.
func (c *claims) handOut() {
	for _, d := range c.made {
		if d.link.add(d); d.SendBy < d.ValidUntil {
			c.round.overdue.watch(d)
		}
	}
	for _, d := range c.made {
		if k := d.link; k.unsent > 0 {
			k.sender.Send(k.deliveries[len(k.deliveries)-k.unsent:])
			k.unsent = 0
		}
	}
}

// withdraw takes back the deliveries of a round that failed.
func (c *claims) withdraw() {
	for _, d := range c.made {
		d.link.credit.Repay(d.Class, len(d.Parts), c.round.now)
	}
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
