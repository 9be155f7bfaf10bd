package actors

import (
	"time"

	"github.com/asynkron/protoactor-go/actor"
)

// stallAfter is how long a replacement, or a request, may take before the others
// go on without waiting for it.
const stallAfter = time.Second

// rollout replaces an account's outdated connections one at a time.
type rollout struct {
	// current is the session that is being replaced, and timer ends the wait for it.
	current *handle
	timer   *time.Timer
}

type (
	// replaced tells an account that a session has logged in, or has taken too long to.
	replaced struct{ session *handle }
	// replaceWhenClear is dismiss for the only session that can send. It goes on
	// sending for as long as a stalled request would keep it from logging out.
	replaceWhenClear struct{}
)

// outdate leaves a bound session for the rollout to replace, if it can send until then.
func (a *carrierAccount) outdate(ctx actor.Context, c *child, before, after *settings) {
	// A worker makes each request with the settings of that moment.
	if before.supply != nil && after.supply != nil && c.session.phase() == bound {
		return
	}
	// Deliveries are split into parts by the new settings, which the old codec may be unable to write.
	sameText := before.wire.dialect == after.wire.dialect && before.wire.options.Text() == after.wire.options.Text()
	if !sameText || c.session.phase() != bound {
		c.outdated = false
		a.account.renew(ctx, c, reconfigured)
		return
	}
	c.outdated = !c.retry.renewing
}

// inService reports whether a session that we dial is logged in, and has not been told to leave.
func (c *child) inService() bool {
	return c.retry != nil && !c.removing && !c.retry.renewing && !c.suspended() && c.session.phase() == bound
}

func (a *account) endReplacement(ctx actor.Context, s *handle) {
	if a.rollout.current == s {
		a.rollout.timer.Stop()
		a.rollout = rollout{}
		a.replaceNext(ctx)
	}
}

// replaceNext begins to replace an outdated session, unless one is being replaced.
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
		a.rollout = rollout{c.session, time.AfterFunc(stallAfter, func() { a.post(replaced{c.session}) })}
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

func (c *carrierSession) replaceWhenClear() {
	s := c.session
	if s.phase() != bound {
		s.dismiss(reconfigured)
		return
	}
	// By then, every request that is open now has been answered or has timed out.
	c.replaceBy = s.step.now.Add(s.step.settings.session.ResponseTimeout)
}

func (c *carrierSession) awaitsReplacement() bool {
	return !c.replaceBy.IsZero() && c.session.phase() == bound
}

func (c *carrierSession) replaceIfClear() {
	if s := c.session; c.awaitsReplacement() && (s.conn.window.Len() == 0 || s.step.due(c.replaceBy)) {
		s.dismiss(reconfigured)
	}
}

// holdsBack stops the sending while the window empties for a replacement.
func (c *carrierSession) holdsBack() bool {
	s := c.session
	return c.awaitsReplacement() && !s.step.due(s.conn.window.Oldest().Add(stallAfter))
}

// replacementDeadline returns when to look again at a replacement that waits, or zero.
func (c *carrierSession) replacementDeadline() time.Time {
	switch {
	case c.holdsBack():
		return c.session.conn.window.Oldest().Add(stallAfter)
	case c.awaitsReplacement():
		return c.replaceBy
	default:
		return time.Time{}
	}
}
