package actors

import (
	"time"

	"github.com/shortwire-sms/shortwire/protocol"
)

// linger is how long answers are still awaited from a peer that has logged out
// or has called the session invalid. Each one saves a part from doubt.
const linger = time.Second

// lastPDU is what we send before closing.
type lastPDU uint8

const (
	sendLogout lastPDU = iota
	answerLogout
	sendNothing
)

// logout is an orderly end of a connection, under way.
type logout struct {
	session *session
	why     reason
	err     error
	last    lastPDU
	// request is the peer's, for answerLogout.
	request protocol.Request
	// windowUntil bounds the wait for the peer's answers, and owedUntil for ours.
	windowUntil, owedUntil time.Time
	// agreed is set once the logout has been answered, by either side.
	agreed bool
}

func (s *session) leavingForGood() bool { return s.leaving != nil && s.leaving.why != idleClose }

// leave begins a logout. Only a bound session can.
func (s *session) leave(l logout) {
	l.session, l.owedUntil = s, later(l.windowUntil, s.step.now.Add(s.step.settings.session.LogoutTimeout))
	if l.last == sendLogout && s.conn.traits.DialBack && !s.dials() {
		l.last = sendNothing // Only the side that dialled may make requests.
	}
	s.leaving = &l
	s.setPhase(draining)
}

func (s *session) dismiss(why reason) {
	switch {
	case s.leaving != nil:
		s.leaving.why, s.leaving.err = why, errByUs
	case s.phase() != bound || why == fenced:
		s.end(why, errByUs)
	default:
		s.leave(logout{why: why, err: errByUs, windowUntil: s.step.now.Add(s.side.drainTimeout())})
	}
}

// peerLogsOut answers a logout, once the requests before it have been answered.
func (s *session) peerLogsOut(request protocol.Request) {
	switch s.phase() {
	case bound:
		l := logout{why: peerLogout, err: errPeerLogout, last: answerLogout, request: request}
		if s.mayRest() {
			l.why = idleClose
		}
		s.leave(l)
	case draining:
		s.leaving.last, s.leaving.request, s.leaving.windowUntil = answerLogout, request, time.Time{}
	case loggingOut:
		s.conn.acknowledge(request)
		s.leaving.agreed = true
	default:
		s.conn.acknowledge(request)
	}
}

// proceed takes the logout as far as it can go now.
func (l *logout) proceed() {
	s, c := l.session, l.session.conn
	if now := s.step.now; s.phase() == draining {
		switch {
		case c.window.Len() > 0 && now.Before(l.windowUntil):
			s.deadline = l.windowUntil
		case c.owed > 0 && now.Before(l.owedUntil):
			s.deadline = l.owedUntil
		default:
			l.sendLast()
		}
	}
	if s.phase() == loggingOut && l.agreed && c.window.Len()+c.owed == 0 {
		l.close()
	}
}

func (l *logout) sendLast() {
	s, t := l.session, l.session.step
	s.setPhase(loggingOut)
	switch l.last {
	case sendLogout:
		s.deadline = t.now.Add(t.settings.session.LogoutTimeout)
		s.conn.sendControl(t.newRequest(protocol.Logout))
	case answerLogout:
		// The peer may connect again the moment that it has the answer.
		s.conn.releaseCount()
		s.deadline, l.agreed = t.now.Add(linger), true
		s.conn.acknowledge(l.request)
	case sendNothing:
		l.close()
	}
}

// close lets the last bytes leave. The writer then reports the connection broken.
func (l *logout) close() {
	s := l.session
	s.step.postBatches()
	s.conn.flush()
	s.conn.writer.Close()
	s.setPhase(closing)
	s.deadline = s.step.now.Add(linger)
}

// finish ends the logout, whose connection is gone or must go now.
func (l *logout) finish() {
	if s := l.session; l.why == idleClose && s.mayRest() {
		s.rest()
	} else {
		s.end(l.why, l.err)
	}
}
