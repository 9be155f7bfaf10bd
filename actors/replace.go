package actors

import (
	"time"

	"github.com/asynkron/protoactor-go/actor"
)

// stallAfter is how long a replacement, or a request, may take before the others
// go on without waiting for it.
const stallAfter = time.Second

// rollout replaces a carrier account's outdated connections one at a time.
type rollout struct {
	// current is the session whose turn it is, and timer ends that turn.
	current *session
	timer   *time.Timer
}

type (
	// turnOver tells an account that a session has logged in, or has taken too long.
	turnOver struct{ session *session }
	// replaceWhenClear is dismiss for the only session that can send. It goes on
	// sending for as long as a stalled request would keep it from logging out.
	replaceWhenClear struct{}
)

// outdate has a session log in again with the present settings.
func (a *account) outdate(ctx actor.Context, c *child, before, after *settings) {
	// Loans are cut to the new settings, which the old codec may be unable to write.
	sameText := before.wire.dialect == after.wire.dialect && before.wire.options.Text() == after.wire.options.Text()
	if a.carrier == nil || !sameText || c.session.phase() != bound {
		c.outdated = false
		a.renew(ctx, c, reconfigured)
		return
	}
	c.outdated = !c.retry.renewing
}

// inService reports whether a session that we dial is logged in, and has not been told to leave.
func (c *child) inService() bool {
	return c.retry != nil && !c.removing && !c.retry.renewing && !c.suspended() && c.session.phase() == bound
}

func (a *account) endTurnOf(ctx actor.Context, s *session) {
	if a.rollout.current == s {
		a.rollout.timer.Stop()
		a.rollout = rollout{}
		a.replaceNext(ctx)
	}
}

// replaceNext gives the turn to an outdated session, unless one has it.
func (a *account) replaceNext(ctx actor.Context) {
	if a.rollout.current != nil {
		return
	}
	for _, c := range a.children {
		if !c.outdated || c.removing {
			continue
		}
		c.outdated = false
		if c.inService() && !a.hasOtherSender(c) {
			c.retry.renewing = true
			c.session.post(replaceWhenClear{})
		} else {
			a.renew(ctx, c, reconfigured)
		}
		a.rollout = rollout{c.session, time.AfterFunc(stallAfter, func() { a.post(turnOver{c.session}) })}
		return
	}
}

func (a *account) hasOtherSender(than *child) bool {
	for _, c := range a.children {
		if p := c.session.peer.Load(); c != than && c.inService() && p != nil && p.mode.Sends() {
			return true
		}
	}
	return false
}

func (s *session) replaceWhenClear() {
	if s.phase() != bound {
		s.dismiss(reconfigured)
		return
	}
	// By then, every request that is open now has been answered or has timed out.
	s.conn.replaceBy = s.turn.now.Add(s.turn.settings.session.ResponseTimeout)
}

func (s *session) awaitsReplacement() bool {
	return s.conn != nil && !s.conn.replaceBy.IsZero() && s.phase() == bound
}

func (s *session) replaceIfClear() {
	if s.awaitsReplacement() && (s.conn.window.Len() == 0 || s.due(s.conn.replaceBy)) {
		s.dismiss(reconfigured)
	}
}

// emptyingWindow reports whether sending stops for the sake of a replacement.
func (s *session) emptyingWindow() bool {
	return s.awaitsReplacement() && !s.due(s.conn.window.Oldest().Add(stallAfter))
}

// replacementDeadline returns when to look again at a replacement that waits, or zero.
func (s *session) replacementDeadline() time.Time {
	switch {
	case s.emptyingWindow():
		return s.conn.window.Oldest().Add(stallAfter)
	case s.awaitsReplacement():
		return s.conn.replaceBy
	default:
		return time.Time{}
	}
}
