package committer

import (
	"cmp"
	"errors"
	"math"
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/dispatch"
	"github.com/shortwire-sms/shortwire/internal/engine/lifecycle"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// Other nodes die without telling this one.
const recoveryPoll = 500 * time.Millisecond

// schedule holds when each of the committer's own duties is next due. An idle
// committer has none, and sleeps. The zero value has them all due.
type schedule struct {
	// wake is no later than the earliest timer in the store.
	wake message.Time
	// recover is when to look for what dead processes had in flight.
	recover message.Time
	// refresh is when to read the depths of the queues and the free space.
	refresh message.Time
	// dispatch is when to run a round though nothing has happened.
	dispatch message.Time
	// pause holds all of them back after a failure.
	pause message.Time
}

func (s *schedule) next() message.Time {
	return max(min(s.wake, s.recover, s.refresh, s.dispatch), s.pause)
}

// fireTimers wakes the records that are due.
func fireTimers(r *round) {
	if r.now < r.schedule.wake || r.err() != nil {
		return
	}
	due, next, err := r.tx.Due(r.now, batchLimit)
	r.fail(err)
	r.schedule.wake = next
	for i := range due {
		// An earlier step of this round may have moved it.
		if rec := r.records.adopt(&due[i]); rec.Stage == message.Waiting && rec.Wake <= r.now {
			wake(r, rec)
		}
	}
}

func wake(r *round, rec *record) {
	switch m := rec.Message; {
	case rec.Receipt != nil:
		r.receipts.arrivals = append(r.receipts.arrivals, arrival{rec.Receipt, rec})
	case rec.Event != nil && isSetAside(rec):
		r.apply(rec, lifecycle.Next{Move: lifecycle.Remove})
	case rec.Event != nil:
		r.apply(rec, r.life.Offer(rec.Event))
	case len(m.Fragments) > 0:
		m.Incomplete = true
		join(r, rec)
	default:
		r.holds.noteDelay(m, r.now)
		r.apply(rec, r.life.TimerFired(m, rec.Queue != "" && !store.HasOwnTimers(rec.Queue)))
	}
}

func isSetAside(rec *record) bool {
	return rec.Queue == dispatch.SetAsideKey(rec.Event.Tenant).String()
}

// recoverClaims takes back what is in flight with no sender.
func recoverClaims(r *round) {
	if r.claimsInDoubt && r.err() == nil {
		ids, err := r.tx.InFlight()
		r.fail(err)
		r.records.load(ids)
		for _, id := range ids {
			reclaim(r, r.records.get(id), false)
		}
	}
	if r.now < r.schedule.recover || r.err() != nil {
		return
	}
	// A store of one process is recovered at once, so that no news finds a message in flight with no sender.
	limit, next := math.MaxInt, message.Never
	if r.store.Shared() {
		limit, next = batchLimit, r.now.Add(recoveryPoll)
	}
	abandoned, err := r.tx.Abandoned(limit)
	r.fail(err)
	for i := range abandoned {
		reclaim(r, r.records.adopt(&abandoned[i]), true)
	}
	r.schedule.recover = next
}

func reclaim(r *round, rec *record, mayBeWritten bool) {
	switch {
	case rec.Stage != message.InFlight || rec.ours():
	case rec.Event != nil:
		r.apply(rec, r.life.Offer(rec.Event))
	default:
		r.apply(rec, r.life.Abandoned(rec.Message, mayBeWritten))
	}
}

// noteRestore learns when the store was restored, which is now if this is a backup's first start.
func noteRestore(r *round) error {
	for {
		now := message.At(time.Now())
		r.draft.Reset(r.ctx, r.store, nil, now)
		last, _ := store.LastRestore.Get(&r.draft)
		backup, err := r.store.RestoredFrom(r.ctx)
		if err = cmp.Or(r.draft.Err(), err); err != nil || backup == "" || backup == last.Backup {
			r.life.RestoredAt = last.At
			return err
		}
		r.log.Warn().Msg("the store was restored from a backup: its waiting messages may have left since, and are in doubt")
		var batch store.Batch
		store.LastRestore.Set(&r.draft, store.Restore{Backup: backup, At: now}, 0)
		r.draft.AddTo(&batch)
		if err := store.Write(r.ctx, r.store, &batch); err != nil && !errors.Is(err, store.ErrConflict) {
			return err
		}
	}
}
