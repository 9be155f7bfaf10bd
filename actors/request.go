package actors

import (
	"time"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
)

// longestValidity is the most that a GSM network can be asked to keep a message.
const longestValidity = 63 * 7 * 24 * time.Hour

// requestFor returns the step's outgoing PDU, as the request that carries a part.
func (t *step) requestFor(p part) *protocol.PDU {
	request, delivery := t.newRequest(p.kind()), p.delivery
	m, from, to := &request.Message, delivery.From, delivery.To
	m.Segment = p.data().Segment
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

func (t *step) reportOf(event *message.Event) protocol.Report {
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
