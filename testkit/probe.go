package testkit

import (
	"sync"
	"testing"
	"time"

	"github.com/asynkron/protoactor-go/actor"
)

// Probe is an actor that keeps what it is sent, for a test to examine in order.
type Probe struct {
	// PID is where to send.
	PID *actor.PID
	// Patience is how long an expectation waits.
	Patience time.Duration

	t       testing.TB
	system  *actor.ActorSystem
	arrived signal

	mu       sync.Mutex
	messages []any
	stopped  map[string]bool
}

// ChildFailed is what a probe gets when an actor that it spawned fails. The
// child is restarted.
type ChildFailed struct {
	Who    *actor.PID
	Reason any
}

// inActor is work that the probe does inside its own Receive.
type inActor func(actor.Context)

type probeActor struct{ *Probe }

// NewProbe starts a probe, which lasts until the test ends.
func NewProbe(t testing.TB, system *actor.ActorSystem) *Probe {
	p := &Probe{Patience: DefaultPatience, t: t, system: system, stopped: map[string]bool{}}
	p.PID = system.Root.Spawn(actor.PropsFromProducer(func() actor.Actor { return probeActor{p} }))
	t.Cleanup(func() { system.Root.Stop(p.PID) })
	return p
}

func (p probeActor) Receive(ctx actor.Context) {
	switch message := ctx.Message().(type) {
	case *actor.Started, *actor.Stopping, *actor.Stopped:
	case inActor:
		message(ctx)
	case *actor.Terminated:
		p.note(func() { p.stopped[message.Who.Id] = true })
	default:
		p.note(func() { p.messages = append(p.messages, message) })
	}
}

func (p probeActor) HandleFailure(_ *actor.ActorSystem, supervisor actor.Supervisor, child *actor.PID, _ *actor.RestartStatistics, reason, _ any) {
	p.note(func() { p.messages = append(p.messages, ChildFailed{child, reason}) })
	supervisor.RestartChildren(child)
}

func (p *Probe) note(change func()) {
	p.mu.Lock()
	change()
	p.mu.Unlock()
	p.arrived.notify()
}

func (p *Probe) await(timeout time.Duration, done func() bool) bool {
	return p.arrived.within(timeout, func() bool {
		p.mu.Lock()
		defer p.mu.Unlock()
		return done()
	})
}

// Spawn starts an actor as the probe's child, so that the probe gets what the
// actor tells its parent.
func (p *Probe) Spawn(props *actor.Props) *actor.PID {
	spawned := make(chan *actor.PID, 1)
	p.system.Root.Send(p.PID, inActor(func(ctx actor.Context) { spawned <- ctx.Spawn(props) }))
	return <-spawned
}

// Request sends a message whose response comes to the probe.
func (p *Probe) Request(to *actor.PID, message any) {
	p.system.Root.RequestWithCustomSender(to, message, p.PID)
}

func (p *Probe) next(timeout time.Duration) (message any, ok bool) {
	ok = p.await(timeout, func() bool {
		if len(p.messages) == 0 {
			return false
		}
		message, p.messages = p.messages[0], p.messages[1:]
		return true
	})
	return message, ok
}

// Expect returns the probe's next message, and fails the test unless it is a T.
func Expect[T any](p *Probe) T {
	p.t.Helper()
	message, arrived := p.next(p.Patience)
	typed, ok := message.(T)
	if !arrived {
		p.t.Fatalf("expected a %T, and nothing came in %v", typed, p.Patience)
	} else if !ok {
		p.t.Fatalf("expected a %T, and got %T %+v", typed, message, message)
	}
	return typed
}

// ExpectNothing fails the test if a message is waiting or comes within d.
func (p *Probe) ExpectNothing(d time.Duration) {
	p.t.Helper()
	if message, arrived := p.next(d); arrived {
		p.t.Fatalf("expected nothing, and got %T %+v", message, message)
	}
}

// ExpectTerminated fails the test unless an actor has stopped or soon does.
func (p *Probe) ExpectTerminated(pid *actor.PID) {
	p.t.Helper()
	p.system.Root.Send(p.PID, inActor(func(ctx actor.Context) { ctx.Watch(pid) }))
	if !p.await(p.Patience, func() bool { return p.stopped[pid.Id] }) {
		p.t.Fatalf("%s is still alive after %v", pid.Id, p.Patience)
	}
}

// Crash makes an actor that was spawned with Crashable panic with Reason.
type Crash struct{ Reason any }

// Crashable is the option of an actor's props that lets Crash fail it.
func Crashable() actor.PropsOption {
	return actor.WithReceiverMiddleware(func(next actor.ReceiverFunc) actor.ReceiverFunc {
		return func(ctx actor.ReceiverContext, envelope *actor.MessageEnvelope) {
			if crash, ok := envelope.Message.(Crash); ok {
				panic(crash.Reason)
			}
			next(ctx, envelope)
		}
	})
}
