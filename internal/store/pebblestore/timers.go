package pebblestore

import (
	"slices"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// A timer says that some record of a group may be due. It is not deleted when they move on:
// when it runs out the group is read, and the timer is set again for the next one that waits.
// So a whole group's receipt timeouts cost one key.
type timer struct {
	wake  message.Time
	group protocol.ID
}

func (t timer) key(dst []byte) []byte {
	return timeKey(dst, timerTable, int64(t.wake), uint64(t.group))
}

// mostArmed bounds what is remembered of the timers that have been set.
const mostArmed = 1 << 14

type timers struct {
	// No timer is before first, which keeps reads away from tombstones.
	first message.Time
	armed map[protocol.ID]message.Time
}

// arm makes sure that a group has a timer that runs out by wake.
func (t *timers) arm(d *draft, group protocol.ID, wake message.Time) {
	if set, known := t.armed[group]; known && set <= wake {
		return
	}
	if t.armed == nil || len(t.armed) >= mostArmed {
		t.armed = map[protocol.ID]message.Time{}
	}
	t.armed[group], t.first, d.key = wake, min(t.first, wake), timer{wake, group}.key(d.key[:0])
	d.set(d.key, nil)
}

// renew replaces the timers that have run out.
func (t *timers) renew(d *draft, fired, next []timer) {
	for _, each := range fired {
		delete(t.armed, each.group)
		d.key = each.key(d.key[:0])
		d.delete(d.key)
	}
	for _, each := range next {
		t.arm(d, each.group, each.wake)
	}
}

// earliest returns up to limit timers that have run out, and the wake of the one after them.
func (t *timers) earliest(v *view, now message.Time, limit int) (fired []timer, next message.Time, _ error) {
	next = message.Never
	err := v.eachKey(span{from: timer{wake: t.first}.key(nil), to: wholeTable(timerTable).to}, func() (bool, error) {
		wake, group, _, err := cutPair(v.iter.Key()[1:])
		if message.Time(wake) > now || len(fired) == limit {
			next = message.Time(wake)
			return false, err
		}
		fired = append(fired, timer{message.Time(wake), protocol.ID(group)})
		return true, err
	})
	if err == nil {
		t.first = append(fired, timer{wake: next})[0].wake
	}
	return fired, next, err
}

// Due implements store.Tx.
func (t *tx) Due(now message.Time, limit int) (due []store.Record, next message.Time, err error) {
	err = t.locked(func(e *engine, v *view) (err error) {
		t.rearmed = nil
		if t.fired, next, err = e.timers.earliest(v, now, max(limit/groupSize, 1)); err != nil {
			return err
		}
		var ids []protocol.ID
		for _, fired := range t.fired {
			later := message.Never
			err := v.eachWaiting(fired.group, e.progress.of(fired.group), func(id protocol.ID, wake message.Time) {
				if wake <= now {
					ids = append(ids, id)
				} else {
					later = min(later, wake)
				}
			})
			if err != nil {
				return err
			}
			if next = min(next, later); later != message.Never {
				t.rearmed = append(t.rearmed, timer{later, fired.group})
			}
		}
		slices.Sort(ids)
		due, err = e.records(v, slices.Compact(ids))
		// The last state at rest of a message that is in flight still says that it waits.
		due = slices.DeleteFunc(due, func(r store.Record) bool { return r.Stage != message.Waiting })
		return err
	})
	return due, next, err
}

// eachWaiting visits the records of a group that wait, or did until they were claimed.
func (v *view) eachWaiting(group protocol.ID, memory gathered, visit func(protocol.ID, message.Time)) error {
	read := func(id protocol.ID, state []byte) error {
		place, err := placeOf(state)
		if place.Stage == message.Waiting {
			visit(id, place.Wake)
		}
		return err
	}
	if err := v.readProgress(group, memory, wholeGroup, read); err != nil {
		return err
	}
	return v.each(groupSpan(waitingTable, group, group+groupSize), func(key, state []byte) (bool, error) {
		return true, read(protocol.ID(lastNumber(key)), state)
	})
}
