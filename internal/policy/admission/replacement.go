package admission

import (
	"cmp"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Replacement returns m with a request's content, and with its times and its wish for
// receipts where it has them. The price has been drawn, so the parts and the class must stay.
func (a *Admission) Replacement(m *message.Message, req *Request, now time.Time) (*message.Message, *message.Refusal) {
	d := draft{Message: *m, policy: a.policy.Load()}
	d.Content, d.Template, d.Created = req.Content, "", message.At(now)
	if refusal := d.complete(a.router); refusal != nil {
		return nil, refusal
	}
	if m.Medium() != medium.SMS || d.Parts != m.Parts || d.Class != m.Class {
		return nil, message.Refuse(protocol.BadContent, "bad_replacement", "text", "it must have as many parts as before, and the same class")
	}
	if !req.SendAt.IsZero() || !req.ValidUntil.IsZero() {
		var validUntil message.Time
		if d.SendAt = 0; m.ValidityAsked {
			validUntil = m.ValidUntil
		}
		if refusal := d.setTimes(cmp.Or(message.At(req.SendAt), m.SendAt), cmp.Or(message.At(req.ValidUntil), validUntil)); refusal != nil {
			return nil, refusal
		}
	}
	if d.Created = m.Created; req.Origin.Receipt != protocol.NoReceipt {
		d.Origin.Receipt, d.Origin.Progress = req.Origin.Receipt, req.Origin.Progress
	}
	return &d.Message, nil
}
