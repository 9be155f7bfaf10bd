package actors

import (
	"sync"
	"time"

	"github.com/shortwire-sms/shortwire/internal/policy/admission"
	"github.com/shortwire-sms/shortwire/protocol"
)

// step is the working space for one message of a session. It is pooled, so that a session at
// rest holds none.
type step struct {
	session  *session
	now      time.Time
	settings *settings
	// ending is set when the connection has ended in this step.
	ending *ending
	// general and submits are for the committer, and output for the socket.
	general, submits *batch
	output           []byte

	in, out protocol.PDU
	// ephemeral says that out, if it is a submit, has a text that a trace must not show.
	ephemeral bool
	// arena holds the bytes that out refers to.
	arena     []byte
	parts     []part
	request   admission.Request
	decisions []admission.Decision
}

var steps = sync.Pool{New: func() any { return new(step) }}

func beginStep(s *session) *step {
	t := steps.Get().(*step)
	t.session, t.now, t.settings = s, s.box.Now(), s.account.settings.Load()
	return t
}

func (t *step) recycle() {
	t.session, t.settings, t.ending, t.general, t.submits, t.output = nil, nil, nil, nil, nil, t.output[:0]
	steps.Put(t)
}

func (t *step) due(deadline time.Time) bool { return !deadline.IsZero() && !t.now.Before(deadline) }

// newRequest returns the step's outgoing PDU, as an empty request of a kind.
func (t *step) newRequest(kind protocol.Kind) *protocol.PDU {
	t.out.Reset()
	t.out.Kind, t.arena = kind, t.arena[:0]
	return &t.out
}

// newResponse returns the step's outgoing PDU, as the response to a request.
func (t *step) newResponse(to protocol.Request, code uint32) *protocol.PDU {
	t.out.Answer(to, code)
	t.arena = t.arena[:0]
	return &t.out
}

// bytes converts text for the outgoing PDU without allocating.
func (t *step) bytes(s string) []byte {
	start := len(t.arena)
	t.arena = append(t.arena, s...)
	return t.arena[start:len(t.arena):len(t.arena)]
}
