package actors

import (
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/shortwire-sms/shortwire/actors/status"
	"github.com/shortwire-sms/shortwire/actors/window"
	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/protocol"
)

// accountSide is what differs between the account of a carrier and that of a tenant.
// The account's actor calls it, except where a method says otherwise.
type accountSide interface {
	sendLimits
	// newSession returns the behaviour of a fresh session. That session's actor calls it.
	newSession(*session) sessionSide
	// configure follows new settings, and reports whether idle sessions must look at them.
	configure(before, after *settings) (wake bool)
	// outdate has a session that we dial log in again with new settings.
	outdate(ctx actor.Context, c *child, before, after *settings)
	// slotsHeld follows the slots that this node holds.
	slotsHeld(current *settings, held map[int]bool)
	// sessionFailed notes the end of a session that will be restarted, and returns the
	// earliest time for that.
	sessionFailed(end *ending, r *retry) time.Time
	stopped()

	// These may be called on any goroutine.
	windowSize(current *settings, widened int) int
	state() string
	inspect(*status.Node)
}

// sessionSide is the behaviour that a session has towards a carrier or towards a tenant.
// The session itself keeps the connection, the window, the keepalive and the logout.
type sessionSide interface {
	// dialsOnDemand reports whether the session waits for something to send before it dials.
	dialsOnDemand() bool
	// sendsIn reports whether we send deliveries on a connection that is bound in a mode.
	sendsIn(protocol.Mode) bool
	// openLink tells the committer where to send this session's deliveries.
	openLink(to committer.Sender, credit int) *committer.Link

	// serves reports whether the peer may make a kind of request, besides those of every link.
	serves(protocol.Kind) bool
	// serve answers such a request, now or once the store has committed.
	serve(*protocol.PDU)
	// answered takes the peer's response to a request of ours, and timedOut notes
	// that a part got none.
	answered(window.Entry[awaited], *protocol.PDU)
	timedOut()
	// receive takes an actor's message that the session does not know.
	receive(message any)

	// beforeSending and afterSending surround the sending that follows each message.
	beforeSending()
	afterSending()
	// holdsBack reports whether no delivery is to be sent for now.
	holdsBack() bool
	// deadline returns when the behaviour next needs to run, or zero.
	deadline() time.Time
	// drainTimeout is how long a logout of ours waits for the peer's answers.
	drainTimeout() time.Duration
	// reconnected follows a login that ends an outage, and disconnected the end of any connection.
	reconnected()
	disconnected()
}
