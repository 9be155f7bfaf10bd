package mailbox

import (
	"iter"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/priority"
)

// Ready tells an actor that items wait in its lanes and the gate is open.
// Delivering it shuts the gate.
type Ready struct{}

// Lane is where an item waits. Within a class, tenants take turns.
type Lane struct {
	Class  model.Class
	Tenant string
}

// Lanes hold items by class until the actor takes them. They stay here while it
// cannot send, so that an urgent item overtakes all that have yet to leave.
type Lanes[T any] struct {
	box     *Mailbox[T]
	classes [model.ClassCount]turns[T]
	picker  priority.Picker
	waiting int
	open    bool
}

// NewLanes gives the mailbox empty lanes, with the gate shut. Earlier lanes are
// cut off: what is posted to them never wakes the actor.
func (m *Mailbox[T]) NewLanes() *Lanes[T] {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.lanes = &Lanes[T]{box: m}
	return m.lanes
}

// DropLanes cuts off the lanes, with all that they hold.
func (m *Mailbox[T]) DropLanes() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.lanes = nil
}

// Post adds items, all under one lock.
func (l *Lanes[T]) Post(items iter.Seq2[Lane, T]) {
	l.box.mu.Lock()
	defer l.box.mu.Unlock()
	for lane, item := range items {
		l.classes[lane.Class].push(lane.Tenant, item)
		l.waiting++
	}
	if l.open {
		l.box.wake()
	}
}

// Waiting returns the number of items.
func (l *Lanes[T]) Waiting() int {
	l.box.mu.Lock()
	defer l.box.mu.Unlock()
	return l.waiting
}

// Take appends up to limit items to dst, most urgent first, except that lower
// classes keep a small share.
func (l *Lanes[T]) Take(dst []T, limit int) []T {
	l.box.mu.Lock()
	defer l.box.mu.Unlock()
	for range min(limit, l.waiting) {
		var waiting [model.ClassCount]bool
		for class := range l.classes {
			waiting[class] = l.classes[class].len() > 0
		}
		class, _ := l.picker.Next(waiting)
		dst = append(dst, l.classes[class].pop())
		l.waiting--
	}
	return dst
}

// Gate says whether the actor wants Ready when items wait. Only it may call this.
func (l *Lanes[T]) Gate(open bool) {
	l.box.mu.Lock()
	defer l.box.mu.Unlock()
	l.open = open
}

// Shrink frees the buffers of lanes that are empty.
func (l *Lanes[T]) Shrink() {
	l.box.mu.Lock()
	defer l.box.mu.Unlock()
	if l.waiting == 0 {
		clear(l.classes[:])
	}
}

func (l *Lanes[T]) due() bool { return l != nil && l.open && l.waiting > 0 }

func (l *Lanes[T]) announce() bool {
	if !l.due() {
		return false
	}
	l.open = false
	return true
}

// Load is a mailbox as seen from outside.
type Load struct {
	Control int
	Classes [model.ClassCount]int
	// BusySince is when the actor took the message in hand; zero when it has none.
	BusySince time.Time
}

// Load never waits for the actor.
func (m *Mailbox[T]) Load() Load {
	m.mu.Lock()
	defer m.mu.Unlock()
	load := Load{Control: m.control.len(), BusySince: m.takenAt}
	if m.lanes != nil {
		for class := range m.lanes.classes {
			load.Classes[class] = m.lanes.classes[class].len()
		}
	}
	return load
}
