package actors

import (
	"time"

	"github.com/shortwire-sms/shortwire/actors/keepalive"
	"github.com/shortwire-sms/shortwire/protocol"
)

// arm sets the session's one timer. It is left alone when it will fire early,
// which is nearly always, since traffic only pushes deadlines back.
func (s *session) arm() {
	next := s.deadline
	if s.lease != nil {
		next = sooner(next, sooner(s.lease.resumeAt, s.lease.recheckAt))
	}
	if c := s.conn; c != nil {
		next = sooner(next, c.window.Deadline(s.turn.settings.session.ResponseTimeout))
		next = sooner(next, s.quietDeadline())
		next = sooner(next, s.replacementDeadline())
		if c.queries != nil {
			next = sooner(next, c.queries.resumeAt)
		}
	}
	if next.IsZero() || !s.armed.IsZero() && !next.Before(s.armed) {
		return
	}
	s.armed = next
	if s.timer == nil {
		s.timer = time.AfterFunc(time.Until(next), func() { s.box.PostLast(tick{}) })
	} else {
		s.timer.Reset(time.Until(next))
	}
}

// sooner returns the earlier of two deadlines, where zero is none.
func sooner(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

func (s *session) due(deadline time.Time) bool {
	return !deadline.IsZero() && !s.turn.now.Before(deadline)
}

func (s *session) checkDeadlines() {
	s.recheckStore()
	if s.conn != nil {
		s.expireRequests()
	}
	if s.due(s.quietDeadline()) {
		s.quiet()
	}
	if !s.due(s.deadline) {
		return
	}
	switch s.phase() {
	case loggingIn:
		s.end(loginTimeout, errNoLogin)
	case loggingOut:
		s.close()
	case closing:
		s.finish()
	default: // depart looks after draining.
	}
}

func (s *session) expireRequests() {
	c, t := s.conn, s.turn
	timeout := t.settings.session.ResponseTimeout
	expired := c.window.Expire(t.now, timeout)
	for _, request := range expired {
		if request.question == nil {
			s.timedOut(request.part)
		}
	}
	// With no keepalive, this is the only sign of a half-open link.
	if len(expired) > 0 && !c.traits.Probes && t.now.Sub(c.keepalive.LastHeard()) >= timeout {
		s.end(unresponsive, errNoResponses)
	}
}

// quietDeadline returns when the silence of the link calls for something.
func (s *session) quietDeadline() time.Time {
	c, limits, p := s.conn, &s.turn.settings.session, s.phase()
	switch {
	case p != bound && p != draining:
		return time.Time{}
	case c.traits.Probes:
		return c.keepalive.Deadline(limits)
	case p != bound || limits.IdleTimeout == 0 || c.window.Len()+c.owed > 0:
		return time.Time{}
	case s.slot != nil:
		// A submit written just as the peer closes would be in doubt, so we go first.
		return c.keepalive.LastHeard().Add(limits.IdleTimeout * 3 / 4)
	default:
		return c.keepalive.LastHeard().Add(limits.IdleTimeout)
	}
}

func (s *session) quiet() {
	c := s.conn
	c.window.Shrink()
	if s.lease != nil {
		s.lease.lanes.Shrink()
	}
	if !c.traits.Probes {
		s.leave(departure{why: idleClose, err: errByUs})
		return
	}
	action := c.keepalive.Check(s.turn.now, &s.turn.settings.session)
	if action != keepalive.Probe {
		s.account.meters.Load().probeMisses.Inc()
		s.showMissed(c.keepalive.Misses())
	}
	if action == keepalive.Dead {
		s.end(unresponsive, errNoProbes)
	} else {
		s.probe()
	}
}

func (s *session) probe() {
	s.conn.probed = s.turn.now
	s.account.meters.Load().probes.Inc()
	s.sendControl(s.turn.newRequest(protocol.Probe))
}

func (s *session) probeAnswered(refused bool) {
	c, m := s.conn, s.account.meters.Load()
	if c.probed.IsZero() {
		return
	}
	m.probeAnswers.Inc()
	m.probeLatency.Update(s.turn.now.Sub(c.probed).Seconds())
	c.probed = time.Time{}
	c.keepalive.Answered(refused)
	if c.queries != nil {
		c.queries.linkProved = true
	}
}

func (s *session) showMissed(missed int) {
	if c := s.conn; missed != c.missed {
		s.account.meters.Load().missing.Add(int64(missed - c.missed))
		c.missed = missed
	}
}
