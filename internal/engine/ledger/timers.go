package ledger

import (
	"maps"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
)

const (
	// chore bounds each kind of housework in one round, so that traffic goes on.
	chore = 2000
	// Other nodes set timers and die without telling this one.
	sharedPoll = 500 * time.Millisecond
)

// fireTimers wakes the records that are due, or learns when the next one is.
func (r *round) fireTimers() {
	if r.now < r.next.wake || !r.mayRead() {
		return
	}
	due, err := r.tx.Due(r.now.Time(), chore)
	r.fail(err)
	if len(due) == 0 {
		r.findNextWake()
		return
	}
	r.next.fired = r.now
	for _, it := range r.adopt(due) {
		// An earlier step of this round may have moved it.
		if r.err == nil && it.place.Stage == store.Waiting && it.place.Wake != 0 && it.place.Wake <= int64(r.now) {
			r.wake(it)
		}
	}
	r.matchArrivals()
}

// findNextWake looks twice as far ahead as the last timer is behind. To look further
// while timers are busy would cross, again and again, all that were stopped early.
func (r *round) findNextWake() {
	ahead := min(max(2*r.now.Sub(r.next.fired), time.Second), time.Hour)
	if r.shared {
		ahead = sharedPoll
	}
	r.next.wake = r.now.Add(ahead)
	first, err := r.tx.Due(r.next.wake.Time(), 1)
	r.fail(err)
	if len(first) > 0 {
		r.next.wake = max(message.Time(first[0].Wake), r.now+1)
	}
}

func (r *round) wake(it *item) {
	switch m := it.Message; {
	case it.Event != nil:
		r.wakeEvent(it)
	case it.Orphan != nil:
		r.arrivals = append(r.arrivals, arrival{Receipt: it.Orphan, orphan: it})
	case len(m.Fragments) > 0:
		m.Incomplete = true
		r.join(it)
	case m.Inbound:
		r.put(it, store.Place{Stage: store.History})
	default:
		r.advance(it, true)
	}
}

// recoverClaims takes back the claims that nobody is working on.
func (r *round) recoverClaims() {
	ids := slices.Sorted(maps.Keys(r.suspects))
	r.loadItems(ids)
	for _, id := range ids {
		if it := r.item(id); it != nil && it.Holder == r.suspects[id] {
			r.reclaim(it, false)
		}
	}
	if r.now < r.next.recover || !r.mayRead() {
		return
	}
	abandoned, err := r.tx.Abandoned(chore)
	r.fail(err)
	for _, it := range r.adopt(abandoned) {
		r.reclaim(it, true)
	}
	if r.shared {
		r.next.recover = r.now.Add(sharedPoll)
	} else if len(abandoned) < chore {
		r.next.recover = never
	}
}

func (r *round) reclaim(it *item, mayBeWritten bool) {
	if r.err != nil || it.place.Stage != store.Claimed || it.onLoan() || it.lingers {
		return
	}
	if it.Event != nil {
		r.offer(it)
		return
	}
	m := it.Message
	r.reindex(m)
	for i := range m.Current().Parts {
		if part := &m.Current().Parts[i]; part.State == message.Lent && mayBeWritten {
			r.doubt(m, part)
			part.Answered = 0
		} else if part.State == message.Lent {
			part.State = message.Pending
		}
	}
	r.advance(it, false)
}
