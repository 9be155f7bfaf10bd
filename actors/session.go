package actors

import (
	"errors"
	"io"
	"math/rand/v2"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/shortwire-sms/shortwire/actors/keepalive"
	"github.com/shortwire-sms/shortwire/actors/mailbox"
	"github.com/shortwire-sms/shortwire/internal/transport"
	"github.com/shortwire-sms/shortwire/protocol"
)

// The messages of a session, besides those that carry a result.
type (
	// tick makes a session look at its deadlines and settings.
	tick struct{}
	// dismiss makes a session log out.
	dismiss struct{ why reason }
)

// session is the actor of one connection, whatever its dialect, its role or the
// side that dialled. Each restart builds a new one on the same handle.
type session struct {
	*handle
	side sessionSide

	// Each of these is nil while the session has no such thing.
	dialler *dialler
	conn    *connection
	sender  *sender
	leaving *logout

	// deadline is when the present phase has taken too long.
	deadline time.Time
	timer    *time.Timer
	armed    time.Time
	// step is set while a message is being handled.
	step *step
}

func newSession(h *handle) *session {
	s := &session{handle: h}
	s.side = h.account.side.newSession(s)
	if h.dials() {
		s.dialler = &dialler{session: s}
	}
	return s
}

// Receive implements actor.Actor. A message may be left from before a restart, so
// each result names the connection or the dial that it belongs to.
func (s *session) Receive(ctx actor.Context) {
	s.step = beginStep(s)
	defer s.endStep(ctx)
	switch m := ctx.Message().(type) {
	case *frames:
		if m.conn == s.conn {
			m.conn.receive(m)
		}
	case *batch:
		m.stored(s)
	case mailbox.Ready: // proceed sends what waits.
	case tick:
		s.armed = time.Time{}
		s.checkDeadlines()
	case *dialled:
		s.dialler.connected(m)
	case broken:
		if m.conn == s.conn {
			s.broken(m.err)
		}
	case dismiss:
		s.dismiss(m.why)
	case *actor.Started:
		s.start()
	case *actor.Restarting, *actor.Stopping, *actor.Stopped:
		s.release()
		s.setPhase(absent)
		return
	default:
		s.side.receive(m)
	}
	s.proceed()
}

// proceed does whatever the last message has made possible.
func (s *session) proceed() {
	s.side.beforeSending()
	if s.sender != nil {
		s.sender.sendWaiting()
	}
	s.side.afterSending()
	if s.leaving != nil {
		s.leaving.proceed()
	}
	s.step.postBatches()
	if s.conn != nil {
		s.conn.flush()
	}
	if s.sender != nil {
		s.sender.adjustCredit()
	}
	s.arm()
}

// endStep reports the end of the connection, or a panic, to the supervisor.
func (s *session) endStep(ctx actor.Context) {
	t := s.step
	if value := recover(); value != nil {
		s.end(crashed, mailbox.Recovered(value))
	}
	if t.ending != nil {
		ctx.(actor.Supervisor).EscalateFailure(t.ending, nil)
	}
	s.step = nil
	t.recycle()
}

func (s *session) start() {
	switch {
	case !s.dials():
		s.acceptLogin()
	case s.step.settings.dial != nil && s.side.dialsOnDemand():
		s.openSender()
		s.setPhase(idle)
	default:
		s.dialler.dial()
	}
}

// acceptLogin answers the login of a peer that called us.
func (s *session) acceptLogin() {
	a, t := s.arrival, s.step
	s.arrival = nil
	s.attach(a.conn, a.reader, a.codec, a.mode)
	s.conn.release = a.release
	response := t.newResponse(a.login, 0)
	response.Login = protocol.Credentials{
		Name: t.bytes(a.peer.login), Password: t.bytes(string(a.peer.password)), Mode: a.mode,
	}
	s.conn.respond(response)
	s.loggedIn()
}

