package pebblestore

import (
	"math"
	"time"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// lookAhead is how far past now, in milliseconds, Due seeks the next timer. To
// seek without limit would cross every timer that was stopped early.
const lookAhead = 1000

// timer is a position in timerTable.
type timer struct {
	wake int64
	id   protocol.ID
}

var noTimer = timer{wake: math.MaxInt64}

func (t timer) key(dst []byte) []byte { return timeKey(dst, timerTable, t.wake, uint64(t.id)) }

func (t timer) orEarlier(other timer) timer {
	if other.wake < t.wake || other.wake == t.wake && other.id < t.id {
		return other
	}
	return t
}

func decodeTimer(key, _ []byte) (timer, error) {
	return timer{int64(be.Uint64(key[1:])), idOf(key)}, nil
}

func timed(p store.Place) bool { return p.Stage == store.Waiting && p.Wake != 0 }

func (d *draft) stopTimer(w *store.RecordWrite) {
	if timed(w.Was) {
		d.key = timer{w.Was.Wake, w.ID}.key(d.key[:0])
		d.cancel(d.key)
	}
}

func (d *draft) startTimer(w *store.RecordWrite) {
	if timed(w.Place) {
		t := timer{max(w.Wake, 0), w.ID}
		d.key = t.key(d.key[:0])
		d.set(d.key, nil, nil)
		d.firstTimer = d.firstTimer.orEarlier(t)
	}
}

func (t tx) Due(now time.Time, limit int) (due []store.Record, err error) {
	err = t.store.atHeads(t.ctx, func(e *engine) error {
		due = nil
		if limit <= 0 || now.UnixMilli() < e.firstTimer.wake {
			return nil
		}
		return e.view(func(v *view) error {
			ids, err := e.dueIDs(v, now.UnixMilli(), limit)
			if err == nil {
				due = make([]store.Record, len(ids))
				err = v.fill(due, ids)
			}
			return err
		})
	})
	return due, err
}

// dueIDs also raises firstTimer, and so needs heads locked.
func (e *engine) dueIDs(v *view, now int64, limit int) ([]protocol.ID, error) {
	future, horizon := timer{wake: now + 1}, timer{wake: now + lookAhead}
	timers, err := scan(v, nil, span{from: e.firstTimer.key(nil), to: future.key(nil), limit: limit}, decodeTimer)
	ids := make([]protocol.ID, len(timers))
	for i, t := range timers {
		ids[i] = t.id
	}
	if err == nil && len(timers) == 0 {
		timers, err = scan(v, nil, span{from: future.key(nil), to: horizon.key(nil), limit: 1}, decodeTimer)
	}
	if err != nil {
		return nil, err
	}
	e.firstTimer = horizon
	if len(timers) > 0 {
		e.firstTimer = timers[0]
	}
	return ids, nil
}
