package actors

import "time"

// arm sets the session's one timer. It is left alone when it will fire early,
// which is nearly always, since traffic only pushes deadlines back.
func (s *session) arm() {
	next := s.deadline
	if s.sender != nil {
		next = sooner(next, s.sender.deadline())
	}
	if c := s.conn; c != nil {
		next = sooner(next, c.window.Deadline(s.step.settings.session.ResponseTimeout))
		next = sooner(next, c.quietDeadline())
		next = sooner(next, s.side.deadline())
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

func (s *session) checkDeadlines() {
	t := s.step
	if s.sender != nil && s.sender.recheckDue(t.now) {
		t.batch() // An empty batch shows whether the store works again.
	}
	if s.conn != nil {
		s.conn.expireRequests()
	}
	if s.conn != nil && t.due(s.conn.quietDeadline()) {
		s.conn.quiet()
	}
	if !t.due(s.deadline) {
		return
	}
	switch s.phase() {
	case loggingIn:
		s.end(loginTimeout, errNoLogin)
	case loggingOut:
		s.leaving.close()
	case closing:
		s.leaving.finish()
	default: // logout.proceed looks after draining.
	}
}