func (s *session) loggedIn() {
	c, now := s.conn, s.step.now
	c.boundAt, c.traits, c.keepalive = now, c.codec.Traits(), keepalive.New(now, rand.Float64())
	// Where each side dials its own connection, only the one that dialled makes requests.
	sends := s.dials()
	if !c.traits.DialBack {
		sends = s.side.sendsIn(c.mode)
	}
	if sends && s.sender == nil {
		s.openSender()
	}
	s.setPhase(bound)
	s.record.Recovered()
	s.meters().logins.Inc()
	s.account.noisy.Info().Str("session", s.record.Name()).Stringer("peer", c.socket.RemoteAddr()).
		Stringer("mode", c.mode).Msg("session is bound")
}

// broken handles the end of reading or writing on the session's connection.
func (s *session) broken(err error) {
	c, why := s.conn, reasonFor(err, 0)
	if c.loggedIn() && c.window.Len() == 0 {
		why = reasonFor(err, s.step.now.Sub(c.keepalive.LastHeard()))
	}
	// After these a peer that called us may still be reading, and is owed its answers.
	readable := !s.dials() && (why == protocolError || errors.Is(err, io.EOF))
	switch {
	case s.leaving != nil && readable && s.phase() != loggingOut:
		s.leaving.windowUntil, s.leaving.last = time.Time{}, sendNothing
	case s.leaving != nil:
		s.leaving.finish()
	case s.phase() == bound && readable:
		s.leave(logout{why: why, err: err, last: sendNothing})
	case s.mayRest() && why != protocolError && why != peerNotReading:
		s.rest()
	default:
		s.end(why, err)
	}
}

// mayRest reports whether the end of the connection is no failure: we can dial again,
// the protocol has no keepalive, and nothing is in flight.
func (s *session) mayRest() bool {
	c := s.conn
	return s.dials() && !s.fenced() && s.sender != nil && !c.traits.Probes && c.loggedIn() && c.window.Len() == 0
}

// rest closes the connection and keeps the sender.
func (s *session) rest() {
	s.meters().ended(s.describeEnd(idleClose, errByUs))
	s.hangUp()
	s.setPhase(idle)
}

// end closes the connection at once, and leaves what follows to the supervisor.
func (s *session) end(why reason, err error) {
	if s.fenced() {
		why, err = fenced, errByUs
	}
	end := s.describeEnd(why, err)
	if s.dials() {
		end.loss = s.history.lost(s.step.now, why)
	}
	s.step.ending = end
	s.release()
	s.setPhase(down)
}

func (s *session) describeEnd(why reason, err error) *ending {
	end := &ending{why: why, err: err}
	if refusal, ok := errors.AsType[*loginRefusal](err); ok {
		end.fault = refusal.fault
	}
	if s.conn != nil && s.conn.loggedIn() {
		end.wasBound, end.lifetime = true, s.step.now.Sub(s.conn.boundAt)
	}
	return end
}

// release gives up everything that the session holds. It may be called twice.
func (s *session) release() {
	s.hangUp()
	if sender := s.sender; sender != nil {
		s.sender = nil
		s.box.DropLanes()
		sender.close(s.account.gateway.unsettled.Done)
	}
	s.widened.Store(0)
	if s.dials() {
		s.dialler.abandon()
	}
	if s.timer != nil {
		s.timer.Stop()
	}
	s.armed = time.Time{}
}

// hangUp drops the connection, after posting what was learned from it.
func (s *session) hangUp() {
	s.step.postBatches()
	s.leaving = nil
	c := s.conn
	if c == nil {
		return
	}
	c.showMissed(0)
	s.showUsed(0)
	s.conn, s.step.output = nil, s.step.output[:0]
	s.side.disconnected()
	s.peer.Store(nil)
	transport.Abort(c.socket)
	c.releaseCount()
}

func (s *session) setPhase(next phase) {
	s.showPhase(next)
	s.deadline = time.Time{}
	if s.dials() {
		// Going idle and dialling again on demand is no outage.
		s.dialler.setUp(next == bound || next == idle || s.dialler.up && s.sender != nil && !s.leavingForGood())
	}
}
