package committer

import (
	"github.com/shortwire-sms/shortwire/internal/engine/lifecycle"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// receipts matches one round's receipts with their messages.
type receipts struct {
	arrivals []arrival
	keys     []message.ReceiptKey
	// answers are the ids that this round has learnt, which the store does not have yet.
	answers []answeredID
	byKey   map[message.ReceiptKey]*record
}

type arrival struct {
	*message.Receipt
	// stored is its record, if it has had to wait.
	stored *record
}

type answeredID struct {
	key    message.ReceiptKey
	record *record
}

func (x *receipts) noteAnswer(key message.ReceiptKey, rec *record) {
	if key != 0 {
		x.answers = append(x.answers, answeredID{key, rec})
	}
}

func (x *receipts) reset() {
	x.arrivals, x.answers, x.keys = emptied(x.arrivals), emptied(x.answers), x.keys[:0]
	clear(x.byKey)
}

// match applies the receipts in order, with one read. It is the last step that changes
// messages by id, since the records that it reads may be Brief.
func (x *receipts) match(r *round, jobs []job) {
	for i := range jobs {
		if w := jobs[i].work; w != nil {
			for j := range w.Receipts {
				x.arrivals = append(x.arrivals, arrival{Receipt: &w.Receipts[j]})
			}
		}
	}
	if len(x.arrivals) == 0 || r.err() != nil {
		return
	}
	for _, a := range x.arrivals {
		x.keys = append(x.keys, r.accounts.known(a.Account).receiptKey(a.Receipt))
	}
	awaiting, err := r.tx.Awaiting(x.keys)
	if r.fail(err); err != nil {
		return
	}
	x.indexAnswers()
	for i, a := range x.arrivals {
		rec := x.byKey[x.keys[i]]
		if rec == nil && awaiting[i].Stage != message.Absent {
			rec = r.records.adopt(&awaiting[i])
		}
		if rec == nil || !rec.takesNews() || !r.life.Reported(rec.Message, x.keys[i], a.Receipt) {
			keepUnmatched(r, a)
			continue
		}
		if r.advance(rec); a.stored != nil {
			r.apply(a.stored, lifecycle.Next{Move: lifecycle.Remove})
		}
	}
}

func (x *receipts) indexAnswers() {
	if x.byKey == nil {
		x.byKey = map[message.ReceiptKey]*record{}
	}
	for _, answer := range x.answers {
		x.byKey[answer.key] = answer.record
	}
}

// keepUnmatched stores a receipt that may have overtaken its answer. The answer to a query never has.
func keepUnmatched(r *round, a arrival) {
	if a.Queried {
		return
	}
	if a.stored == nil {
		a.stored = r.records.create(store.Record{ID: r.newID(), Receipt: new(*a.Receipt)})
	}
	next := r.life.Unmatched(a.stored.Receipt)
	r.apply(a.stored, next)
	switch account := r.accounts.known(a.Account); {
	case next.Move != lifecycle.Remove:
	case a.Otherwise != nil:
		receiveReplies(r, []Reply{*a.Otherwise})
	case account != nil:
		r.counts.of(account).orphans++
	}
}
