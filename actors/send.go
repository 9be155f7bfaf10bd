package actors

import (
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/engine/lifecycle"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
)

// longestValidity is the most that a GSM network can be asked to keep a message.
const longestValidity = 63 * 7 * 24 * time.Hour

// awaited is a request in the window: a part, or else a question.
type awaited struct {
	part
	// sentAs spares an answer the fetching of its delivery, which has left the cache.
	sentAs   protocol.Kind
	question *committer.Question
}

// sendDeliveries sends what the window and the rate allow, and sets the mailbox's
// gate so that more deliveries wake the session only if it could act on them.
func (s *session) sendDeliveries() {
	l := s.lease
	if l == nil {
		return
	}
	allowed, wake := s.allowance(), true
	switch waiting := l.lanes.Waiting(); {
	case l.paused:
		s.leaveLine(l)
		s.adjustCredit() // Or what is handed back would be lent again.
		s.takeParts(waiting, s.handBack)
	case s.phase() == bound:
		wake = s.sendParts(allowed, waiting)
	case s.phase() == idle && waiting > 0:
		s.dial()
		wake = false
	default:
		s.leaveLine(l)
		wake = s.phase() == idle
	}
	l.lanes.Gate(wake)
}

// sendParts reports whether there is room for more at once.
func (s *session) sendParts(allowed, waiting int) bool {
	l, t := s.lease, s.turn
	// The second term is the bound on duplicates after a crash.
	room := min(allowed-s.conn.window.Len(), 2*s.windowSize(t.settings)-l.unstored)
	count := min(room, waiting)
	if count <= 0 {
		s.leaveLine(l)
		return room > 0
	}
	if limits := s.account.carrier; limits != nil {
		count, l.resumeAt = limits.pacer.Take(t.now, count, &l.place)
	}
	before := s.conn.window.Len()
	s.takeParts(count, s.sendPart)
	return l.resumeAt.IsZero() && s.conn.window.Len()-before < room
}

func (s *session) takeParts(count int, use func(part)) {
	t := s.turn
	t.parts = s.lease.lanes.Take(t.parts[:0], count)
	for _, p := range t.parts {
		use(p)
	}
	clear(t.parts)
}

func (s *session) handBack(p part) {
	s.settle(p, committer.Outcome{Answer: lifecycle.Answer{Fate: lifecycle.Unsent}})
}

func (s *session) sendPart(p part) {
	t, lent := s.turn, p.lent()
	if until := p.delivery.ValidUntil; until != 0 && message.At(t.now) >= until {
		s.handBack(p)
		return
	}
	request := t.requestFor(p)
	if err := s.request(request); err != nil {
		s.account.meters.Load().unsendable.Inc()
		s.account.noisy.Warn().Err(err).Stringer("id", p.delivery.ID).Msg("a part cannot be encoded")
		s.settle(p, committer.Outcome{Answer: lifecycle.Answer{Fate: lifecycle.Answered, Result: protocol.Reroute, Code: err.Error()}})
		return
	}
	if lent.Written = true; s.conn.traits.SenderIDs && request.Kind == protocol.Submit {
		lent.SentID = string(request.ID)
	}
	s.lease.unstored++
	s.conn.window.Add(request.Seq, awaited{part: p, sentAs: request.Kind}, t.now)
}

func (p part) kind() protocol.Kind {
	switch event := p.delivery.Event; {
	case event == nil:
		return protocol.Submit
	case event.Kind == message.Reply:
		return protocol.Reply
	default:
		return protocol.Receipt
	}
}

func (t *turn) requestFor(p part) *protocol.PDU {
	request, delivery := t.newRequest(p.kind()), p.delivery
	m, from, to := &request.Message, delivery.From, delivery.To
	m.Segment = p.lent().Segment
	if event := delivery.Event; event != nil {
		from, to = event.From, event.To
	} else {
		m.FromNumbering, m.Receipt, m.Priority = delivery.FromNumbering, delivery.Receipt, delivery.Priority
		m.Service = t.bytes(delivery.Service)
		if delivery.TellValidity {
			m.ValidUntil = sooner(delivery.ValidUntil.Time(), t.now.Add(longestValidity))
		}
	}
	m.From, m.To = t.bytes(from), append(m.To, t.bytes(to))
	if request.Kind == protocol.Receipt {
		request.ID, request.Report = t.bytes(delivery.Event.TenantID), t.reportOf(delivery.Event)
	}
	return request
}

func (t *turn) reportOf(event *message.Event) protocol.Report {
	report := protocol.Report{
		State: event.Report.State, Word: t.bytes(event.Report.Word), Error: t.bytes(event.ErrorCode()),
		Submitted: event.Submitted.Time(), Done: event.DoneAt().Time(),
	}
	switch {
	case event.Kind == message.CarrierAccepted:
		report.State, report.Word = protocol.Accepted, nil
	case event.Kind == message.Final && !report.State.Final():
		// The gateway ended it, not a receipt.
		report.State, report.Word = (&message.Message{Status: event.Status, Done: event.Created}).State(), nil
	}
	return report
}
