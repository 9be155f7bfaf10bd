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
func (a *account) outdate(ctx actor.Context, w *ward, before, after *settings) {
	// Loans are cut to the new settings, which the old codec may be unable to write.
	sameText := before.wire.dialect == after.wire.dialect && before.wire.options.Text() == after.wire.options.Text()
	if a.carrier == nil || !sameText || w.session.phase() != bound {
		w.outdated = false
		a.renew(ctx, w, reconfigured)
		return
	}
	w.outdated = !w.retry.renewing
}

// inService reports whether a session that we dial is logged in, and has not been told to leave.
func (w *ward) inService() bool {
	return w.retry != nil && !w.removing && !w.retry.renewing && !w.suspended() && w.session.phase() == bound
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
	for _, w := range a.wards {
		if !w.outdated || w.removing {
			continue
		}
		w.outdated = false
		if w.inService() && !a.hasOtherSender(w) {
			w.retry.renewing = true
			w.session.post(replaceWhenClear{})
		} else {
			a.renew(ctx, w, reconfigured)
		}
		a.rollout = rollout{w.session, time.AfterFunc(stallAfter, func() { a.post(turnOver{w.session}) })}
		return
	}
}

func (a *account) hasOtherSender(than *ward) bool {
	for _, w := range a.wards {
		if p := w.session.peer.Load(); w != than && w.inService() && p != nil && p.mode.Sends() {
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
