package committer

import (
	"cmp"
	"slices"

	"github.com/shortwire-sms/shortwire/internal/engine/billing"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// takeIn accepts the jobs' submits and replies, and runs their steps.
func takeIn(r *round, jobs []job) {
	prefetch(r, jobs)
	for i := range jobs {
		if j := &jobs[i]; j.step != nil {
			j.step(r)
		} else if j.work != nil {
			accept(r, j.work)
			receiveReplies(r, j.work.Replies)
		}
	}
}

// prefetch has what the jobs will look up read in a few batches.
func prefetch(r *round, jobs []job) {
	var assemblies []store.Fact[[]protocol.ID]
	want := func(m *message.Message) {
		if len(m.Fragments) > 0 && m.Fragments[0].Concat.Total > 1 {
			assemblies = append(assemblies, store.OpenAssemblies(m))
			r.draft.Want(assemblies[len(assemblies)-1].Key)
		}
	}
	for i := range jobs {
		w := jobs[i].work
		if w == nil {
			continue
		}
		if w.Idempotency != nil {
			r.draft.Want(w.Idempotency.fact().Key)
		}
		for j := range w.Submits {
			m := w.Submits[j].Message
			if want(m); w.Once != 0 {
				r.draft.Want(store.CampaignTexts(m.Tenant, m.Campaign, m.To).Key)
			}
			r.limits.Want(m)
		}
		for j := range w.Replies {
			m := inbound(r, &w.Replies[j])
			if want(m); w.Replies[j].ID != "" {
				r.draft.Want(store.ReplySeen(w.Replies[j].Account, w.Replies[j].ID).Key)
			}
			for _, fact := range conversationsOf(r, m) {
				r.draft.Want(fact.Key)
			}
		}
	}
	var open []protocol.ID
	for _, fact := range assemblies {
		ids, _ := fact.Get(&r.draft)
		open = append(open, ids...)
	}
	r.records.load(open)
}

func (i *Idempotency) fact() store.Fact[[]byte] { return store.Answer(i.Tenant, i.Key) }

func accept(r *round, w *Work) {
	once := w.Idempotency
	if once != nil {
		var repeated bool
		if once.Earlier, repeated = once.fact().Get(&r.draft); repeated {
			return
		}
	}
	if !applyLimits(r, w) {
		return
	}
	for i := range w.Submits {
		if submit := &w.Submits[i]; submit.Refusal == nil {
			admit(r, submit)
		}
	}
	if once != nil {
		once.fact().Set(&r.draft, once.Answer(), r.now.Add(r.config.Messages.IdempotencyWindow))
	}
}

// applyLimits sets each submit's Refusal, and reports whether any is accepted.
func applyLimits(r *round, w *Work) (some bool) {
	var undo []func()
	var refused *message.Refusal
	for i := range w.Submits {
		submit := &w.Submits[i]
		var giveBack func()
		giveBack, submit.Refusal = drawOnce(r, submit.Message, w.Once)
		switch some = some || submit.Refusal == nil; {
		case submit.Refusal != nil:
			if refused = submit.Refusal; refused.Code == billing.InsufficientBalance {
				r.counts.unpaid++
			}
		case giveBack == nil:
		case len(submit.Message.Fragments) > 0:
			// A part is only checked. The whole message draws once it is joined.
			giveBack()
		default:
			undo = append(undo, giveBack)
		}
	}
	if !w.Whole || refused == nil {
		return some
	}
	for _, giveBack := range slices.Backward(undo) {
		giveBack()
	}
	for i := range w.Submits {
		w.Submits[i].Refusal = cmp.Or(w.Submits[i].Refusal, refused)
	}
	return false
}

func admit(r *round, submit *Submit) {
	m := submit.Message
	for i := 0; submit.Alias && i < len(m.Origin.IDs); i++ {
		// The recipients of one submit may share the id, and come in one round.
		alias := store.Alias(m.Tenant, m.Origin.IDs[i])
		alias.Set(&r.draft, append(alias.Pending(&r.draft), m.ID), m.ValidUntil.Add(r.config.Messages.ReceiptTimeout))
	}
	if len(m.Fragments) > 0 {
		assemble(r, m)
	} else {
		r.apply(r.records.create(store.Record{ID: m.ID, Message: m}), r.life.Accepted(m))
	}
}
