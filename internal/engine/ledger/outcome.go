package ledger

import (
	"time"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// lateGrace is how long a part in doubt waits for the answer or the receipt that
// would spare it a resend, where one can still come.
const lateGrace = 2 * time.Second

// applyOutcomes records how loan parts ended, then moves on the items whose loans
// have no part left open.
func (r *round) applyOutcomes() {
	if r.spoilt {
		var missing []protocol.ID
		for i := range r.settled {
			missing = append(missing, r.settled[i].Loan.ID)
		}
		r.loadItems(missing)
	}
	for i := range r.settled {
		o := &r.settled[i]
		it := r.itemOf(o.Loan)
		if it == nil {
			it = r.inCache(o.Loan.ID)
		} else if ours := it.place.Stage == store.Claimed && it.Holder == o.Loan.holder; ours && !o.Late {
			r.applyOutcome(it, o)
		} else {
			r.applyLate(it, o)
		}
		if it != nil && it.loan == o.Loan && o.Loan.open == 0 && !it.ending {
			it.ending = true
			r.finished = append(r.finished, endedLoan{it, it.loan})
		}
	}
	for _, end := range r.finished {
		switch it := end.item; {
		case it.stale || it.place.Stage != store.Claimed || it.Holder != it.loan.holder:
			// Another node has recovered it, after this one lost its lease.
		case it.Event != nil:
			r.endEventLoan(it)
		default:
			if r.spoilt {
				// The failed commit may have stored its answers after all, and left it lingering.
				r.reindex(it.Message)
			}
			r.advance(it, false)
		}
	}
}

// onLoan reports whether a borrower of this node has the item.
func (it *item) onLoan() bool { return it.loan != nil && !it.ending }

func (r *round) applyOutcome(it *item, o *Outcome) {
	if it.Event != nil {
		if failed := o.Fate != Answered || o.Result != protocol.Success; failed && o.Loan.failure == nil {
			failure := *o
			o.Loan.failure = &failure
		}
		return
	}
	part := o.part(it.Message)
	if part == nil || part.State != message.Lent {
		return
	}
	it.changed = true
	switch o.Fate {
	case Answered:
		r.answer(it, part, o)
	case Unsent:
		part.State = message.Pending
	default:
		r.doubt(it.Message, part)
		part.Answered, part.CarrierID = 0, o.CarrierID
		if o.Fate == TimedOut || o.CarrierID != "" {
			part.Answered = r.now
		}
		r.index(it, o)
	}
}

// part returns the part that an outcome is about, or nil if its attempt is over.
func (o *Outcome) part(m *message.Message) *message.Part {
	if m == nil || m.Done != 0 || m.Current() == nil || o.Loan.attempt != len(m.Attempts)-1 {
		return nil
	}
	attempt, index := m.Current(), int(o.Loan.Parts[o.Part].index)
	if index >= len(attempt.Parts) || attempt.Account != o.Loan.link.account.id {
		return nil
	}
	return &attempt.Parts[index]
}

// applyLate takes an acceptance that comes after the part was put in doubt. If it
// has not been sent again yet, it now need not be.
func (r *round) applyLate(it *item, o *Outcome) {
	part := o.part(it.Message)
	if part == nil || part.State != message.InDoubt || o.Fate != Answered || o.Result != protocol.Success {
		return
	}
	if it.foreign() {
		return
	}
	r.bill(it.Message, part, -1)
	r.answer(it, part, o)
	if it.changed = true; it.atRest() {
		r.advance(it, false)
	}
}

func (r *round) doubt(m *message.Message, part *message.Part) {
	part.State = message.InDoubt
	part.Doubts++
	r.bill(m, part, 1)
	attempt := m.Current()
	m.AddSetback(message.Setback{Kind: message.NoAnswer, At: r.now, Channel: attempt.Channel, Account: attempt.Account})
}

func (r *round) answer(it *item, part *message.Part, o *Outcome) {
	m, link := it.Message, o.Loan.link
	part.Answered = r.now
	if o.Result == protocol.Success {
		part.State, part.CarrierID = message.Accepted, o.CarrierID
		r.bill(m, part, 1)
		r.index(it, o)
		r.liftHold(m, o.Loan)
		if m.Origin.Receipt != protocol.NoReceipt {
			link.accepted.push(m.ID)
			r.counts.of(link.account).accepted++
		}
		return
	}
	part.State, part.CarrierID = message.Pending, ""
	part.Code, part.Status, part.Result = o.Code, o.Status, o.Result
	m.AddSetback(message.Setback{
		Kind: message.CarrierRefusal, At: r.now, Channel: m.Current().Channel, Account: link.account.id,
		Code: o.Code, Status: o.Status, Result: o.Result,
	})
	switch o.Result {
	case protocol.Retry:
		part.Retries++
	case protocol.Throttle, protocol.SessionInvalid:
		// Neither is the message's fault, so both have the generous limit.
		part.Throttles++
	case protocol.AccountFatal:
		r.ban(link.account)
	default:
		part.State = message.Refused
	}
}

// index lets the receipt for a part find it. A reused id passes to the new part.
func (r *round) index(it *item, o *Outcome) {
	m := it.Message
	r.postings.AddCarrierID(o.CarrierID, m.ID)
	if o.CarrierID != "" && m.Origin.Receipt != protocol.NoReceipt {
		ref := partRef{m.ID, o.Loan.attempt, int(o.Loan.Parts[o.Part].index)}
		e := r.blind(o.Loan.link.account.responseKey(o.CarrierID))
		e.set(ref.encode(), 0)
		e.owner = it
	}
}
