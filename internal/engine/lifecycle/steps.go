package lifecycle

import "github.com/shortwire-sms/shortwire/internal/model/message"

// stepEnd is when the next step begins at the latest; never, if there is none or no time for it.
func stepEnd(m *message.Message) message.Time {
	if m.HasNextStep() {
		if end := max(m.StepStarted, m.Created, m.SendAt).Add(m.Steps[m.Step].Wait); end < m.ValidUntil {
			return end
		}
	}
	return message.Never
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

// deliveredEarlier returns the attempt whose late receipts have made the current step needless, or nil.
func (lc *Machine) deliveredEarlier(m *message.Message) *message.Attempt {
	for i := 0; i < len(m.Attempts) && m.Attempts[i].Step < m.Step; i++ {
		attempt := &m.Attempts[i]
		parts := countParts(attempt)
		if parts.undelivered == nil && parts.taken == len(attempt.Parts) && (parts.reported == parts.taken || lc.reportedForAll(attempt)) {
			return attempt
		}
	}
	return nil
}
