package pebblestore

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// lookAhead is how far past now, in milliseconds, Due seeks the next timer. To
// seek without limit would cross every timer that was stopped early.
const lookAhead = 1000

// timer is a position in timerTable: a roster's earliest wake.
type timer struct {
	wake  int64
	group protocol.ID
}

var noTimer = timer{wake: math.MaxInt64}

func (t timer) key(dst []byte) []byte { return timeKey(dst, timerTable, t.wake, uint64(t.group)) }

func (t timer) orEarlier(other timer) timer {
	if other.wake < t.wake || other.wake == t.wake && other.group < t.group {
		return other
	}
	return t
}

func decodeTimer(key, _ []byte) (timer, error) {
	return timer{int64(be.Uint64(key[1:])), idOf(key)}, nil
}

func (d *draft) moveTimer(from, to timer) {
	if from != to && from != noTimer {
		d.key = from.key(d.key[:0])
		d.cancel(d.key)
	}
	if from != to && to != noTimer {
		d.key = to.key(d.key[:0])
		d.set(d.key, nil, nil)
		d.firstTimer = d.firstTimer.orEarlier(to)
	}
}

func (t tx) Due(now time.Time, limit int) (due []store.Record, err error) {
	err = t.store.atHeads(t.ctx, func(e *engine) error {
		due = nil
		if limit <= 0 || now.UnixMilli() < e.firstTimer.wake {
			return nil
		}
		return e.view(func(v *view) error {
			timers, err := e.dueTimers(v, now.UnixMilli(), limit)
			if err == nil {
				due, err = v.earliest(timers, now.UnixMilli(), limit)
			}
			return cmp.Or(err, v.fillFromRosters(due))
		})
	})
	return due, err
}

// dueTimers also raises firstTimer, and so needs heads locked.
func (e *engine) dueTimers(v *view, now int64, limit int) ([]timer, error) {
	future, horizon := timer{wake: now + 1}, timer{wake: now + lookAhead}
	due, err := scan(v, nil, span{from: e.firstTimer.key(nil), to: future.key(nil)}, limit, decodeTimer)
	next := due
	if err == nil && len(due) == 0 {
		next, err = scan(v, nil, span{from: future.key(nil), to: horizon.key(nil)}, 1, decodeTimer)
	}
	if err != nil {
		return nil, err
	}
	e.firstTimer = horizon
	if len(next) > 0 {
		e.firstTimer = next[0]
	}
	return due, nil
}

// earliest returns blanks for the first records to wake, among those of some timers' rosters.
func (v *view) earliest(timers []timer, until int64, limit int) (due []store.Record, _ error) {
	trim := func() {
		slices.SortFunc(due, func(a, b store.Record) int { return cmp.Compare(a.Wake, b.Wake) })
		due = due[:min(len(due), limit)]
	}
	for _, t := range timers {
		if t.wake > until {
			break
		}
		all, err := v.roster(t.group)
		if err != nil {
			return nil, err
		}
		for _, c := range all {
			if c.wake == 0 || c.wake > until {
				continue
			}
			for id := range c.ids.in(t.group) {
				due = append(due, store.Record{ID: id, Place: store.Place{Wake: c.wake}})
			}
		}
		if len(due) >= 2*limit {
			trim()
			until = due[limit-1].Wake - 1
		}
	}
	trim()
	return due, nil
}
