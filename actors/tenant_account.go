package actors

import (
	"sync/atomic"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/shortwire-sms/shortwire/actors/pacer"
	"github.com/shortwire-sms/shortwire/actors/status"
	"github.com/shortwire-sms/shortwire/internal/edge"
)

// tenantAccount is an account's behaviour towards a tenant. What is sent to a tenant
// has no rate and no breaker, only a window.
type tenantAccount struct {
	account *account
	// inquiries counts the tenant's unanswered questions.
	inquiries atomic.Int32
	// unstored counts the tenant's messages that wait for a commit.
	unstored edge.Portion
	// flowControlled is set once the tenant has asked us to slow down.
	flowControlled atomic.Bool
}

func (a *tenantAccount) newSession(s *session) sessionSide {
	return &tenantSession{session: s, tenant: a}
}

// configure wakes the sessions only for new timeouts or a new window, as they may be very many.
func (*tenantAccount) configure(before, after *settings) bool { return before.session != after.session }

func (a *tenantAccount) outdate(ctx actor.Context, c *child, _, _ *settings) {
	a.account.renew(ctx, c, reconfigured)
}

func (*tenantAccount) slotsHeld(*settings, map[int]bool)       {}
func (*tenantAccount) sessionFailed(*ending, *retry) time.Time { return time.Time{} }
func (*tenantAccount) stopped()                                {}
func (*tenantAccount) inspect(*status.Node)                    {}

func (a *tenantAccount) windowSize(current *settings, widened int) int {
	switch size := current.session.Window; {
	case !current.session.AdaptiveWindow:
		return size
	case a.flowControlled.Load():
		return current.firstWindow
	default:
		return min(current.firstWindow+widened, size)
	}
}

func (*tenantAccount) allow(_ time.Time, size int) (int, time.Time) { return size, time.Time{} }

func (*tenantAccount) take(_ time.Time, want int, _ *pacer.Waiter) (int, time.Time) {
	return want, time.Time{}
}

func (*tenantAccount) leave(*pacer.Waiter) {}

func (*tenantAccount) credit(_ time.Time, _, most int) int { return most }

func (a *tenantAccount) state() string {
	up := a.account.up.Load()
	return health(up+a.account.called.Load() > 0, up < a.account.held.Load())
}
