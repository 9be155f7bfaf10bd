package actors

import (
	"time"

	"github.com/shortwire-sms/shortwire/protocol"
)

// promptAnswer is the longest that a tenant may take over a request and still be sent more at once.
const promptAnswer = 250 * time.Millisecond

// windowSize returns how many requests may be unanswered. It may be called from outside the actor.
func (s *session) windowSize(current *settings) int {
	size := current.session.Window
	switch {
	case !current.session.AdaptiveWindow:
		return size
	case s.account.flowControlled.Load():
		return current.firstWindow
	default:
		return min(current.firstWindow+int(s.widened.Load()), size)
	}
}

// adaptWindow follows a tenant's answer to a receipt or a reply.
func (s *session) adaptWindow(result protocol.Result, took time.Duration) {
	current := s.turn.settings
	switch size := s.windowSize(current); {
	case result == protocol.Throttle:
		s.account.flowControlled.Store(true)
	case result == protocol.Retry:
		s.widened.Store(0)
	case took > promptAnswer:
		s.widened.Store(max(s.widened.Load()-1, 0))
	// Only an answer under load shows that the tenant bears this many.
	case size < current.session.Window && s.lease.unstored+s.lease.lanes.Waiting() >= size:
		s.widened.Add(1)
	}
}
