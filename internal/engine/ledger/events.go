package ledger

import (
	"math/rand/v2"
	"time"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/engine/dispatch"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
)

// The delays between tries at a tenant that fails to take an event.
const (
	firstEventRetry = time.Second
	lastEventRetry  = 5 * time.Minute
)

// tell queues an event about a message, by the way that the message came in. part
// is the one that it is about, if any.
func (r *round) tell(m *message.Message, kind message.EventKind, part *message.Part) {
	origin := &m.Origin
	if !origin.Bound() && origin.Callback == "" {
		// A removed tenant's events wait for its return.
		if t := r.config.Tenant(m.Tenant); origin.Via != message.ViaAPI || t != nil && t.Webhook == nil {
			return
		}
	}
	event := r.eventAbout(m, kind)
	if origin.To != "" {
		event.To = origin.To
	}
	event.Report = message.Report{State: m.State(), At: r.now}
	if part != nil {
		event.Channel, event.CarrierID = m.Attempts[len(m.Attempts)-1].Channel, part.CarrierID
		switch {
		case part.State == message.Refused:
			event.Refused, event.RefusalStatus, event.Report.Error = true, part.Status, part.Code
		case kind == message.Progress, kind == message.Final && part.State == message.Reported && part.Report.State == m.State():
			event.Report = part.Report
		}
	}
	if !origin.Bound() {
		r.owe(event)
		return
	}
	last := len(origin.IDs) - 1
	for _, id := range origin.IDs[:last] {
		each := *event
		each.TenantID = id
		r.owe(&each)
	}
	event.TenantID = origin.IDs[last]
	r.owe(event)
}

func (r *round) eventAbout(m *message.Message, kind message.EventKind) *message.Event {
	return &message.Event{
		Kind: kind, Tenant: m.Tenant, Message: m.ID, From: m.From, To: m.To, Reference: m.Reference,
		Via: m.Origin.Via, Callback: m.Origin.Callback, Flags: m.Origin.Flags,
		Status: m.Status, Reason: m.Reason, MaybeDuplicate: m.MaybeDuplicate, Parts: m.Parts,
		Submitted: m.Created, Created: r.now, Offered: r.now,
	}
}

func (r *round) owe(event *message.Event) {
	event.ID = r.newID()
	r.offer(r.create(event.ID, message.Stored{Event: event}))
}

// offer puts an event in its tenant's outbox, or sets it aside if it has waited
// too long.
func (r *round) offer(it *item) {
	event := it.Event
	key := outboxKey(event.Tenant, dispatch.Webhook)
	if event.Kind == message.Reply {
		key.Route = dispatch.AnyWay
	} else if event.TenantID != "" {
		key.Route = event.Via
	}
	if deadline := event.Offered.Add(r.config.Messages.TenantWait); r.now < deadline {
		r.enqueue(it, &key, deadline)
		return
	}
	if event.LastError == "" {
		event.LastError = "the tenant did not connect"
	}
	r.setAside(it)
}

func outboxKey(tenant, way string) dispatch.Key {
	return dispatch.Key{Kind: dispatch.Outbox, Class: config.Transactional, Tenant: tenant, Route: way}
}

func deadKey(tenant string) dispatch.Key { return dispatch.Key{Kind: dispatch.Dead, Tenant: tenant} }

// setAside keeps an event for an operator to see and replay.
func (r *round) setAside(it *item) {
	key := deadKey(it.Event.Tenant)
	r.enqueue(it, &key, r.now.Add(r.config.Store.Retention))
	r.counts.setAside++
}

func (r *round) wakeEvent(it *item) {
	if key := deadKey(it.Event.Tenant); it.was.Queue == key.String() {
		r.remove(it)
	} else {
		r.offer(it)
	}
}

// endEventLoan removes an event that the tenant has taken. Nothing else does.
func (r *round) endEventLoan(it *item) {
	failure, event := it.loan.failure, it.Event
	if failure == nil {
		r.remove(it)
		return
	}
	if failure.Fate == Lost || failure.Fate == Unsent {
		r.offer(it)
		return
	}
	event.Failures++
	if event.LastError = failure.Code; failure.Fate == TimedOut {
		event.LastError = "no answer in time"
	}
	webhook := it.loan.link.profile == nil
	if webhook && (failure.Result == protocol.Permanent || r.now.Sub(event.Offered) >= r.config.Webhooks.RetryFor) {
		r.setAside(it)
		return
	}
	delay := doubling(firstEventRetry, lastEventRetry, event.Failures)
	r.park(it, r.now.Add(delay-rand.N(delay/4)))
}
