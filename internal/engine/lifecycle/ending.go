package lifecycle

import (
	"cmp"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
	"github.com/shortwire-sms/shortwire/protocol"
)

// markSent notes that a carrier has every part of an attempt. It may be called again.
func (lc *Machine) markSent(m *message.Message, attempt *message.Attempt) {
	if m.Status == message.Queued || len(m.Steps) > 0 {
		if t := lc.Config.Tenant(m.Tenant); t == nil || t.BillOn == model.OnSubmit || lc.neverReports(attempt) {
			lc.charge(m, attempt.Step)
		}
	}
	if m.Status != message.Queued {
		return
	}
	m.Status, lc.Effects.Sent = message.Sent, true
	if m.Origin.Accepted {
		lc.tell(m, message.CarrierAccepted, attempt, &attempt.Parts[0])
	}
}

// neverReports is true of a supplier that leaves no later moment to charge at than its acceptance.
func (lc *Machine) neverReports(attempt *message.Attempt) bool {
	channel := lc.Config.Channel(attempt.Channel)
	return attempt.Reports == supplier.Nothing || channel != nil && channel.Receipts == model.NoReceipts
}

// markDelivered comes before the end when a step waits to be read.
func (lc *Machine) markDelivered(m *message.Message, attempt *message.Attempt) {
	m.Status = message.Delivered
	lc.charge(m, attempt.Step)
}

// charge makes the tenant owe a step's price, unless it has paid for one that covers it.
func (lc *Machine) charge(m *message.Message, step int) {
	if isPaidFor(m, step) {
		return
	}
	m.Charged, lc.Effects.Charged = true, lc.Effects.Charged|1<<step
	if len(m.Steps) > 0 {
		m.ChargedSteps |= 1 << step
	}
	lc.holdAtMost(m, max(m.Held-m.StepAt(step).Amount(), 0))
}

// isPaidFor reports whether a step's price, or one that covers it, has been charged.
func isPaidFor(m *message.Message, step int) bool {
	for paid := range max(len(m.Steps), 1) {
		if m.IsCharged(paid) && m.PaysOnceFor(paid, step) {
			return true
		}
	}
	return false
}

// holdAtMost lowers what a prepaid balance has set aside for a message.
func (lc *Machine) holdAtMost(m *message.Message, amount model.Money) {
	if m.Held > amount {
		m.Held, lc.Effects.Unheld = amount, lc.Effects.Unheld+m.Held-amount
	}
}

// lateCharge is the most that a late receipt can still make an ended message cost.
func lateCharge(m *message.Message) (most model.Money) {
	for i := 0; len(m.Steps) > 0 && m.Status != message.Delivered && i < len(m.Attempts); i++ {
		attempt := &m.Attempts[i]
		if mayHaveSent(*attempt) && countParts(attempt).undelivered == nil && !isPaidFor(m, attempt.Step) {
			most = max(most, m.Steps[attempt.Step].Amount())
		}
	}
	return most
}

func (lc *Machine) expire(m *message.Message) Next {
	switch {
	case triesOf(m).doubts > 0:
		return lc.end(m, message.Unknown, "the carrier never answered, and its validity ran out")
	case lc.restoredInDoubt(m):
		return lc.end(m, message.Unknown, "it may have left after the backup was taken, and its validity ran out")
	case channelsGivenUp(m) > 0:
		return lc.end(m, message.Expired, "a carrier refused it, and its validity ran out before another could take it")
	}
	return lc.end(m, message.Expired, "its validity ran out before it could be sent")
}

// end gives a message its one final status, which is that of an earlier step if one came further, and tells the tenant.
func (lc *Machine) end(m *message.Message, status message.Status, reason string) Next {
	unsent, wish := m.Status == message.Queued, protocol.OnFailure
	if attempt := m.Current(); attempt != nil {
		lc.noteEnd(attempt, status)
	}
	earlier, known := lc.furthest(earlierAttempts(m), status)
	if earlier != nil {
		if status, reason = known, ""; known == message.Unknown {
			reason = "no receipt came in time"
		}
	}
	m.Status, m.Reason, m.Done, m.TextDropped = status, reason, lc.Now, m.Ephemeral
	m.ReasonCode = m.FindReason(lc.Config)
	lc.Effects.Ended, lc.Effects.Unsent, m.EndedUnsent = true, unsent, unsent && len(m.Steps) > 0
	if status == message.Delivered || status == message.Sent {
		wish = protocol.OnSuccess
	}
	// A message ends as sent when it asked for no receipt, or its supplier reports only failures.
	// That counts as a delivery, or a tenant that pays on delivery would send for nothing.
	if status == message.Sent {
		lc.charge(m, cmp.Or(earlier, m.Deciding()).Step)
	}
	if m.Reserved {
		lc.Effects.Released = m.MostOwed() - m.Owed()
	}
	// Whoever waits to hear that a carrier took it must hear that none will.
	if unsent && m.Origin.Accepted || m.Origin.Receipt&wish != 0 {
		lc.tell(m, message.Final, m.Deciding(), m.Decisive())
	}
	return lc.archive(m)
}

// archive waits until no receipt can still be recorded on an ended message.
func (lc *Machine) archive(m *message.Message) Next {
	if due := lc.receiptsDue(m); lc.Now < due {
		lc.holdAtMost(m, lateCharge(m))
		return waitUntil(due)
	}
	lc.holdAtMost(m, 0)
	return Next{Move: Archive}
}
