package ledger

import (
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/dispatch"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// holdProbe is how often the head of a held queue is put to the rules again.
const holdProbe = time.Second

// head is the part of a queue that one round has in memory.
type head struct {
	inRound bool
	// want is how many stored records the round reads, and taken what it got.
	want  int
	taken []*item
	// fresh were queued by this round. They come after all that is stored.
	fresh []*item
	// rehearsed counts the records that the rehearsal has used.
	rehearsed      int64
	next, nextNew  int
	storeExhausted bool

	// unsure is set when another node has added an unknown number of records.
	unsure bool
	// probe is when a held queue is next looked at; 0 while it is being released.
	probe message.Time
}

// A head keeps a buffer up to this size between rounds.
const maxKeptFresh = 1024

func (h *head) reset() {
	*h = head{fresh: emptied(h.fresh), unsure: h.unsure, probe: h.probe}
	if cap(h.fresh) > maxKeptFresh {
		h.fresh = nil
	}
}

func (r *round) head(q *queue) *head {
	if !q.Work.inRound {
		q.Work.inRound = true
		r.heads = append(r.heads, q)
	}
	return &q.Work
}

// lend claims records for the links that have credit. A fresh record whose queue
// is otherwise empty is lent at once, and so is never stored as waiting.
func (r *round) lend() {
	if r.err != nil {
		return
	}
	if r.planReads() {
		r.dispatcher.Rehearse(r.now, r.rehearsalReady, r.rehearsalTake)
		r.readHeads()
	}
	if r.err != nil {
		return
	}
	for _, q := range r.heads {
		if q.Work.want > 0 && (q.Kind == dispatch.Held || r.dispatcher.RouteGone(q)) {
			r.reconsider(q)
		}
	}
	r.dispatcher.Run(r.now, (*server)(r))
	r.planNextLending()
}

func (r *round) planNextLending() {
	for _, q := range r.heads {
		peek(q) // It moves the cursors past what has left.
		if h := &q.Work; h.next > 0 || len(h.taken) < h.want {
			// Credit may be left over for what is behind.
			r.next.dispatch = 0
		} else if q.Kind == dispatch.Held || q.Kind == dispatch.Send && h.nextNew < len(h.fresh) {
			r.next.dispatch = min(r.next.dispatch, r.now.Add(dispatch.Refresh))
		}
	}
}

// planReads asks for the records that no link takes, and reports whether any
// queue has something stored.
func (r *round) planReads() (backlog bool) {
	for q := range r.dispatcher.Active {
		if q.Stored == 0 {
			continue
		}
		backlog = true
		switch q.Kind {
		case dispatch.Send:
			// A pause may end, or a stalled channel be passed over, with no other event.
			r.next.dispatch = min(r.next.dispatch, r.now.Add(dispatch.Refresh))
			if r.dispatcher.RouteGone(q) {
				r.head(q).want = chore
			}
		case dispatch.Held:
			if q.Work.probe == 0 {
				r.head(q).want = chore
			} else if q.Work.probe <= r.now {
				r.head(q).want = 1
			}
			r.next.dispatch = min(r.next.dispatch, max(q.Work.probe, r.now))
		}
	}
	return backlog
}

func (r *round) rehearsalReady(q *queue) bool {
	return q.Work.unsure || q.Work.rehearsed < q.Stored+int64(len(q.Work.fresh))
}

func (r *round) rehearsalTake(q *queue) {
	h := r.head(q)
	if h.rehearsed++; h.unsure || h.rehearsed <= q.Stored {
		h.want++
	}
}

func (r *round) readHeads() {
	var wants []store.Want
	var queues []*queue
	for _, q := range r.heads {
		if q.Work.want > 0 {
			wants, queues = append(wants, store.Want{Queue: q.Name, Limit: q.Work.want}), append(queues, q)
		}
	}
	if len(wants) == 0 || !r.mayRead() {
		return
	}
	heads, err := r.tx.Take(wants)
	r.fail(err)
	for i, records := range heads {
		q := queues[i]
		q.Work.taken = r.adopt(records)
		if len(records) < q.Work.want {
			q.Stored, q.Work.unsure = int64(len(records)), false
		} else if q.Work.unsure {
			q.Stored = max(q.Stored, int64(len(records))+1)
		}
		q.Work.storeExhausted = q.Stored <= int64(len(records))
	}
}

// peek returns the next record of a queue that this round has in memory.
func peek(q *queue) *item {
	h := &q.Work
	for ; h.next < len(h.taken); h.next++ {
		if it := h.taken[h.next]; it.place.Queue == q.Name {
			return it
		}
	}
	if q.Stored > 0 && !h.storeExhausted {
		return nil
	}
	for ; h.nextNew < len(h.fresh); h.nextNew++ {
		if it := h.fresh[h.nextNew]; it.place.Queue == q.Name {
			return it
		}
	}
	return nil
}

// reconsider moves on the messages of a hold that has ended or a route that is gone.
func (r *round) reconsider(q *queue) {
	h := &q.Work
	for ; h.next < len(h.taken); h.next++ {
		it := h.taken[h.next]
		switch {
		case it.place.Queue != q.Name:
		case q.Kind != dispatch.Held:
			r.reroute(it)
		case r.rules.Release(it.Message, r.now).Hold == q.Route:
			h.probe = r.now.Add(holdProbe)
			return
		default:
			h.probe, it.Message.Reason = 0, ""
			r.queueForSending(it, nil)
		}
	}
}

func (r *round) reroute(it *item) {
	if refusal := r.rules.Route(it.Message); refusal != nil {
		r.finish(it, message.Failed, refusal.Error())
	} else {
		r.queueForSending(it, nil)
	}
}

// mayLeave reports whether a message at the head of its queue is to be sent, and
// otherwise moves it.
func (r *round) mayLeave(it *item) bool {
	m := it.Message
	if r.now >= m.ValidUntil {
		r.expire(it)
		return false
	}
	switch verdict := r.rules.Release(m, r.now); {
	case verdict.End != message.Queued:
		r.finish(it, verdict.End, verdict.Reason)
	case verdict.Hold != "":
		r.holdBack(m, verdict.Reason)
		key := dispatch.Key{Kind: dispatch.Held, Tenant: m.Tenant, Route: verdict.Hold}
		r.enqueue(it, &key, m.ValidUntil)
	case verdict.Until > r.now:
		r.holdBack(m, verdict.Reason)
		r.park(it, min(verdict.Until, m.ValidUntil))
	default:
		m.Reason = ""
		return true
	}
	return false
}

func (r *round) holdBack(m *message.Message, reason string) {
	m.Reason = reason
	m.AddSetback(message.Setback{Kind: message.Hold, At: r.now, Code: reason})
}

// server is the round, as the dispatcher sees it.
type server round

func (s *server) Ready(q *queue) bool { return peek(q) != nil }

func (s *server) Lend(q *queue, to *dispatch.Link[*Link]) int {
	r, it := (*round)(s), peek(q)
	var loan *Loan
	if it.Event != nil {
		loan = r.eventLoan(it, to.Owner)
	} else if r.mayLeave(it) {
		loan = r.messageLoan(it, to.Owner)
	}
	if loan == nil {
		return 0
	}
	it.Holder = r.code
	r.put(it, store.Place{Stage: store.Claimed})
	loan.ID, loan.Class = it.id, q.Class
	loan.link, loan.item, loan.open, loan.holder, loan.lent = to.Owner, it, len(loan.Parts), it.Holder, r.now
	loan.company = companyFor(loan.Class, to.Owner)
	r.loans = append(r.loans, loan)
	return len(loan.Parts)
}

func (s *server) HandOver(q, to *queue) { (*round)(s).queueForSending(peek(q), &to.Key) }
