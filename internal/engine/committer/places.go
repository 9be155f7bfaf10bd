package committer

import (
	"github.com/shortwire-sms/shortwire/internal/engine/dispatch"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// wait puts a record on a timer. One that has yet to leave goes in a timed queue too, where it is counted.
func (r *round) wait(rec *record, wake message.Time) {
	place := store.Place{Stage: message.Waiting, Wake: wake}
	switch m, event := rec.Message, rec.Event; {
	case event != nil:
		place.Queue = r.queues.Queue(new(dispatch.TimedKey(event.Tenant, r.eventClass(rec), dispatch.Retrying))).Name
	case m != nil && m.Status == message.Queued:
		place.Queue = r.queues.Queue(new(dispatch.UnsentKey(m, r.now))).Name
	}
	rec.Place = place
}

// outboxKey names the queue of an event that has one way to its tenant.
func (r *round) outboxKey(rec *record) dispatch.Key {
	event := rec.Event
	key := dispatch.OutboxKey(event.Tenant, dispatch.Webhook)
	if key.Class = r.eventClass(rec); event.TenantID != "" {
		key.Route = event.Via
	}
	return key
}

// eventClass is the class of an event's message, which its place carries from one move
// to the next. A replay is bulk work, whatever it is about.
func (r *round) eventClass(rec *record) model.Class {
	switch {
	case rec.Event.Kind == message.Reply:
		return model.Transactional
	case rec.Was.Stage == message.Absent:
		return rec.class
	case rec.Was.Stage == message.InFlight && rec.delivery != nil:
		return rec.delivery.Class
	}
	q := r.queues.Named(rec.Was.Queue)
	switch {
	case q == nil:
		return model.Transactional
	case q.Kind == dispatch.SetAside:
		return model.Marketing
	}
	return q.Class
}

// offerNew queues an event that has just happened, in a class.
func (r *round) offerNew(event *message.Event, class model.Class) {
	event.ID = r.newID()
	rec := r.records.create(store.Record{ID: event.ID, Event: event})
	rec.class = class
	r.apply(rec, r.life.Offer(event))
}
