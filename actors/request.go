package actors

import (
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
)

// longestValidity is the most that a GSM network can be asked to keep a message.
const longestValidity = 63 * 7 * 24 * time.Hour

// requestFor returns the step's outgoing PDU, as the request that carries a part.
func (t *step) requestFor(p part) *protocol.PDU {
	request, delivery := t.newRequest(p.kind()), p.delivery
	m, from, to := &request.Message, delivery.From, delivery.To
	m.Segment, t.ephemeral = p.data().Segment, delivery.Ephemeral
	if event := delivery.Event; event != nil {
		from, to = event.From, event.To
		if m.Extras = event.Extras; m.Extras != nil {
			m.FromNumbering = m.Extras.Numbering(protocol.SenderNumbering)
			m.Service, m.Priority = t.bytes(m.Extras.Get(protocol.ReplyService)), m.Extras.Octet(protocol.ReplyPriority)
		}
	} else {
		m.FromNumbering, m.Receipt, m.Priority = delivery.FromNumbering, delivery.Receipt, delivery.Priority
		m.Service, m.Extras = t.bytes(delivery.Service), delivery.Extras
		if delivery.TellValidity {
			m.ValidUntil = sooner(delivery.ValidUntil.Time(), t.now.Add(longestValidity))
		}
	}
	m.From, m.To = t.bytes(from), append(m.To, t.bytes(to))
	// A carrier is not given the type of a number that has since been made international.
	if stated := m.Extras.Numbering(protocol.RecipientNumbering); stated.Set && (delivery.Event != nil || m.Extras.Get(protocol.RoutedAs) != "") {
		m.ToNumbering = append(m.ToNumbering, stated)
	}
	if request.Kind == protocol.Receipt {
		request.ID, request.Report = t.bytes(delivery.Event.TenantID), t.reportOf(delivery.Event)
		m.Service = t.bytes(delivery.Event.Service)
	}
	return request
}

// requestAbout returns the step's outgoing PDU, as a request about a part that the carrier has.
func (t *step) requestAbout(kind protocol.Kind, question *committer.Question) *protocol.PDU {
	request := t.newRequest(kind)
	request.ID = t.bytes(question.CarrierID)
	request.Message.From, request.Message.FromNumbering = t.bytes(question.From), question.FromNumbering
	return request
}

func (t *step) reportOf(event *message.Event) protocol.Report {
	report := protocol.Report{
		State: event.Report.State, Word: t.bytes(event.Report.Word), Error: t.bytes(event.ErrorCode()),
		Submitted: event.Submitted.Time(), Done: event.DoneAt().Time(), Extras: event.Report.Extras,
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
