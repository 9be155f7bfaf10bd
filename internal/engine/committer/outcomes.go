package committer

import (
	"github.com/shortwire-sms/shortwire/internal/engine/inboxes"
	"github.com/shortwire-sms/shortwire/internal/engine/lifecycle"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/protocol"
)

// settle ends parts and frees their credit at once. That keeps the bound on
// duplicates, because any new claim is committed together with these outcomes.
func settle(r *round, outcomes []Outcome) {
	for _, o := range outcomes {
		d := o.Delivery
		if part := &d.Parts[o.Part]; !part.ended {
			part.ended, o.Late = true, false
			d.link.credit.Repay(d.Class, 1, r.now)
			if d.open--; d.open == 0 {
				d.link.drop(d)
			}
		} else if o.Late = o.Late || d.overdue; !o.Late {
			continue
		}
		r.outcomes = append(r.outcomes, o)
	}
}

// applyOutcomes records how parts ended, then moves on the records that have no part left open.
func applyOutcomes(r *round) {
	var unread []protocol.ID
	for i := range r.outcomes {
		if d := r.outcomes[i].Delivery; d.record.stale || d.record.delivery != d {
			unread = append(unread, d.ID)
		}
	}
	r.records.load(unread)
	for i := range r.outcomes {
		applyOutcome(r, &r.outcomes[i])
	}
	for i := range r.outcomes {
		d := r.outcomes[i].Delivery
		if rec := d.record; rec.delivery == d && d.open == 0 && !rec.returned {
			// It is not ours if a commit that seemed to fail has moved it, or another node has recovered it.
			if rec.returned = true; rec.ours() {
				r.apply(rec, afterDelivery(r, rec, d))
			}
		}
	}
}

func applyOutcome(r *round, o *Outcome) {
	d, rec := o.Delivery, o.Delivery.record
	if rec.delivery == d {
		r.records.touch(rec)
	} else {
		rec = r.records.get(d.ID)
	}
	if d.Event != nil {
		if !o.Late && !o.Taken() && d.failure == nil {
			d.failure = new(o.Answer)
		}
		return
	}
	account := d.link.account
	id := lifecycle.PartID{Attempt: int(d.attempt), Part: int(d.Parts[o.Part].index), Account: account.id}
	key := account.answerKey(o.CarrierID)
	switch {
	case rec.delivery == d && rec.ours() && !o.Late:
		r.life.Answered(rec.Message, id, &o.Answer, key)
	case !rec.takesNews() || !r.life.AnsweredLate(rec.Message, id, &o.Answer, key):
		return
	}
	r.receipts.noteAnswer(key, rec)
	for _, other := range o.OtherIDs {
		key = account.answerKey(other)
		r.life.Divided(rec.Message, id, other, key)
		r.receipts.noteAnswer(key, rec)
	}
	r.advance(rec)
	noteAccountAnswer(r, rec, o)
}

// noteAccountAnswer learns what an answer says of its account.
func noteAccountAnswer(r *round, rec *record, o *Outcome) {
	switch link := o.Delivery.link; {
	case o.Taken():
		r.holds.lift(r, rec.Message, o.Delivery)
		if whole := o.Delivery.Whole; whole != nil && whole.Medium == medium.Inbox && !rec.Message.Erased {
			inboxes.Put(&r.draft, whole, link.account.id, r.inboxExpiry(rec.Message))
		}
		if o.Delivery.Receipt != protocol.NoReceipt {
			link.accepted.push(rec.ID)
		}
	case o.Fate == lifecycle.Answered && o.Result == protocol.AccountFatal:
		r.holds.ban(r, link.account)
	}
}

func afterDelivery(r *round, rec *record, d *Delivery) lifecycle.Next {
	switch {
	case rec.Message != nil:
		return r.life.Settled(rec.Message)
	case d.failure != nil:
		return r.life.EventFailed(rec.Event, d.failure, d.link.profile == nil)
	default:
		return lifecycle.Next{Move: lifecycle.Remove}
	}
}
