package lifecycle

import (
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
)

// StepEnd is when the next step begins at the latest; never, if there is none, no wait, or no time for it.
func StepEnd(m *message.Message) message.Time {
	if m.HasNextStep() && m.Steps[m.Step].Wait > 0 {
		if end := max(m.StepStarted, m.Created, m.SendAt).Add(m.Steps[m.Step].Wait); end < m.ValidUntil {
			return end
		}
	}
	return message.Never
}

// NextStep returns the first later step that has a channel, or 0 if no step can begin now.
func (lc *Machine) NextStep(m *message.Message) int {
	if m.HasNextStep() && lc.Now < m.ValidUntil {
		for step := m.Step + 1; step < len(m.Steps); step++ {
			if lc.HasChannel(m, step) {
				return step
			}
		}
	}
	return 0
}

// moveOn begins the next step. When none can begin, none ever will, and it reports false.
func (lc *Machine) moveOn(m *message.Message, status message.Status) (_ Next, moved bool) {
	step := lc.NextStep(m)
	if step == 0 {
		m.NoMoreSteps = len(m.Steps) > 0
		return Next{}, false
	}
	lc.giveUp(m, status)
	m.Step, m.StepStarted, m.Reason = step, lc.Now, ""
	return lc.enqueue(m, false), true
}

// failStep goes on to the next step. With none, the message ends, once no earlier step's receipt is awaited.
func (lc *Machine) failStep(m *message.Message, status message.Status, reason string) Next {
	if next, moved := lc.moveOn(m, status); moved {
		return next
	}
	for i := range earlierAttempts(m) {
		attempt := &m.Attempts[i]
		if known, _ := lc.known(attempt); known == message.Unknown {
			if due := min(lc.receiptDeadline(m, lastAnswer(attempt)), m.ValidUntil); lc.Now < due {
				return waitUntil(due)
			}
		}
	}
	return lc.end(m, status, reason)
}

// earlierAttempts returns those of the steps before the current one.
func earlierAttempts(m *message.Message) []message.Attempt {
	n := 0
	for n < len(m.Attempts) && m.Attempts[n].Step < m.Step {
		n++
	}
	return m.Attempts[:n]
}

// known returns what is known of an attempt that a carrier has taken whole, and has not reported as
// undelivered: Delivered, Sent if no receipt is to be expected, or else Unknown.
func (lc *Machine) known(attempt *message.Attempt) (_ message.Status, taken bool) {
	switch parts := countParts(attempt); {
	case parts.undelivered != nil || parts.taken < len(attempt.Parts):
		return message.Failed, false
	case parts.reported == parts.taken || lc.reportedForAll(attempt):
		return message.Delivered, true
	case attempt.Reports != supplier.Outcomes:
		return message.Sent, true
	}
	return message.Unknown, true
}

// progress orders what may be known of a step that has not failed.
var progress = map[message.Status]int{message.Unknown: 1, message.Sent: 2, message.Delivered: 3}

// furthest returns the attempt that has come furthest, if that is further than status.
func (lc *Machine) furthest(attempts []message.Attempt, status message.Status) (best *message.Attempt, _ message.Status) {
	for i := range attempts {
		if known, taken := lc.known(&attempts[i]); taken && progress[known] > progress[status] {
			best, status = &attempts[i], known
		}
	}
	return best, status
}

// awaitsReading reports whether an attempt's step waits for the person to open it.
func awaitsReading(m *message.Message, attempt *message.Attempt) bool {
	return len(m.Steps) > 0 && m.Steps[attempt.Step].Until == model.UntilRead && !attempt.Read()
}

// succeededEarlier notes the deliveries of earlier steps, and reports whether one has made the current step needless.
func (lc *Machine) succeededEarlier(m *message.Message) bool {
	for i := range earlierAttempts(m) {
		attempt := &m.Attempts[i]
		known, taken := lc.known(attempt)
		if taken {
			lc.markSent(m, attempt)
		}
		if known == message.Delivered {
			if lc.markDelivered(m, attempt); !awaitsReading(m, attempt) {
				return true
			}
		}
	}
	return false
}

// Stopped lets no further step begin, and none that has yet to leave. inFlight says whether a sender has the message.
func (lc *Machine) Stopped(m *message.Message, inFlight bool) Next {
	if m.Done == 0 {
		m.Stopped, m.NoMoreSteps = true, true
	}
	if inFlight {
		return Next{}
	}
	return lc.Settled(m)
}

// correct gives a message that has ended the status that a late receipt has proved.
func (lc *Machine) correct(m *message.Message) {
	if len(m.Steps) == 0 || m.Status == message.Delivered {
		return
	}
	attempt, status := lc.furthest(m.Attempts, message.Failed)
	switch owed := m.Owed(); {
	case status == message.Delivered:
		if lc.charge(m, attempt.Step); m.Reserved {
			lc.Effects.Released -= m.Owed() - owed
		}
		m.Reason, lc.Effects.Sent, m.EndedUnsent = "", m.EndedUnsent, false
	case m.Status == message.Sent && status != message.Sent:
		m.Reason = "the supplier reported later that it was not delivered"
	default:
		return
	}
	lc.Effects.Corrected, lc.Effects.Was = true, m.Status
	m.Status = status
	m.ReasonCode = m.FindReason(lc.Config)
	if m.Origin.Via == message.ViaAPI && m.Origin.Receipt != 0 {
		lc.tell(m, message.Correction, m.Deciding(), m.Decisive())
	}
}
