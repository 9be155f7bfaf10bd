package actors

import (
	"cmp"
	"errors"
	"io"
	"time"

	"github.com/rs/zerolog"

	"github.com/shortwire-sms/shortwire/actors/backoff"
	"github.com/shortwire-sms/shortwire/actors/mailbox"
	"github.com/shortwire-sms/shortwire/actors/socket"
	"github.com/shortwire-sms/shortwire/actors/status"
	"github.com/shortwire-sms/shortwire/protocol"
)

// reason is why a session ended, as the tree, the log and the metrics name it.
type reason string

// Faults.
const (
	unreachable        reason = "unreachable"
	networkError       reason = "network_error"
	peerClosed         reason = "peer_closed"
	peerClosedIdle     reason = "peer_closed_idle"
	peerLogout         reason = "peer_logout"
	unresponsive       reason = "unresponsive"
	peerNotReading     reason = "peer_not_reading"
	protocolError      reason = "protocol_error"
	sessionInvalid     reason = "session_invalid"
	loginTimeout       reason = "login_timeout"
	loginRefused       reason = "login_refused"
	alreadyBound       reason = "already_bound"
	credentialsRefused reason = "credentials_refused"
	crashed            reason = "crashed"
)

// Our own choices.
const (
	idleClose    reason = "idle"
	reconfigured reason = "reconfigured"
	restarted    reason = "restarted"
	removed      reason = "removed"
	released     reason = "released"
	fenced       reason = "fenced"
	shutdown     reason = "shutdown"
)

// faults have their series from the start, since an alert on a counter misses
// the step that creates it.
var faults = []reason{
	networkError, peerClosed, peerClosedIdle, peerLogout, unresponsive, peerNotReading, protocolError,
	sessionInvalid, crashed,
}

var loginFaults = []reason{unreachable, loginTimeout, loginRefused, alreadyBound, credentialsRefused}

var (
	errByUs        = errors.New("closed by this gateway")
	errPeerLogout  = errors.New("the peer logged out")
	errNoLogin     = errors.New("the login was not answered in time")
	errNoProbes    = errors.New("keepalives were not answered")
	errNoResponses = errors.New("nothing was received while requests timed out")
)

// ending is what a session tells its supervisor.
type ending struct {
	why  reason
	err  error
	loss backoff.Loss
	// fault is set when the peer refused our login.
	fault protocol.LoginFault
	// wasBound is set when a logged-in connection ended, after lifetime.
	wasBound bool
	lifetime time.Duration
}

// endingOf reads the cause that a supervisor is given.
func endingOf(cause any) *ending {
	if end, ok := cause.(*ending); ok {
		return end
	}
	return &ending{why: crashed, err: cause.(*mailbox.Panic)}
}

func (e *ending) failure(at time.Time) status.Failure {
	return status.Failure{At: at, Reason: string(e.why), Cause: cmp.Or(string(e.fault), string(e.why)), Error: e.err.Error()}
}

func (e *ending) log(event *zerolog.Event) *zerolog.Event {
	if crash, ok := errors.AsType[*mailbox.Panic](e.err); ok {
		event = event.Bytes("stack", crash.Stack)
	}
	return event.Str("reason", string(e.why)).Err(e.err)
}

// quietSpell is the silence after which a peer's close is taken for its idle timeout.
const quietSpell = 5 * time.Second

// reasonFor names an error of a socket.
func reasonFor(err error, silence time.Duration) reason {
	switch {
	case errors.Is(err, socket.ErrFraming):
		return protocolError
	case errors.Is(err, socket.ErrStalled):
		return peerNotReading
	case !errors.Is(err, io.EOF):
		return networkError
	case silence >= quietSpell:
		return peerClosedIdle
	default:
		return peerClosed
	}
}

// reasonForRefusal names a peer's refusal of our login.
func reasonForRefusal(dialect protocol.Dialect, code uint32) reason {
	switch {
	case dialect.Classify(protocol.Login, code) == protocol.AccountFatal:
		return credentialsRefused
	case code == dialect.Status(protocol.Login, protocol.AlreadyLoggedIn):
		return alreadyBound
	default:
		return loginRefused
	}
}
