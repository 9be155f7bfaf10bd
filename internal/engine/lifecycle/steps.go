package lifecycle

import (
	"slices"

	"github.com/shortwire-sms/shortwire/internal/model/message"
)

// stepEnd is when the next step begins at the latest; never, if there is none.
func stepEnd(m *message.Message) message.Time {
	if !m.HasNextStep() {
		return message.Never
	}
	return max(m.StepStarted, m.Created, m.SendAt).Add(m.Steps[m.Step].Wait)
}

// failStep goes on to the next step, or ends the message if there is none or no time for it.
func (lc *Machine) failStep(m *message.Message, status message.Status, reason string) Next {
	if m.HasNextStep() && lc.Now < m.ValidUntil {
		return lc.nextStep(m, status)
	}
	return lc.end(m, status, reason)
}

func (lc *Machine) nextStep(m *message.Message, status message.Status) Next {
	lc.giveUp(m, status)
	m.Step, m.StepStarted = m.Step+1, lc.Now
	return lc.enqueue(m, false)
}

// earlierStepDelivered reports whether late receipts have made the current step needless.
func (lc *Machine) earlierStepDelivered(m *message.Message) bool {
	return slices.ContainsFunc(m.Attempts, func(attempt message.Attempt) bool {
		parts := countParts(&attempt)
		return attempt.Step < m.Step && parts.undelivered == nil && parts.taken == len(attempt.Parts) &&
			(parts.reported == parts.taken || lc.reportedForAll(&attempt))
	})
}
