package pebblestore

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// A lane is the timers of one queue that has its own or, under the empty name, all the others.
type lane struct {
	name string
	// No timer is before first, which keeps reads away from tombstones.
	first message.Time
	// served orders the lanes, so that they take turns.
	served uint64
}

func laneName(queue string) string {
	if store.HasOwnTimers(queue) {
		return queue
	}
	return ""
}

// lanes has every lane that may have a timer, once it is loaded.
type lanes struct {
	common lane
	timed  map[string]*lane
	loaded bool
	served uint64
}

func (all *lanes) of(queue string) *lane {
	if !store.HasOwnTimers(queue) {
		return &all.common
	}
	if all.timed == nil {
		all.timed = map[string]*lane{}
	}
	if all.timed[queue] == nil {
		all.timed[queue] = &lane{name: queue, first: message.Never}
	}
	return all.timed[queue]
}

// past is the lowest key after a lane's timers.
func (l *lane) past() []byte { return append(nameKey(nil, timerTable, l.name), 1) }

// load finds the lanes in the table, with one read for each. A queue's timers outlast its records.
func (all *lanes) load(v *view) error {
	for last := &all.common; !all.loaded; {
		before := last
		err := v.eachKey(span{from: last.past(), to: wholeTable(timerTable).to}, func() (bool, error) {
			name, _, _ := bytes.Cut(v.iter.Key()[1:], []byte{0})
			last = all.of(string(name))
			last.first = 0
			return false, nil
		})
		if err != nil {
			return err
		}
		all.loaded = last == before
	}
	return nil
}

// due returns the lanes in which a timer may have run out, longest unserved first, and
// when one of the others may.
func (all *lanes) due(v *view, now message.Time) (dueLanes []*lane, next message.Time, _ error) {
	err, next := all.load(v), message.Never
	look := func(l *lane) {
		if l.first <= now {
			dueLanes = append(dueLanes, l)
		} else {
			next = min(next, l.first)
		}
	}
	look(&all.common)
	for name, l := range all.timed {
		if look(l); l.first == message.Never {
			delete(all.timed, name)
		}
	}
	slices.SortFunc(dueLanes, func(a, b *lane) int { return cmp.Or(cmp.Compare(a.served, b.served), cmp.Compare(a.name, b.name)) })
	return dueLanes, next, err
}

// earliest returns up to limit timers of a lane that have run out, and the wake of the one after them.
func (all *lanes) earliest(v *view, l *lane, now message.Time, limit int) (runOut []timer, next message.Time, _ error) {
	all.served++
	l.served, next = all.served, message.Never
	err := v.eachKey(span{from: timer{laneGroup{lane: l}, l.first}.key(nil), to: l.past()}, func() (bool, error) {
		wake, group, _, err := cutPair(v.iter.Key()[len(l.name)+2:])
		if message.Time(wake) > now || len(runOut) == limit {
			next = message.Time(wake)
			return false, err
		}
		runOut = append(runOut, timer{laneGroup{l, protocol.ID(group)}, message.Time(wake)})
		return true, err
	})
	if err == nil {
		l.first = append(runOut, timer{wake: next})[0].wake
	}
	return runOut, next, err
}
