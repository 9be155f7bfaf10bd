package committer

import (
	"github.com/shortwire-sms/shortwire/internal/engine/dispatch"
	"github.com/shortwire-sms/shortwire/internal/engine/lifecycle"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// apply carries out what the lifecycle has just decided for a record.
func (r *round) apply(rec *record, next lifecycle.Next) {
	rec.changed = true
	switch next.Move {
	case lifecycle.Stay:
	case lifecycle.Wait:
		r.wait(rec, next.Wake)
	case lifecycle.Archive:
		rec.Place = store.Place{Stage: message.Archived}
	case lifecycle.Remove:
		rec.Place = store.Place{}
	default:
		key := r.queueFor(rec, &next)
		r.queues.add(rec, &key, next.Wake)
	}
	if rec.Message != nil {
		r.takeEffects(rec)
	}
}

// advance moves on a message that has had news, unless a sender still has it.
func (r *round) advance(rec *record) {
	var next lifecycle.Next
	if rec.Stage == message.Waiting {
		next = r.life.Settled(rec.Message)
	}
	r.apply(rec, next)
}

func (r *round) takeEffects(rec *record) {
	m, effects := rec.Message, &r.life.Effects
	rec.BodyChanged = rec.BodyChanged || effects.BodyChanged
	r.books.Enter(m, effects, r.config, r.now)
	r.reports.Enter(m, &r.life)
	r.counts.add(m, effects, &r.accounts)
	r.limits.Settle(m, effects)
	for step := 0; effects.Dead>>step != 0; step++ {
		if effects.Dead.Has(step) && !m.Erased {
			for _, write := range r.rules.Suppress(m.Tenant, m.AtStep(step).Listed(), r.now) {
				r.draft.Put(write)
			}
		}
	}
	if effects.Accepted {
		r.postings.AddMessage(m)
	}
	for _, id := range effects.CarrierIDs {
		r.postings.AddCarrierID(id, m.ID)
	}
	for _, event := range effects.Events {
		r.offerNew(event, m.Class)
	}
	effects.Reset()
}

func (r *round) queueFor(rec *record, next *lifecycle.Next) dispatch.Key {
	switch m, event := rec.Message, rec.Event; {
	case event != nil && next.Move == lifecycle.SetAside:
		r.counts.setAside++
		return dispatch.SetAsideKey(event.Tenant)
	case event != nil && event.Kind == message.Reply && !r.config.KeywordOf(event.Tenant, event.Keyword).NeedsWebhook():
		return dispatch.OutboxKey(event.Tenant, dispatch.AnyWay)
	case event != nil:
		return r.outboxKey(rec)
	case next.Move == lifecycle.SetAside:
		return dispatch.Key{Kind: dispatch.Unclaimed}
	case next.Move == lifecycle.Hold:
		return dispatch.Key{Kind: dispatch.Held, Class: m.Class, Tenant: m.Tenant, Route: next.HoldName}
	default:
		key := r.sendKey(m, m.Step)
		if next.SameAccount {
			key.Account = m.Current().Account
		}
		return key
	}
}

// sendKey names the queue of a message's step. It leaves out the channels that have refused that
// step, that an earlier step has tried in the same medium, or that cannot carry it.
func (r *round) sendKey(m *message.Message, step int) dispatch.Key {
	key := dispatch.Key{Kind: dispatch.Send, Class: m.Class, Tenant: m.Tenant, Route: m.Route, Zone: m.Zone}
	if len(m.Steps) > 0 {
		key.Route, key.Zone = m.Steps[step].Route, m.Steps[step].Zone
	}
	for i := range m.Attempts {
		attempt := &m.Attempts[i]
		if attempt.Step == step && attempt.GivenUp || attempt.Step < step && m.MediumAt(attempt.Step) == m.MediumAt(step) && lifecycle.Tried(attempt) {
			key.Except = key.Except.With(attempt.Channel)
		}
	}
	for _, channel := range r.rules.Unfit(m, step, r.now) {
		key.Except = key.Except.With(channel)
	}
	return key
}
