// Package mailbox is a Proto.Actor mailbox with a control lane that is always
// open, and a lane for each class of message that the actor draws on when it
// can send.
package mailbox

import (
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"github.com/asynkron/protoactor-go/actor"
)

// Discarder is a control message that owns something. Discard is called in
// place of delivery when the actor has stopped.
type Discarder interface{ Discard() }

// Panic is the reason that a supervisor is given when an actor panics.
type Panic struct {
	Value string
	Stack []byte
}

// Recovered describes a panic. Call it in the deferred function that recovered.
func Recovered(value any) *Panic { return &Panic{fmt.Sprint(value), debug.Stack()} }

func (p *Panic) Error() string { return "panic: " + p.Value }

// Mailbox delivers system messages, then control messages, then Ready. Its
// class lanes hold items of type T. The zero value is ready, and takes posts
// before its actor is spawned.
type Mailbox[T any] struct {
	mu      sync.Mutex
	invoker actor.MessageInvoker
	system  queue[any]
	control queue[any]
	lanes   *Lanes[T]
	// takenAt is when the message in hand was taken.
	takenAt time.Time

	started, running, suspended, stopped bool
}

// RegisterHandlers implements actor.Mailbox. Each wake gets a goroutine, as
// with the default dispatcher.
func (m *Mailbox[T]) RegisterHandlers(invoker actor.MessageInvoker, _ actor.Dispatcher) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.invoker = invoker
}

// Start implements actor.Mailbox.
func (m *Mailbox[T]) Start() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.started = true
	m.wake()
}

// PostUserMessage puts a message in the control lane.
func (m *Mailbox[T]) PostUserMessage(message any) {
	m.mu.Lock()
	stopped := m.stopped
	if !stopped {
		m.control.push(message)
		m.wake()
	}
	m.mu.Unlock()
	if stopped {
		discard(message)
	}
}

// PostLast is PostUserMessage for a goroutine that has nothing left to do. If the actor
// is at rest, it runs on that goroutine. The message is no Discarder.
func (m *Mailbox[T]) PostLast(message any) {
	m.mu.Lock()
	if !m.stopped {
		m.control.push(message)
	}
	woken := m.markRunning()
	m.mu.Unlock()
	if woken {
		m.run()
	}
}

// PostSystemMessage implements actor.Mailbox.
func (m *Mailbox[T]) PostSystemMessage(message any) {
	var dropped queue[any]
	m.mu.Lock()
	switch message.(type) {
	case *actor.Stop:
		m.stopped, m.lanes = true, nil
		dropped, m.control = m.control, dropped
	case *actor.Restart:
		// The library would bring a stopped actor back to life.
		if m.stopped {
			m.mu.Unlock()
			return
		}
	}
	m.system.push(message)
	m.wake()
	m.mu.Unlock()
	for dropped.len() > 0 {
		discard(dropped.pop())
	}
}

func discard(message any) {
	if owner, ok := actor.UnwrapEnvelopeMessage(message).(Discarder); ok {
		owner.Discard()
	}
}

// UserMessageCount implements actor.Mailbox.
func (m *Mailbox[T]) UserMessageCount() int {
	load := m.Load()
	count := load.Control
	for _, depth := range load.Classes {
		count += depth
	}
	return count
}

// Now returns when the message in hand was taken, which saves the actor a reading of
// the clock. Only the actor may call it.
func (m *Mailbox[T]) Now() time.Time { return m.takenAt }

// HasMore reports whether another message will follow the one in hand at once.
func (m *Mailbox[T]) HasMore() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.control.len() > 0 || m.lanes.due()
}

func (m *Mailbox[T]) wake() {
	if m.markRunning() {
		go m.run()
	}
}

// markRunning reports whether the actor was at rest, so that the caller is to run it.
func (m *Mailbox[T]) markRunning() bool {
	atRest := m.started && !m.running
	m.running = m.running || atRest
	return atRest
}

func (m *Mailbox[T]) run() {
	for {
		message, system := m.next()
		if message == nil {
			return
		}
		m.deliver(message, system)
	}
}

// next returns nil, and marks the mailbox as at rest, when nothing may be delivered.
func (m *Mailbox[T]) next() (message any, system bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	message = m.nextSystem()
	switch {
	case message != nil:
		system = true
	case !m.suspended && m.control.len() > 0:
		message = m.control.pop()
	case !m.suspended && m.lanes.announce():
		message = Ready{}
	default:
		m.running, m.takenAt = false, time.Time{}
		return nil, false
	}
	m.takenAt = time.Now()
	return message, system
}

func (m *Mailbox[T]) nextSystem() any {
	for m.system.len() > 0 {
		switch message := m.system.pop().(type) {
		case *actor.SuspendMailbox:
			m.suspended = true
		case *actor.ResumeMailbox:
			m.suspended = false
		default:
			return message
		}
	}
	return nil
}

func (m *Mailbox[T]) deliver(message any, system bool) {
	defer func() {
		if value := recover(); value != nil {
			m.invoker.EscalateFailure(Recovered(value), nil)
		}
	}()
	if system {
		m.invoker.InvokeSystemMessage(message)
	} else {
		m.invoker.InvokeUserMessage(message)
	}
}
