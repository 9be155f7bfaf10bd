package actors

import (
	"fmt"
	"net"
	"sync/atomic"
	"time"

	"github.com/shortwire-sms/shortwire/actors/keepalive"
	"github.com/shortwire-sms/shortwire/actors/socket"
	"github.com/shortwire-sms/shortwire/actors/trace"
	"github.com/shortwire-sms/shortwire/actors/window"
	"github.com/shortwire-sms/shortwire/internal/edge"
	"github.com/shortwire-sms/shortwire/protocol"
)

// connection is one socket of a session. Messages name theirs, so that those of
// an earlier one are known for what they are.
type connection struct {
	session *session
	socket  net.Conn
	writer  *socket.Writer
	dialect protocol.Dialect
	codec   protocol.Codec
	traits  protocol.Traits
	mode    protocol.Mode
	// reading belongs to the reading goroutine, and to the session from when that posts it.
	reading frames
	// release gives back the tenant's count of connections.
	release func()

	boundAt   time.Time
	window    window.Window[awaited]
	keepalive keepalive.Keepalive
	// control is the number of our latest login, logout or probe, and probed the time of a probe.
	control uint32
	probed  time.Time
	// proved is set once a probe has been answered.
	proved bool
	// unflushed counts the steps since the writer was flushed.
	unflushed uint8
	// emptyRequests counts the requests since the last read that were answered and carried no message.
	emptyRequests atomic.Int32
	// missed is this connection's share of meters.missing.
	missed int
	// owed counts the peer's requests that wait for the store.
	owed int
}

func (c *connection) loggedIn() bool { return !c.boundAt.IsZero() }

func (c *connection) releaseCount() {
	if c.release != nil {
		c.release()
		c.release = nil
	}
}

type (
	// frames are the whole PDUs of one read. The next read begins when they are handled.
	frames struct {
		conn   *connection
		reader *socket.Reader
		data   []byte
	}
	// broken says that reading or writing has ended.
	broken struct {
		conn *connection
		err  error
	}
)

// attach makes a socket the session's connection, and starts reading it.
func (s *session) attach(conn net.Conn, reader *socket.Reader, codec protocol.Codec, mode protocol.Mode) {
	current := s.step.settings
	c := &connection{session: s, socket: conn, dialect: current.wire.dialect, codec: codec, traits: codec.Traits(), mode: mode}
	c.reading = frames{conn: c, reader: reader}
	// A peer that takes nothing for as long as a dead link is given counts as one.
	patience := current.session.Keepalive.Timeout * time.Duration(current.session.Keepalive.Misses)
	c.writer = socket.NewWriter(conn, patience, func(err error) { s.post(broken{c, err}) })
	s.conn = c
	s.peer.Store(&peer{conn.RemoteAddr(), mode})
	go c.read()
}

// A peer that sends more than maxEmptyRequests probes or bad requests at once is not read for
// emptyRequestPause after each. Otherwise it could keep a core busy.
const (
	maxEmptyRequests  = 64
	emptyRequestPause = 250 * time.Microsecond
)

// read has a goroutine for each read, so that one which waits has the smallest stack.
// The session runs on that goroutine if it was at rest.
func (c *connection) read() {
	if n := c.emptyRequests.Swap(0); n > maxEmptyRequests {
		time.AfterFunc(time.Duration(n)*emptyRequestPause, c.read)
		return
	}
	next := &c.reading
	next.reader.Discard(len(next.data))
	next.data = nil
	var err error
	if next.data, err = next.reader.Peek(); err != nil {
		c.session.post(broken{c, err})
	} else {
		edge.ConnOf(c.socket).Used()
		c.session.box.PostLast(next)
	}
}

// encode adds a PDU to the step's output.
func (c *connection) encode(p *protocol.PDU) (err error) {
	t := c.session.step
	start := len(t.output)
	if t.output, err = c.codec.Append(t.output, p, t.now); len(t.output) > start {
		c.trace(t.output[start:], p, true)
	}
	return err
}

// request numbers a request and encodes it.
func (c *connection) request(p *protocol.PDU) error {
	now := c.session.step.now
	for c.codec.Stamp(p, now); c.window.Holds(p.Seq); {
		c.codec.Stamp(p, now)
	}
	return c.encode(p)
}

// sendControl sends a login, a logout or a probe, which take no place in the window.
func (c *connection) sendControl(p *protocol.PDU) {
	if err := c.request(p); err != nil {
		c.session.end(protocolError, fmt.Errorf("cannot encode a %s: %w", p.Kind, err))
		return
	}
	c.control = p.Seq
}

// respond encodes a response. If that fails the peer gets a refusal, not silence.
func (c *connection) respond(p *protocol.PDU) {
	if err := c.encode(p); err != nil {
		c.session.account.noisy.Error().Err(err).Stringer("kind", p.Kind).Msg("cannot encode a response")
		_ = c.encode(c.refusal(p.Request(), protocol.Unavailable)) // A refusal has no fields that could fail.
	}
}

func (c *connection) acknowledge(request protocol.Request) {
	c.emptyRequests.Add(1)
	c.respond(c.session.step.newResponse(request, 0))
}

func (c *connection) refuse(request protocol.Request, why protocol.Refusal) {
	if kind := request.Kind; kind != protocol.Submit && kind != protocol.Reply && kind != protocol.Receipt {
		c.emptyRequests.Add(1)
	}
	c.respond(c.refusal(request, why))
}

func (c *connection) refusal(request protocol.Request, why protocol.Refusal) *protocol.PDU {
	return c.session.step.newResponse(request, c.dialect.Status(request.Kind, why))
}

// maxUnflushed bounds the steps for which output waits.
const maxUnflushed = 2

// flush hands the step's output to the socket.
func (c *connection) flush() {
	s, t := c.session, c.session.step
	if len(t.output) > 0 {
		c.writer.Queue(t.output)
		t.output = t.output[:0]
	}
	// A step that is about to follow may add to the same write.
	if c.unflushed++; c.unflushed > maxUnflushed || !s.box.HasMore() {
		c.unflushed = 0
		c.writer.Flush()
	}
	s.showUsed(c.window.Len())
}

func (c *connection) trace(frame []byte, p *protocol.PDU, sent bool) {
	s := c.session
	s.account.addTrace(s.step.now, s.record, func() trace.Line {
		line := trace.Describe(c.dialect, frame, p)
		if line.Sent = sent; !s.mayShowText(p, sent) {
			line.HideText()
		}
		return line
	})
}

// mayShowText is false of a PDU whose message is, or may be, of a class that keeps no text.
func (s *session) mayShowText(p *protocol.PDU, sent bool) bool {
	switch {
	case p.Response || p.Kind != protocol.Submit:
		return p.Kind != protocol.Replace
	case sent:
		return !s.step.ephemeral
	}
	tenant, ok := s.side.(*tenantSession)
	return ok && tenant.readSubmit(p) == nil && s.account.gateway.env.Admission.KeepsText(s.step.settings.tenant, &s.step.request, s.step.now)
}
