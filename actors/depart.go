package actors

import (
	"time"

	"github.com/shortwire-sms/shortwire/protocol"
)

// linger is how long answers are still awaited from a peer that has logged out
// or has called the session invalid. Each one saves a part from doubt.
const linger = time.Second

// farewell is what we say before closing.
type farewell uint8

const (
	sendLogout farewell = iota
	answerLogout
	sayNothing
)

// departure is an orderly end of a connection, under way.
type departure struct {
	why      reason
	err      error
	farewell farewell
	// logout is the peer's request, for answerLogout.
	logout protocol.Request
	// windowUntil bounds the wait for the peer's answers, and owedUntil for ours.
	windowUntil, owedUntil time.Time
	// agreed is set once the logout has been answered, by either side.
	agreed bool
}

func (s *session) leavingForGood() bool { return s.leaving != nil && s.leaving.why != idleClose }

// leave begins a departure. Only a bound session can.
func (s *session) leave(d departure) {
	d.owedUntil = later(d.windowUntil, s.turn.now.Add(s.turn.settings.session.LogoutTimeout))
	if d.farewell == sendLogout && s.conn.traits.DialBack && s.slot == nil {
		d.farewell = sayNothing // Only the side that dialled may make requests.
	}
	s.leaving = &d
	s.setPhase(draining)
}

func (s *session) dismiss(why reason) {
	switch {
	case s.leaving != nil:
		s.leaving.why, s.leaving.err = why, errByUs
	case s.phase() != bound || why == fenced:
		s.end(why, errByUs)
	default:
		// An unanswered submit may cost a duplicate on a phone, so it gets all its time.
		wait := s.turn.settings.session.LogoutTimeout
		if s.account.key.isCarrier() {
			wait = s.turn.settings.session.ResponseTimeout
		}
		s.leave(departure{why: why, err: errByUs, windowUntil: s.turn.now.Add(wait)})
	}
}

// peerLogsOut answers a logout, once the requests before it have been answered.
func (s *session) peerLogsOut(p *protocol.PDU) {
	switch s.phase() {
	case bound:
		d := departure{why: peerLogout, err: errPeerLogout, farewell: answerLogout, logout: p.Request()}
		if s.mayRest() {
			d.why = idleClose
		}
		s.leave(d)
	case draining:
		s.leaving.farewell, s.leaving.logout, s.leaving.windowUntil = answerLogout, p.Request(), time.Time{}
	default:
		s.acknowledge(p.Request())
		s.logoutAnswered()
	}
}

func (s *session) logoutAnswered() {
	if s.phase() == loggingOut {
		s.leaving.agreed = true
	}
}

// depart takes a departure as far as it can go now.
func (s *session) depart() {
	now := s.turn.now
	if d := s.leaving; s.phase() == draining {
		switch {
		case s.conn.window.Len() > 0 && now.Before(d.windowUntil):
			s.deadline = d.windowUntil
		case s.conn.owed > 0 && now.Before(d.owedUntil):
			s.deadline = d.owedUntil
		default:
			s.sayFarewell()
		}
	}
	if s.phase() == loggingOut && s.leaving.agreed && s.conn.window.Len()+s.conn.owed == 0 {
		s.close()
	}
}

func (s *session) sayFarewell() {
	d, t := s.leaving, s.turn
	s.setPhase(loggingOut)
	switch d.farewell {
	case sendLogout:
		s.deadline = t.now.Add(t.settings.session.LogoutTimeout)
		s.sendControl(t.newRequest(protocol.Logout))
	case answerLogout:
		// The peer may connect again the moment that it has the answer.
		s.conn.releaseCount()
		s.deadline, d.agreed = t.now.Add(linger), true
		s.acknowledge(d.logout)
	case sayNothing:
		s.close()
	}
}

// close lets the last bytes leave. The writer then reports the connection broken.
func (s *session) close() {
	s.flush()
	s.conn.writer.Close()
	s.setPhase(closing)
	s.deadline = s.turn.now.Add(linger)
}

// finish ends a departure, whose connection is gone or must go now.
func (s *session) finish() {
	if d := s.leaving; d.why == idleClose && s.mayRest() {
		s.rest()
	} else {
		s.end(d.why, d.err)
	}
}
