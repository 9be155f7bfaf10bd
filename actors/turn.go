package actors

import (
	"sync"
	"time"

	"github.com/shortwire-sms/shortwire/actors/trace"
	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/policy/admission"
	"github.com/shortwire-sms/shortwire/protocol"
)

// turn is the working space for one message. It is pooled, so that a session at
// rest holds none.
type turn struct {
	now      time.Time
	settings *settings
	// ending is set when the connection has ended in this turn.
	ending *ending
	// batch and submits are for the committer, and output for the socket.
	batch, submits *batch
	output         []byte
	// results counts the submits that ended, and errors the system errors among them.
	results, errors int

	in, out protocol.PDU
	// arena holds the bytes that out refers to.
	arena      []byte
	parts      []part
	deliveries []*committer.Delivery
	request    admission.Request
	decisions  []admission.Decision
}

var turns = sync.Pool{New: func() any { return new(turn) }}

func beginTurn(now time.Time, current *settings) *turn {
	t := turns.Get().(*turn)
	t.now, t.settings = now, current
	return t
}

func (t *turn) recycle() {
	t.settings, t.ending, t.batch, t.submits, t.output, t.results, t.errors = nil, nil, nil, nil, t.output[:0], 0, 0
	turns.Put(t)
}

// newRequest returns the turn's outgoing PDU, as an empty request of a kind.
func (t *turn) newRequest(kind protocol.Kind) *protocol.PDU {
	t.out.Reset()
	t.out.Kind, t.arena = kind, t.arena[:0]
	return &t.out
}

// newResponse returns the turn's outgoing PDU, as the response to a request.
func (t *turn) newResponse(to protocol.Request, code uint32) *protocol.PDU {
	t.out.Answer(to, code)
	t.arena = t.arena[:0]
	return &t.out
}

// bytes converts text for the outgoing PDU without allocating.
func (t *turn) bytes(s string) []byte {
	start := len(t.arena)
	t.arena = append(t.arena, s...)
	return t.arena[start:len(t.arena):len(t.arena)]
}

// encode adds a PDU to the turn's output.
func (s *session) encode(p *protocol.PDU) (err error) {
	t := s.turn
	start := len(t.output)
	if t.output, err = s.conn.codec.Append(t.output, p, t.now); len(t.output) > start {
		s.trace(t.output[start:], p, true)
	}
	return err
}

// request numbers a request and encodes it.
func (s *session) request(p *protocol.PDU) error {
	c := s.conn
	for c.codec.Stamp(p, s.turn.now); c.window.Holds(p.Seq); {
		c.codec.Stamp(p, s.turn.now)
	}
	return s.encode(p)
}

// respond encodes a response. If that fails the peer gets a refusal, not silence.
func (s *session) respond(p *protocol.PDU) {
	if err := s.encode(p); err != nil {
		s.account.noisy.Error().Err(err).Stringer("kind", p.Kind).Msg("cannot encode a response")
		_ = s.encode(s.refusal(p.Request(), protocol.Unavailable)) // It has no fields that could fail.
	}
}

func (s *session) acknowledge(request protocol.Request) { s.respond(s.turn.newResponse(request, 0)) }

func (s *session) refuse(request protocol.Request, why protocol.Refusal) {
	s.respond(s.refusal(request, why))
}

func (s *session) refusal(request protocol.Request, why protocol.Refusal) *protocol.PDU {
	return s.turn.newResponse(request, s.conn.dialect.Status(request.Kind, why))
}

// maxUnflushed bounds the turns for which output waits.
const maxUnflushed = 2

// flush hands what the turn has gathered to the committer and the socket.
func (s *session) flush() {
	s.postBatch()
	c, t := s.conn, s.turn
	if c == nil {
		return
	}
	if len(t.output) > 0 {
		c.writer.Queue(t.output)
		t.output = t.output[:0]
	}
	// A turn that is about to follow may add to the same write.
	if c.unflushed++; c.unflushed > maxUnflushed || !s.box.HasMore() {
		c.unflushed = 0
		c.writer.Flush()
	}
	s.showUsed(c.window.Len())
}

func (s *session) showUsed(used int) {
	if before := int(s.used.Load()); used != before {
		s.used.Store(int32(used))
		s.account.meters.Load().pending.Add(int64(used - before))
	}
}

func (s *session) trace(frame []byte, p *protocol.PDU, sent bool) {
	if ring := s.account.trace.Load(); ring.On(s.turn.now) {
		line := trace.Describe(s.conn.dialect, frame, p)
		line.At, line.Session, line.Sent = s.turn.now, s.record.Name(), sent
		ring.Add(line)
	}
}
