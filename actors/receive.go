package actors

import (
	"bytes"
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// handler serves one kind of request. It answers through the session, now or
// once the store has committed, and never touches the socket.
type handler func(*session, *protocol.PDU)

type handlerTable [protocol.Nack + 1]handler

// handlers holds the requests that a logged-in peer may make, by our role.
var handlers = [...]handlerTable{
	protocol.Client: withCommon(handlerTable{
		protocol.Receipt: (*session).takeReceipt,
		protocol.Reply:   (*session).takeReply,
	}),
	protocol.Server: withCommon(handlerTable{
		protocol.Submit: (*session).takeSubmit,
		protocol.Query:  inquire(queryMessage),
		protocol.Cancel: inquire(cancelMessage),
		protocol.Totals: inquire(countDay),
	}),
}

func withCommon(table handlerTable) handlerTable {
	acknowledge := func(s *session, p *protocol.PDU) { s.acknowledge(p.Request()) }
	table[protocol.Probe], table[protocol.Notice] = acknowledge, acknowledge
	table[protocol.Logout] = (*session).peerLogsOut
	table[protocol.Login] = func(s *session, p *protocol.PDU) { s.refuse(p.Request(), protocol.AlreadyLoggedIn) }
	return table
}

// receive handles the PDUs of one read.
func (s *session) receive(m *frames) {
	c, t, count := m.conn, s.turn, 0
	for rest := m.data; s.conn == c && len(rest) > 0 && s.phase() != closing; count++ {
		length, _ := c.dialect.FrameLength(rest) // The reader has measured it.
		malformed := c.codec.Decode(rest[:length], &t.in, t.now)
		s.trace(rest[:length], &t.in, false)
		if t.in.Response {
			s.takeResponse(&t.in, malformed)
		} else {
			s.takeRequest(&t.in, malformed)
		}
		rest = rest[length:]
	}
	if s.conn == c {
		c.keepalive.Heard(t.now, count)
		s.showMissed(0)
		go s.read(m)
	}
}

func (s *session) takeRequest(p *protocol.PDU, malformed error) {
	switch handle := handlers[s.account.key.channel.role][p.Kind]; {
	case handle == nil:
		s.refuse(p.Request(), protocol.BadCommand)
	case malformed != nil:
		s.account.noisy.Warn().Str("session", s.record.Name()).Stringer("kind", p.Kind).Err(malformed).
			Msg("a malformed request was refused")
		s.refuse(p.Request(), protocol.Malformed)
	case !s.conn.loggedIn() && p.Kind != protocol.Probe:
		s.refuse(p.Request(), protocol.Unavailable)
	default:
		handle(s, p)
	}
}

const (
	// These bound the requests of one connection that wait for the store. The
	// session reads on past them, so that responses and keepalives still flow.
	maxOwedToTenant  = 4096
	maxOwedToCarrier = 65536
)

// hasRoom refuses a carrier's request, retryably, when too many wait.
func (s *session) hasRoom(p *protocol.PDU) bool {
	if s.conn.owed < maxOwedToCarrier {
		return true
	}
	s.account.meters.Load().refused.Inc()
	s.refuse(p.Request(), protocol.QueueFull)
	return false
}

func (s *session) takeReceipt(p *protocol.PDU) {
	if s.hasRoom(p) {
		s.addReceipt(string(p.ID), &p.Report, false).owe(answer{request: p.Request()})
	}
}

func (s *session) addReceipt(carrierID string, report *protocol.Report, queried bool) *batch {
	at := s.doneAt(report)
	word := report.State.String()
	if string(report.Word) != word { // Nearly always it is, which saves a copy.
		word = string(report.Word)
	}
	b := s.batch()
	b.work.Receipts = append(b.work.Receipts, message.Receipt{
		Account: s.account.key.id, CarrierID: carrierID, Queried: queried,
		Report: message.Report{State: report.State, Word: word, Error: string(report.Error), At: message.At(at)},
	})
	return b
}

// doneAt returns when a carrier's report says that it ended, which is not after its arrival.
func (s *session) doneAt(report *protocol.Report) time.Time {
	at := report.Done
	if zone := s.turn.settings.carrier.TimeZone.Location; zone != nil && !at.IsZero() && !report.Zoned {
		wall := at.UTC().Add(s.conn.traits.ClockOffset)
		at = time.Date(wall.Year(), wall.Month(), wall.Day(), wall.Hour(), wall.Minute(), wall.Second(), 0, zone)
	}
	return sooner(at, s.turn.now)
}

func (s *session) takeReply(p *protocol.PDU) {
	if !s.hasRoom(p) {
		return
	}
	b := s.batch()
	reply := committer.Reply{
		Account: s.account.key.id, From: string(p.Message.From), Segment: keep(p.Message.Segment),
	}
	if len(p.Message.To) > 0 {
		reply.To = string(p.Message.To[0])
	}
	b.work.Replies = append(b.work.Replies, reply)
	b.owe(answer{request: p.Request()})
}

// keep copies a segment out of the read buffer.
func keep(segment text.Segment) text.Segment {
	segment.Header, segment.Body = bytes.Clone(segment.Header), bytes.Clone(segment.Body)
	return segment
}
