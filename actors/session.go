package actors

import (
	"errors"
	"net"
	"sync/atomic"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/shortwire-sms/shortwire/actors/mailbox"
	"github.com/shortwire-sms/shortwire/actors/status"
	"github.com/shortwire-sms/shortwire/protocol"
)

// phase is a session's state.
type phase uint32

const (
	absent phase = iota
	connecting
	loggingIn
	bound
	// idle has no socket, and dials when there is something to send.
	idle
	// draining waits for what is in flight, loggingOut for the peer's last
	// answers, and closing for our last bytes to leave.
	draining
	loggingOut
	closing
	// down waits for the supervisor.
	down

	phaseCount
)

func (p phase) String() string {
	return [...]string{
		"starting", "connecting", "logging_in", "bound", "idle", "draining", "logging_out", "closing", "backoff",
	}[p]
}

// The messages of a session, besides those that carry a result.
type (
	// tick makes it look at its deadlines and settings.
	tick struct{}
	// dismiss makes it log out.
	dismiss struct{ why reason }
)

// session is the actor of one connection, whatever its dialect, its role or the
// side that dialled.
type session struct {
	node
	account *account
	// slot is nil when the peer dialled; arrival then holds the connection until the start.
	slot    *slot
	arrival *arrival

	// These are read from outside.
	shownPhase atomic.Uint32
	used       atomic.Int32
	// widened is how far an adaptive window has grown.
	widened atomic.Int32
	peer    atomic.Pointer[peer]

	conn    *connection
	lease   *lease
	leaving *departure
	dialler *dialler
	// deadline is when the present phase has taken too long.
	deadline time.Time
	timer    *time.Timer
	armed    time.Time
	// turn is set while a message is being handled.
	turn *turn
}

// peer is the other end, as the tree shows it.
type peer struct {
	address net.Addr
	mode    protocol.Mode
}

func newSession(a *account, name string, held *slot) *session {
	s := &session{account: a, slot: held}
	if held != nil {
		s.dialler = new(dialler)
	}
	s.record = a.record.Add(name, "session", s)
	return s
}

// Receive implements actor.Actor.
func (s *session) Receive(ctx actor.Context) {
	s.turn = beginTurn(s.box.Now(), s.account.settings.Load())
	defer s.endTurn(ctx)
	switch m := ctx.Message().(type) {
	case *frames:
		s.receive(m)
	case *batch:
		s.stored(m)
	case tick:
		s.armed = time.Time{}
		s.checkDeadlines()
	case *dialled:
		s.connected(m)
	case broken:
		s.broken(m)
	case *inquiry:
		s.inquired(m)
	case questions:
		s.gotQuestions(m)
	case dismiss:
		s.dismiss(m.why)
	case replaceWhenClear:
		s.replaceWhenClear()
	case *actor.Started:
		s.start()
	case *actor.Restarting, *actor.Stopping, *actor.Stopped:
		s.letGo()
		s.setPhase(absent)
		return
	}
	s.proceed()
}

// proceed does whatever the last message has made possible.
func (s *session) proceed() {
	s.judgeCarrier()
	s.replaceIfClear()
	s.sendDeliveries()
	s.sendQueries()
	s.depart()
	s.flush()
	s.adjustCredit()
	s.arm()
}

// endTurn reports the end of the connection, or a panic, to the supervisor.
func (s *session) endTurn(ctx actor.Context) {
	t := s.turn
	if value := recover(); value != nil {
		s.end(crashed, mailbox.Recovered(value))
	}
	if t.ending != nil {
		ctx.(actor.Supervisor).EscalateFailure(t.ending, nil)
	}
	s.turn = nil
	t.recycle()
}

func (s *session) start() {
	switch current := s.turn.settings; {
	case s.slot == nil:
		s.welcome()
	case current.dial == nil:
		s.end(removed, errByUs)
	case current.tenant != nil:
		// A tenant is called only when we have something for it.
		s.openLease()
		s.setPhase(idle)
	default:
		s.dial()
	}
}

// end closes the connection at once, and leaves what follows to the supervisor.
func (s *session) end(why reason, err error) {
	if s.slot != nil && s.slot.revoked() {
		why, err = fenced, errByUs
	}
	end := s.describeEnd(why, err)
	if s.dialler != nil {
		end.loss = s.dialler.lost(s.turn.now, why)
	}
	s.turn.ending = end
	s.letGo()
	s.setPhase(down)
}

func (s *session) describeEnd(why reason, err error) *ending {
	end := &ending{why: why, err: err}
	if refusal, ok := errors.AsType[*loginRefusal](err); ok {
		end.fault = refusal.fault
	}
	if s.conn != nil && s.conn.loggedIn() {
		end.wasBound, end.lifetime = true, s.turn.now.Sub(s.conn.boundAt)
	}
	return end
}

// letGo gives up everything that the session holds. It may be called twice.
func (s *session) letGo() {
	s.hangUp()
	s.closeLease()
	s.widened.Store(0)
	if s.dialler != nil {
		s.dialler.abandon()
	}
	if s.timer != nil {
		s.timer.Stop()
	}
	s.armed = time.Time{}
}

func (s *session) phase() phase { return phase(s.shownPhase.Load()) }

func (s *session) setPhase(next phase) {
	before := phase(s.shownPhase.Swap(uint32(next)))
	s.deadline = time.Time{}
	s.account.meters.Load().phases[before].Add(-1)
	s.account.meters.Load().phases[next].Add(1)
	if s.dialler == nil {
		return
	}
	// Going idle and dialling again on demand is no outage.
	up := next == bound || next == idle || s.dialler.up && s.lease != nil && !s.leavingForGood()
	if up != s.dialler.up {
		if s.dialler.up = up; up {
			s.account.up.Add(1)
		} else {
			s.account.up.Add(-1)
		}
	}
}

// State implements status.Subject.
func (s *session) State() string { return s.phase().String() }

// Inspect implements status.Subject.
func (s *session) Inspect(shown *status.Node) {
	s.node.Inspect(shown)
	shown.Window = &status.Window{Used: int(s.used.Load()), Size: s.windowSize(s.account.settings.Load())}
	if p := s.peer.Load(); p != nil {
		shown.Peer, shown.Mode = p.address.String(), p.mode.String()
	}
}
