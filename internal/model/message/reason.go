package message

import (
	"cmp"
	"slices"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/reason"
)

// FindReason reads from an ended message's record why it did not arrive. It is empty for a success.
func (m *Message) FindReason(cfg *model.Config) reason.Code {
	if m.Status == Delivered || m.Status == Sent || m.Inbound {
		return ""
	}
	switch part, rule := m.Decisive(), reason.Code(m.Reason); {
	case rule.Text() != reason.Text{}:
		return rule
	case m.Status == Cancelled:
		return reason.TenantCancelled
	case part != nil && part.Undelivered():
		table, family := reasonsOf(cfg.Channel(m.Deciding().Channel))
		if report := &part.Report; report.Reason != "" {
			return table.OfSupplier(report.Word, report.Error, report.Reason)
		}
		return table.OfReceipt(family, part.Report.State, part.Report.Word, part.Report.Error)
	case m.Status == Expired:
		return reason.ValidityEnded
	case m.Status == Unknown && part != nil && !slices.ContainsFunc(m.Deciding().Parts, func(p Part) bool { return !p.Taken() }):
		return reason.NoReceipt
	case m.Status == Unknown:
		return reason.NoAnswer
	case part != nil && part.State == Refused:
		table, family := reasonsOf(cfg.Channel(m.Deciding().Channel))
		if part.Status == 0 {
			return table.OfSupplier(part.Code, part.Code, cmp.Or(part.Reason, table.OfRefusal(family, 0, part.Result)))
		}
		return table.OfRefusal(family, part.Status, part.Result)
	case m.Incomplete:
		return reason.PartsMissing
	}
	return reason.NotSendable
}

// FindReason is Message.FindReason, from the little that an event has of its message.
func (e *Event) FindReason(cfg *model.Config) reason.Code {
	if e.Kind != Final {
		return ""
	}
	m := Message{Status: e.Status, Reason: e.Reason}
	switch {
	case e.Refused:
		m.Attempts = []Attempt{{Channel: e.Channel, Parts: []Part{{State: Refused, Status: e.RefusalStatus}}}}
	case e.Report.Word != "":
		m.Attempts = []Attempt{{Channel: e.Channel, Parts: []Part{{State: Reported, Report: e.Report}}}}
	case e.CarrierID != "":
		m.Attempts = []Attempt{{Parts: []Part{{State: Accepted}}}}
	}
	return m.FindReason(cfg)
}

// reasonsOf takes a nil channel for one that has been removed.
func reasonsOf(channel *model.Channel) (own *reason.Table, family string) {
	if channel == nil {
		return new(reason.Table), ""
	}
	return &channel.Reasons, channel.Family()
}
