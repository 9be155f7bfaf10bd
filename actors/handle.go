package actors

import (
	"net"
	"sync/atomic"

	"github.com/shortwire-sms/shortwire/actors/status"
	"github.com/shortwire-sms/shortwire/protocol"
)

// phase is a session's state.
type phase uint32

const (
	absent phase = iota
	connecting
	loggingIn
	bound
	// idle has no socket, and dials when there is something to send.
	idle
	// draining waits for what is in flight, loggingOut for the peer's last
	// answers, and closing for our last bytes to leave.
	draining
	loggingOut
	closing
	// down waits for the supervisor.
	down

	phaseCount
)

func (p phase) String() string {
	return [...]string{
		"starting", "connecting", "logging_in", "bound", "idle", "draining", "logging_out", "closing", "backoff",
	}[p]
}

// handle is the part of a session that outlasts its restarts: its mailbox, its
// place in the tree, and what is read from outside the actor.
type handle struct {
	node
	account *account
	// slot and history are set when we dial. Otherwise arrival holds the peer's
	// connection until the session starts.
	slot    *slot
	history *dialHistory
	arrival *arrival

	shownPhase atomic.Uint32
	// used counts the requests in the window, and widened is how far an adaptive window has grown.
	used, widened atomic.Int32
	peer          atomic.Pointer[peer]
	// login is how the peer logged in, if it called.
	login atomic.Pointer[peerLogin]
}

// peer is the other end, as the tree shows it.
type peer struct {
	address net.Addr
	mode    protocol.Mode
}

func newHandle(a *account, name string) *handle {
	h := &handle{account: a}
	kind := "session"
	if a.settings.Load().supply != nil {
		kind = "worker"
	}
	h.record = a.record.Add(name, kind, h)
	return h
}

// dials reports whether we open the session's connections, rather than the peer.
func (h *handle) dials() bool { return h.slot != nil }

// fenced reports whether the session has lost the right to its connection.
func (h *handle) fenced() bool { return h.dials() && h.slot.revoked() }

func (h *handle) phase() phase { return phase(h.shownPhase.Load()) }

func (h *handle) meters() *meters { return h.account.meters.Load() }

// windowSize returns how many requests may be unanswered.
func (h *handle) windowSize(current *settings) int {
	return h.account.side.windowSize(current, int(h.widened.Load()))
}

func (h *handle) showPhase(next phase) {
	before := phase(h.shownPhase.Swap(uint32(next)))
	h.meters().phases[before].Add(-1)
	h.meters().phases[next].Add(1)
}

func (h *handle) showUsed(used int) {
	if before := int(h.used.Load()); used != before {
		h.used.Store(int32(used))
		h.meters().pending.Add(int64(used - before))
	}
}

// State implements status.Subject.
func (h *handle) State() string { return h.phase().String() }

// Inspect implements status.Subject.
func (h *handle) Inspect(shown *status.Node) {
	h.node.Inspect(shown)
	shown.Window = &status.Window{Used: int(h.used.Load()), Size: h.windowSize(h.account.settings.Load())}
	if p := h.peer.Load(); p != nil {
		shown.Peer, shown.Mode = p.address.String(), p.mode.String()
	}
}
