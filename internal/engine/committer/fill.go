package committer

import (
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/dispatch"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// holdProbe is how often the head of a held queue is put to the rules again.
const holdProbe = time.Second

// fillLinks claims records for the links that have credit. A fresh record whose queue
// is otherwise empty is claimed at once, and so is never stored as waiting.
func fillLinks(r *round) {
	if r.err() == nil && planReads(r) {
		r.queues.DryRun(r.now, mayHaveMore, r.queues.plan)
		readHeads(r)
	}
	if r.err() != nil {
		return
	}
	for _, q := range r.queues.inRound {
		if q.Work.want > 0 && (q.Kind == dispatch.Held || r.queues.RouteGone(q)) {
			reconsider(r, q)
		}
	}
	r.queues.Run(r.now, &r.claims)
	for _, q := range r.queues.inRound {
		peek(q) // It moves the cursors past what has left.
		if h := &q.Work; h.next > 0 || len(h.taken) < h.want {
			// Credit may be left over for what is behind.
			r.schedule.dispatch = 0
		} else if q.Kind == dispatch.Held || h.nextFresh < len(h.fresh) {
			r.schedule.dispatch = min(r.schedule.dispatch, r.now.Add(dispatch.Refresh))
		}
	}
}

// planReads asks for the records that no link takes, and reports whether any
// queue has something stored.
func planReads(r *round) (backlog bool) {
	var moving []*queue
	for q := range r.queues.Active {
		backlog = backlog || q.Stored > 0
		switch {
		case q.Stored == 0:
		case q.Kind == dispatch.Send:
			// A pause may end, or a stalled channel be passed over, with no other event.
			r.schedule.dispatch = min(r.schedule.dispatch, r.now.Add(dispatch.Refresh))
			if r.queues.RouteGone(q) {
				moving = append(moving, q)
			}
		case q.Kind == dispatch.Held:
			if q.Work.probe == 0 {
				moving = append(moving, q)
			} else if q.Work.probe <= r.now {
				r.queues.head(q).want = 1
			}
			r.schedule.dispatch = min(r.schedule.dispatch, max(q.Work.probe, r.now))
		}
	}
	for _, q := range moving {
		r.queues.head(q).want = max(batchLimit/len(moving), 1)
	}
	return backlog
}

// mayHaveMore bounds a round's stored events, since a tenant chooses how much credit its links have.
func mayHaveMore(q *queue) bool {
	if q.Kind == dispatch.Outbox && q.Work.want >= batchLimit {
		return false
	}
	return q.Work.unsure || q.Work.planned < q.Stored+int64(len(q.Work.fresh))
}

func (qs *queues) plan(q *queue) {
	h := qs.head(q)
	if h.planned++; h.unsure || h.planned <= q.Stored {
		h.want++
	}
}

func readHeads(r *round) {
	var wants []store.Want
	var wanted []*queue
	for _, q := range r.queues.inRound {
		if q.Work.want > 0 {
			wants, wanted = append(wants, store.Want{Queue: q.Name, Limit: q.Work.want}), append(wanted, q)
		}
	}
	if len(wants) == 0 {
		return
	}
	heads, err := r.tx.Take(wants)
	r.fail(err)
	for i, records := range heads {
		q, count := wanted[i], int64(len(records))
		q.Work.taken = make([]*record, count)
		for j := range records {
			q.Work.taken[j] = r.records.adopt(&records[j])
		}
		if len(records) < q.Work.want {
			q.Stored, q.Work.unsure = count, false
		} else if q.Work.unsure {
			q.Stored = max(q.Stored, count+1)
		}
		q.Work.storeExhausted = q.Stored <= count
	}
}

// reconsider moves on the messages of a hold that has ended or a route that is gone.
func reconsider(r *round, q *queue) {
	for h := &q.Work; h.next < len(h.taken); h.next++ {
		switch rec := h.taken[h.next]; {
		case rec.Queue != q.Name:
		case q.Kind != dispatch.Held:
			reroute(r, rec)
		case r.rules.Release(rec.Message, r.now).Hold == q.Route:
			h.probe = r.now.Add(holdProbe)
			return
		default:
			h.probe = 0
			r.apply(rec, r.life.Requeued(rec.Message))
		}
	}
}

func reroute(r *round, rec *record) {
	if refusal := r.rules.Route(rec.Message); refusal != nil {
		r.apply(rec, r.life.Unsendable(rec.Message, refusal.Error()))
	} else {
		rec.BodyChanged = true
		r.apply(rec, r.life.Requeued(rec.Message))
	}
}
