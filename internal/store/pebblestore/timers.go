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
	laneGroup
	wake message.Time
}

type laneGroup struct {
	lane  *lane
	group protocol.ID
}

func (t timer) key(dst []byte) []byte {
	return appendPair(append(nameKey(dst, timerTable, t.lane.name), 0), uint64(max(t.wake, 0)), uint64(t.group))
}

const (
	// mostArmed bounds what is remembered of the timers that have been set.
	mostArmed = 1 << 14
	// Reading a group in which nothing is due costs about as much as waking this many records.
	groupCost = 8
)

type timers struct {
	lanes lanes
	armed map[laneGroup]message.Time
}

// arm makes sure that a group has a timer that runs out by wake, in the lane of a queue.
func (t *timers) arm(d *draft, queue string, group protocol.ID, wake message.Time) {
	at := laneGroup{t.lanes.of(queue), group}
	if set, known := t.armed[at]; known && set <= wake {
		return
	}
	if t.armed == nil || len(t.armed) >= mostArmed {
		t.armed = map[laneGroup]message.Time{}
	}
	t.armed[at], at.lane.first, d.key = wake, min(at.lane.first, wake), timer{at, wake}.key(d.key[:0])
	d.set(d.key, nil)
}

// renew replaces the timers that have run out.
func (t *timers) renew(d *draft, fired, next []timer) {
	for _, each := range fired {
		delete(t.armed, each.laneGroup)
		d.key = each.key(d.key[:0])
		d.delete(d.key)
	}
	for _, each := range next {
		t.arm(d, each.lane.name, each.group, each.wake)
	}
}

// Due implements store.Tx.
func (t *tx) Due(now message.Time, limit int) (due []store.Record, next message.Time, err error) {
	err = t.locked(func(e *engine, v *view) (err error) {
		t.fired, t.rearmed = nil, nil
		var dueLanes []*lane
		if dueLanes, next, err = e.timers.lanes.due(v, now); err != nil {
			return err
		}
		var ids []protocol.ID
		for _, l := range dueLanes {
			if len(ids) >= max(limit, 1) {
				next = now
				break
			}
			found, later, err := t.fire(e, v, l, now, limit/len(dueLanes))
			if err != nil {
				return err
			}
			ids, next = append(ids, found...), min(next, later)
		}
		slices.Sort(ids)
		if due, err = e.records(v, slices.Compact(ids)); err != nil {
			return err
		}
		if v.metUndecodable {
			return errOutOfPlace
		}
		// The last state at rest of a message that is in flight still says that it waits.
		due = slices.DeleteFunc(due, func(r store.Record) bool { return r.Stage != message.Waiting })
		return e.advanceHeads(v, due)
	})
	return due, next, err
}

// fire returns about limit due records of a lane, and when the next may be due.
func (t *tx) fire(e *engine, v *view, l *lane, now message.Time, limit int) (ids []protocol.ID, next message.Time, _ error) {
	runOut, next, err := e.timers.lanes.earliest(v, l, now, max(limit/groupCost, 1))
	for _, fired := range runOut {
		if err != nil || len(ids) >= max(limit, 1) {
			return ids, fired.wake, err
		}
		later := message.Never
		err = v.eachWaiting(fired.group, e.progress.of(fired.group), func(id protocol.ID, place store.Place) {
			switch {
			case laneName(place.Queue) != l.name:
			case place.Wake <= now:
				ids = append(ids, id)
			default:
				later = min(later, place.Wake)
			}
		})
		if t.fired, next = append(t.fired, fired), min(next, later); later != message.Never {
			t.rearmed = append(t.rearmed, timer{fired.laneGroup, later})
		}
	}
	return ids, next, err
}

// advanceHeads steps over what earlier timers took from the records' queues. Otherwise
// one later read would have to cross the tombstones of millions.
func (e *engine) advanceHeads(v *view, records []store.Record) error {
	seen := map[string]bool{}
	for i := range records {
		if name := records[i].Queue; !seen[name] && e.queues[name] != nil {
			seen[name] = true
			if _, err := e.queues[name].head(v, name, 1); err != nil {
				return err
			}
		}
	}
	return nil
}

// eachWaiting visits the records of a group that wait, or did until they were claimed.
func (v *view) eachWaiting(group protocol.ID, memory gathered, visit func(protocol.ID, store.Place)) error {
	read := func(id protocol.ID, state []byte) error {
		if place, err := placeOf(state); err != nil {
			v.damage.ReportDamage(store.Undecodable(id, err))
		} else if place.Stage == message.Waiting {
			visit(id, place)
		}
		return nil
	}
	if err := v.readProgress(group, memory, wholeGroup, read); err != nil {
		return err
	}
	return v.each(groupSpan(waitingTable, group, group+groupSize), func(key, state []byte) (bool, error) {
		return true, read(protocol.ID(lastNumber(key)), state)
	})
}
