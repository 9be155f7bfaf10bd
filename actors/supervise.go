package actors

import (
	"math/rand/v2"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/shortwire-sms/shortwire/actors/backoff"
)

// child is what an account keeps about one of its sessions.
type child struct {
	session *handle
	pid     *actor.PID
	// removing is set when the session is not to be restarted.
	removing bool
	// outdated is set while its connection waits for the rollout to replace it.
	outdated bool
	// retry is for a session that we dial.
	retry *retry
}

// retry is the state of a session's restarts.
type retry struct {
	backoff backoff.Backoff
	// timer is set from a failure until the restart.
	timer *time.Timer
	// generation tells a timer that fired too late from the present one.
	generation int
	// renewing skips the next backoff.
	renewing bool
	// refusals counts the latest logins that were refused with no clear cause.
	refusals int
}

func (c *child) suspended() bool { return c.retry != nil && c.retry.timer != nil }

// wake ends the wait of a suspended session.
func (r *retry) wake() {
	r.timer.Stop()
	r.timer = nil
	r.generation++
}

type (
	restartDue struct {
		child      *child
		generation int
	}
	restartAsked struct{ session *handle }
)

// spawn starts a session, or a supplier's worker. Each restart builds a fresh one on the same handle.
func (a *account) spawn(ctx actor.Context, c *child) {
	c.pid = ctx.Spawn(c.session.props(func() actor.Actor {
		if a.settings.Load().supply != nil && c.session.dials() {
			return newWorker(c.session)
		}
		return newSession(c.session)
	}))
	a.children[c.pid.Id] = c
}

// HandleFailure is the supervisor strategy. Every end of a connection comes
// here: a session that we dial is restarted after a backoff, and any other stops.
func (a *account) HandleFailure(_ *actor.ActorSystem, supervisor actor.Supervisor, pid *actor.PID,
	_ *actor.RestartStatistics, cause, _ any,
) {
	c := a.children[pid.Id]
	if c == nil || c.suspended() {
		return
	}
	end := endingOf(cause)
	c.outdated = false
	a.meters.Load().ended(end)
	if end.why == crashed {
		end.log(a.log.Error()).Str("session", c.session.record.Name()).Msg("a session panicked")
	}
	if c.retry == nil || c.removing || c.session.fenced() {
		end.log(a.noisy.Info()).Str("session", c.session.record.Name()).Msg("session closed")
		c.removing = true
		supervisor.StopChildren(pid)
		return
	}
	a.scheduleRestart(c, end)
}

func (a *account) scheduleRestart(c *child, end *ending) {
	now, r, policy := a.box.Now(), c.retry, a.settings.Load().backoff
	var delay time.Duration
	if r.renewing {
		r.renewing, r.backoff = false, backoff.Backoff{}
	} else {
		delay = r.backoff.Next(policy, end.loss, rand.Float64())
		a.meters.Load().backoff.Update(delay.Seconds())
	}
	delay = max(delay, a.side.sessionFailed(end, r).Sub(now))
	due := restartDue{c, r.generation}
	r.timer = time.AfterFunc(delay, func() { a.post(due) })
	c.session.record.Failed(end.failure(now), now.Add(delay))

	event, failures := a.noisy.Warn(), r.backoff.Failures()
	switch {
	case failures == policy.AlertAfter:
		a.meters.Load().exhausted.Inc()
		event = a.log.Error()
	case end.why == credentialsRefused:
		event = a.noisy.Error()
	case failures == 0:
		event = a.noisy.Info()
	}
	end.log(event).Str("session", c.session.record.Name()).Int("failures", failures).
		Stringer("retry_in", delay.Round(time.Millisecond)).Msg("session is down")
}

func (a *account) restartIfDue(ctx actor.Context, due restartDue) {
	if due.generation == due.child.retry.generation {
		a.restart(ctx, due.child)
	}
}

func (a *account) restart(ctx actor.Context, c *child) {
	c.retry.wake()
	c.session.record.Restarted()
	ctx.(actor.Supervisor).RestartChildren(c.pid)
}

func (a *account) restartOnRequest(ctx actor.Context, s *handle) {
	for _, c := range a.children {
		if c.session == s {
			a.renew(ctx, c, restarted)
		}
	}
}

// renew has a session log out and, if we dial it, come back with no backoff.
func (a *account) renew(ctx actor.Context, c *child, why reason) {
	switch {
	case c.retry == nil || c.removing:
		a.remove(ctx, c, why)
	case c.suspended():
		c.retry.backoff = backoff.Backoff{}
		a.restart(ctx, c)
	default:
		c.retry.renewing = true
		c.session.post(dismiss{why})
	}
}

// remove has a session log out for good.
func (a *account) remove(ctx actor.Context, c *child, why reason) {
	if c.removing {
		return
	}
	c.removing = true
	if c.suspended() {
		c.retry.wake()
		ctx.Stop(c.pid)
	} else {
		c.session.post(dismiss{why})
	}
}

// forget drops a session that has stopped, and so has closed its socket.
func (a *account) forget(pid *actor.PID) {
	c := a.children[pid.Id]
	if c == nil {
		return
	}
	delete(a.children, pid.Id)
	c.session.record.Remove()
	if c.suspended() {
		c.retry.wake()
	}
	if s := c.session.slot; s != nil {
		a.gateway.slots.release(a.key.slots(), s)
	} else {
		a.called.Add(-1)
	}
}
