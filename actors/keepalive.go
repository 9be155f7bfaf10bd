package actors

import (
	"time"

	"github.com/shortwire-sms/shortwire/actors/keepalive"
	"github.com/shortwire-sms/shortwire/protocol"
)

// quietDeadline returns when the silence of the link calls for a probe or a close, or zero.
func (c *connection) quietDeadline() time.Time {
	s := c.session
	limits, p := &s.step.settings.session, s.phase()
	switch {
	case p != bound && p != draining:
		return time.Time{}
	case c.traits.Probes:
		return c.keepalive.Deadline(limits)
	case p != bound || limits.IdleTimeout == 0 || c.window.Len()+c.owed > 0:
		return time.Time{}
	case s.dials():
		// A submit written just as the peer closes would be in doubt, so we go first.
		return c.keepalive.LastHeard().Add(limits.IdleTimeout * 3 / 4)
	default:
		return c.keepalive.LastHeard().Add(limits.IdleTimeout)
	}
}

func (c *connection) quiet() {
	s := c.session
	c.window.Shrink()
	if s.sender != nil {
		s.sender.lanes.Shrink()
	}
	if !c.traits.Probes {
		s.leave(logout{why: idleClose, err: errByUs})
		return
	}
	action := c.keepalive.Check(s.step.now, &s.step.settings.session)
	if action != keepalive.Probe {
		s.meters().probeMisses.Inc()
		c.showMissed(c.keepalive.Misses())
	}
	if action == keepalive.Dead {
		s.end(unresponsive, errNoProbes)
	} else {
		c.probe()
	}
}

func (c *connection) probe() {
	s := c.session
	c.probed = s.step.now
	s.meters().probes.Inc()
	c.sendControl(s.step.newRequest(protocol.Probe))
}

func (c *connection) probeAnswered(refused bool) {
	if c.probed.IsZero() {
		return
	}
	m := c.session.meters()
	m.probeAnswers.Inc()
	m.probeLatency.Update(c.session.step.now.Sub(c.probed).Seconds())
	c.probed, c.proved = time.Time{}, true
	c.keepalive.Answered(refused)
}

func (c *connection) showMissed(missed int) {
	if missed != c.missed {
		c.session.meters().missing.Add(int64(missed - c.missed))
		c.missed = missed
	}
}
