package actors

import (
	"time"

	"github.com/shortwire-sms/shortwire/actors/window"
	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/engine/lifecycle"
	"github.com/shortwire-sms/shortwire/protocol"
)

const (
	// maxOwedToTenant bounds the requests of one connection that wait for the store. The
	// session reads on past it, so that responses and keepalives still flow.
	maxOwedToTenant = 4096
	// promptAnswer is the longest that a tenant may take over a request and still be sent more at once.
	promptAnswer = 250 * time.Millisecond
)

// tenantSession is a session's behaviour towards a tenant: it takes submits and
// inquiries, and sends receipts and replies through a window that adapts.
type tenantSession struct {
	session *session
	tenant  *tenantAccount
}

func (*tenantSession) dialsOnDemand() bool { return true }

func (*tenantSession) sendsIn(mode protocol.Mode) bool { return mode.Receives() }

func (n *tenantSession) openLink(to committer.Sender, credit int) *committer.Link {
	a, wire := n.session.account, n.session.step.settings.wire
	return a.gateway.env.Committer.OpenTenant(a.key.id, wire.dialect.Family(), wire.options.Text(), to, credit)
}

func (n *tenantSession) drainTimeout() time.Duration {
	return n.session.step.settings.session.LogoutTimeout
}

// A tenant's session has no breaker, rollout or queries to attend to.

func (*tenantSession) beforeSending()      {}
func (*tenantSession) afterSending()       {}
func (*tenantSession) holdsBack() bool     { return false }
func (*tenantSession) deadline() time.Time { return time.Time{} }
func (*tenantSession) reconnected()        {}
func (*tenantSession) disconnected()       {}

func (n *tenantSession) receive(m any) {
	if q, ok := m.(*inquiry); ok && q.conn == n.session.conn {
		q.answer()
	}
}

func (*tenantSession) serves(kind protocol.Kind) bool {
	return kind == protocol.Submit || inquiries[kind] != nil
}

func (n *tenantSession) serve(p *protocol.PDU) {
	if p.Kind == protocol.Submit {
		n.takeSubmit(p)
	} else {
		n.inquire(p)
	}
}

// refusal says why the session takes no work from its tenant now, or returns 0.
func (n *tenantSession) refusal() protocol.Refusal {
	switch s := n.session; {
	case !s.conn.mode.Sends():
		return protocol.WrongState
	case s.phase() != bound:
		return protocol.Unavailable
	case s.conn.owed >= maxOwedToTenant:
		return protocol.QueueFull
	case n.overShare():
		return protocol.RateExceeded
	default:
		return 0
	}
}

func (n *tenantSession) answered(entry window.Entry[awaited], p *protocol.PDU) {
	s, kind := n.session, entry.Request.sentAs
	outcome := committer.Outcome{Answer: lifecycle.Answer{Result: s.step.settings.wire.dialect.Classify(kind, p.Status)}}
	if outcome.Result != protocol.Success {
		outcome.Status = p.Status
		outcome.Code = "tenant_refused: the tenant answered " + s.conn.dialect.StatusName(kind, p.Status)
	}
	if s.sender.answered(&entry, outcome); !entry.Late {
		n.adaptWindow(outcome.Result, s.step.now.Sub(entry.Sent))
	}
}

func (n *tenantSession) timedOut() { n.session.widened.Store(0) }

// adaptWindow follows a tenant's answer to a receipt or a reply.
func (n *tenantSession) adaptWindow(result protocol.Result, took time.Duration) {
	s, current := n.session, n.session.step.settings
	switch size := s.windowSize(current); {
	case result == protocol.Throttle:
		n.tenant.flowControlled.Store(true)
	case result == protocol.Retry:
		s.widened.Store(0)
	case took > promptAnswer:
		s.widened.Store(max(s.widened.Load()-1, 0))
	// Only an answer under load shows that the tenant bears this many.
	case size < current.session.Window && s.sender.unstored+s.sender.lanes.Waiting() >= size:
		s.widened.Add(1)
	}
}
