package actors

import (
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"time"

	"github.com/shortwire-sms/shortwire/actors/keepalive"
	"github.com/shortwire-sms/shortwire/actors/socket"
	"github.com/shortwire-sms/shortwire/actors/window"
	"github.com/shortwire-sms/shortwire/internal/transport"
	"github.com/shortwire-sms/shortwire/protocol"
)

// connection is one socket of a session. Messages name theirs, so that those of
// an earlier one are known for what they are.
type connection struct {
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
	// unflushed counts the turns since the writer was flushed.
	unflushed uint8
	// missed is this connection's share of meters.missing.
	missed int
	// owed counts the peer's requests that wait for the store.
	owed    int
	queries *queryRun
	// replaceBy is set while the connection waits for a good moment to be replaced.
	replaceBy time.Time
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
	current := s.turn.settings
	c := &connection{socket: conn, dialect: current.wire.dialect, codec: codec, traits: codec.Traits(), mode: mode}
	c.reading = frames{conn: c, reader: reader}
	// A peer that takes nothing for as long as a dead link is given counts as one.
	patience := current.session.Keepalive.Timeout * time.Duration(current.session.Keepalive.Misses)
	c.writer = socket.NewWriter(conn, patience, func(err error) { s.post(broken{c, err}) })
	s.conn = c
	s.peer.Store(&peer{conn.RemoteAddr(), mode})
	go s.read(&c.reading)
}

// read has a goroutine for each read, so that one which waits has the smallest stack.
func (s *session) read(next *frames) {
	next.reader.Discard(len(next.data))
	next.data = nil
	var err error
	if next.data, err = next.reader.Peek(); err != nil {
		s.post(broken{next.conn, err})
	} else {
		s.box.PostLast(next)
	}
}

// welcome answers the login of a peer that called us.
func (s *session) welcome() {
	a, t := s.arrival, s.turn
	s.arrival = nil
	s.attach(a.conn, a.reader, a.codec, a.mode)
	s.conn.release = a.release
	response := t.newResponse(a.login, 0)
	response.Login = protocol.Credentials{
		Name: t.bytes(a.peer.login), Password: t.bytes(string(a.peer.password)), Mode: a.mode,
	}
	s.respond(response)
	s.loggedIn()
}

func (s *session) loggedIn() {
	c, now := s.conn, s.turn.now
	c.boundAt, c.traits, c.keepalive = now, c.codec.Traits(), keepalive.New(now, rand.Float64())
	if s.lease == nil && s.originates() {
		s.openLease()
	}
	s.setPhase(bound)
	s.record.Recovered()
	s.account.meters.Load().logins.Inc()
	s.account.noisy.Info().Str("session", s.record.Name()).Stringer("peer", c.socket.RemoteAddr()).
		Stringer("mode", c.mode).Msg("session is bound")
}

// originates reports whether we send submits, or receipts and replies, on this connection.
func (s *session) originates() bool {
	switch {
	case s.conn.traits.DialBack:
		return s.slot != nil
	case s.account.key.isCarrier():
		return s.conn.mode.Sends()
	default:
		return s.conn.mode.Receives()
	}
}

// hangUp drops the connection, after posting what was learned from it.
func (s *session) hangUp() {
	s.postBatch()
	s.leaving = nil
	c := s.conn
	if c == nil {
		return
	}
	s.showMissed(0)
	s.showUsed(0)
	s.conn, s.turn.output = nil, s.turn.output[:0]
	s.peer.Store(nil)
	transport.Abort(c.socket)
	c.releaseCount()
}

// broken handles the end of reading or writing.
func (s *session) broken(m broken) {
	c := s.conn
	if m.conn != c {
		return
	}
	why := reasonFor(m.err, 0)
	if c.loggedIn() && c.window.Len() == 0 {
		why = reasonFor(m.err, s.turn.now.Sub(c.keepalive.LastHeard()))
	}
	// After these the peer may still be reading, and is owed its answers.
	readable := why == protocolError || errors.Is(m.err, io.EOF)
	switch {
	case s.leaving != nil && readable && s.slot == nil && s.phase() != loggingOut:
		s.leaving.windowUntil, s.leaving.farewell = time.Time{}, sayNothing
	case s.leaving != nil:
		s.finish()
	case s.phase() == bound && readable && s.slot == nil:
		s.leave(departure{why: why, err: m.err, farewell: sayNothing})
	case s.mayRest() && why != protocolError && why != peerNotReading:
		s.rest()
	default:
		s.end(why, m.err)
	}
}
