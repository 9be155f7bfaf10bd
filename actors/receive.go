package actors

import (
	"bytes"
	"errors"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

var errBareNack = errors.New("the peer did not understand the request")

// receive handles the PDUs of one read.
func (c *connection) receive(m *frames) {
	s, t, count := c.session, c.session.step, 0
	for rest := m.data; s.conn == c && len(rest) > 0 && s.phase() != closing; count++ {
		length, _ := c.dialect.FrameLength(rest) // The reader has measured it.
		malformed := c.codec.Decode(rest[:length], &t.in, t.now)
		c.trace(rest[:length], &t.in, false)
		if t.in.Response {
			c.takeResponse(&t.in, malformed)
		} else {
			c.takeRequest(&t.in, malformed)
		}
		rest = rest[length:]
	}
	if s.conn == c {
		c.keepalive.Heard(t.now, count)
		c.showMissed(0)
		go c.read()
	}
}

// takeRequest serves the requests that every link has, and leaves the others to the session's side.
func (c *connection) takeRequest(p *protocol.PDU, malformed error) {
	s, kind := c.session, p.Kind
	common := kind == protocol.Probe || kind == protocol.Notice || kind == protocol.Logout || kind == protocol.Login
	switch {
	case !common && !s.side.serves(kind):
		c.refuse(p.Request(), protocol.BadCommand)
	case malformed != nil:
		s.account.noisy.Warn().Str("session", s.record.Name()).Stringer("kind", kind).Err(malformed).
			Msg("a malformed request was refused")
		if c.refuse(p.Request(), protocol.Malformed); kind == protocol.Submit {
			s.step.recordUnread()
		}
	case !c.loggedIn() && kind != protocol.Probe:
		c.refuse(p.Request(), protocol.Unavailable)
	case !common:
		s.side.serve(p)
	case kind == protocol.Logout:
		s.peerLogsOut(p.Request())
	case kind == protocol.Login:
		c.refuse(p.Request(), protocol.AlreadyLoggedIn)
	default:
		c.acknowledge(p.Request())
	}
}

// takeResponse pairs a response with our request.
func (c *connection) takeResponse(p *protocol.PDU, malformed error) {
	s, kind := c.session, p.Kind
	if kind == protocol.Nack && !c.window.Holds(p.Seq) && (p.Seq == c.control || !c.loggedIn()) {
		kind = controlKind(s.phase())
	}
	if p.Kind == protocol.Nack && p.Status == 0 {
		malformed = errBareNack
	}
	switch kind {
	case protocol.Login:
		if s.phase() == loggingIn {
			s.dialler.loginAnswered(p.Status, malformed)
		}
	case protocol.Logout:
		if s.phase() == loggingOut {
			s.leaving.agreed = true
		}
	case protocol.Probe:
		c.probeAnswered(p.Status != 0 || p.Kind == protocol.Nack)
	default:
		c.requestAnswered(p, malformed)
	}
}

// controlKind returns the kind of the request that connection.control numbers in a phase.
func controlKind(p phase) protocol.Kind {
	switch p {
	case loggingIn:
		return protocol.Login
	case loggingOut:
		return protocol.Logout
	default:
		return protocol.Probe
	}
}

func (c *connection) requestAnswered(p *protocol.PDU, malformed error) {
	s := c.session
	entry, known := c.window.Answer(p.Seq)
	// Such a response says neither yes nor no.
	unclear := malformed != nil && p.Status == 0
	switch {
	case !known:
		s.account.noisy.Warn().Str("session", s.record.Name()).Stringer("kind", p.Kind).Uint32("seq", p.Seq).
			Uint32("status", p.Status).Msg("a response matches no request")
	case unclear:
		s.account.noisy.Warn().Str("session", s.record.Name()).Err(malformed).Msg("a response is unreadable")
		if entry.Request.question == nil && !entry.Late {
			s.sender.timedOut(entry.Request.part)
		}
	default:
		s.side.answered(entry, p)
	}
}

func (c *connection) expireRequests() {
	s, t := c.session, c.session.step
	timeout := t.settings.session.ResponseTimeout
	expired := c.window.Expire(t.now, timeout)
	for _, request := range expired {
		if request.question == nil {
			s.sender.timedOut(request.part)
		}
	}
	// With no keepalive, this is the only sign of a half-open link.
	if len(expired) > 0 && !c.traits.Probes && t.now.Sub(c.keepalive.LastHeard()) >= timeout {
		s.end(unresponsive, errNoResponses)
	}
}

// keep copies a segment out of the read buffer.
func keep(segment text.Segment) text.Segment {
	segment.Header, segment.Body = bytes.Clone(segment.Header), bytes.Clone(segment.Body)
	return segment
}
