package lifecycle

import (
	"slices"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/model/reason"
)

// Standing says how an attempt that was Tried stands now. Of a message with one step,
// one attempt ends as the message does, and the others count as retried.
func (lc *Machine) Standing(m *message.Message, index int) message.Standing {
	attempt := &m.Attempts[index]
	stepGoesOn := m.Done == 0 && attempt.Step == m.Step
	switch {
	case stepGoesOn && attempt != m.Current(), len(m.Attempts) > 1 && attempt != lc.decidingAttempt(m, attempt.Step):
		return RetriedStanding(attempt)
	case len(m.Steps) > 1:
		return message.Standing{Status: lc.statusInPlan(m, attempt, stepGoesOn)}
	case m.Done == 0:
		return message.Standing{}
	}
	return message.Standing{Status: m.Status}
}

// RetriedStanding is that of an attempt which another has replaced.
func RetriedStanding(attempt *message.Attempt) message.Standing {
	if parts := countParts(attempt); parts.refused == nil && parts.undelivered == nil && (parts.inDoubt > 0 || parts.unsent == 0) {
		return message.Standing{Status: message.Unknown, Retried: true}
	}
	return message.Standing{Status: message.Failed, Retried: true}
}

// decidingAttempt returns the attempt whose result is a step's: the last that was Tried, unless
// a late receipt has shown that the message owes its delivery to an earlier one.
func (lc *Machine) decidingAttempt(m *message.Message, step int) (deciding *message.Attempt) {
	delivered := false
	for i := range m.Attempts {
		if attempt := &m.Attempts[i]; attempt.Step == step && Tried(attempt) {
			if proves := m.Status == message.Delivered && lc.wasDelivered(attempt); proves || !delivered {
				deciding, delivered = attempt, proves
			}
		}
	}
	return deciding
}

// wasDelivered stays true, as a message stays delivered, whatever receipt follows the one that covered all parts.
func (lc *Machine) wasDelivered(attempt *message.Attempt) bool {
	known, _ := lc.known(attempt)
	return known == message.Delivered || attempt.Counted != nil && attempt.Counted.Status == message.Delivered
}

// statusInPlan goes by the attempt's own parts, as the message may owe its status to another step.
func (lc *Machine) statusInPlan(m *message.Message, attempt *message.Attempt, stepGoesOn bool) message.Status {
	parts := countParts(attempt)
	switch known, taken := lc.known(attempt); {
	case lc.wasDelivered(attempt):
		return message.Delivered
	case parts.undelivered != nil:
		return statusOf(parts.undelivered.Report.State)
	case stepGoesOn:
		return message.Queued
	case known == message.Sent:
		return known
	case !taken && (parts.refused != nil || parts.inDoubt == 0):
		return message.Failed
	case m.Done == 0 || lc.Now < lc.receiptsDue(m) && slices.ContainsFunc(attempt.Parts, func(p message.Part) bool { return p.AwaitsReceipt() }):
		return message.Queued
	}
	return message.Unknown
}

// ReasonFor says why an attempt that stands so did not arrive. It is empty for a success, and until that is known.
func (lc *Machine) ReasonFor(m *message.Message, attempt *message.Attempt, standing message.Standing) reason.Code {
	switch {
	case standing.Status <= message.Delivered:
		return ""
	case len(m.Steps) <= 1 && !standing.Retried:
		return m.ReasonCode
	}
	parts := slices.Clone(attempt.Parts)
	for i := range parts {
		if part := &parts[i]; part.State == message.Pending && part.Code != "" {
			part.State = message.Refused // It would have been tried again, had the attempt gone on.
		}
	}
	alone := message.Message{Status: standing.Status, Attempts: []message.Attempt{{Channel: attempt.Channel, Parts: parts}}}
	return alone.FindReason(lc.Config)
}
