package lifecycle

import (
	"cmp"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
)

// clockSkew is how far apart two nodes' clocks may be.
const clockSkew = 2 * time.Second

// A receipt that matches nothing is tried again after half its age, within these.
const (
	firstOrphanRetry = 20 * time.Millisecond
	lastOrphanRetry  = 30 * time.Second
)

// unmarkedPatience is how long a reply that reads as a receipt waits for the answer that it may have overtaken.
const unmarkedPatience = 2 * time.Second

// Reported records a receipt on the first part that awaits its key, since some carriers
// give one id to every part of a message. It returns false if there is no such part.
func (lc *Machine) Reported(m *message.Message, key message.ReceiptKey, receipt *message.Receipt) bool {
	// Not all carriers turn a receipt's addresses round.
	if reply := receipt.Otherwise; reply != nil && !m.SamePhone(reply.From) && !m.SamePhone(reply.To) {
		return false
	}
	for i := len(m.Attempts) - 1; i >= 0; i-- {
		attempt := &m.Attempts[i]
		// One that came before the message left is about an earlier holder of the id.
		if receipt.Arrived != 0 && receipt.Arrived.Add(clockSkew) < attempt.Started {
			continue
		}
		for j := range attempt.Parts {
			if part := &attempt.Parts[j]; part.Key == key && part.AwaitsReceipt() {
				lc.rebill(m, i, func() { lc.report(m, attempt, part, receipt) })
				return true
			}
		}
	}
	return false
}

func (lc *Machine) report(m *message.Message, attempt *message.Attempt, part *message.Part, receipt *message.Receipt) {
	report := receipt.Report
	if part.State == message.Reported { // It has been delivered, and only its reading is awaited.
		if report.Read {
			part.Report.Read, part.Key = true, 0
		}
		return
	}
	// Carriers write whole minutes, in a zone that they do not name. A date before the
	// sending is wrong, and the receipt's arrival is the best that is known.
	if report.At < attempt.Started {
		report.At = lc.Now
	}
	news := part.Report.At == 0 || part.Report.State != report.State
	if receipt.CarrierID != part.CarrierID && receipt.CarrierID != part.ReceiptID {
		lc.Effects.CarrierIDs = append(lc.Effects.CarrierIDs, receipt.CarrierID)
	}
	part.Report, part.ReceiptID = report, receipt.CarrierID
	if report.State.Final() {
		if part.State = message.Reported; part.Undelivered() || !awaitsReading(m, attempt) {
			part.Key = 0
		}
		lc.noteReason(attempt, report.Reason)
		// A part in doubt may have no time of answer.
		latency := lc.Now.Sub(max(part.Answered, attempt.Started))
		fact := Fact{Kind: PartReported, Account: attempt.Account, Status: statusOf(report.State), Latency: latency}
		lc.Effects.Facts = append(lc.Effects.Facts, fact)
		return
	}
	// Even progress proves that the carrier has a part that was in doubt.
	part.State = message.Accepted
	if news && m.Done == 0 && m.Origin.Progress && part == &attempt.Parts[0] {
		lc.tell(m, message.Progress, attempt, part)
	}
}

// Forgotten puts an accepted part in doubt, as its carrier says that it has no such id.
// It reports whether the message had that part.
func (lc *Machine) Forgotten(m *message.Message, carrierID string) bool {
	attempt := m.Current()
	for i := 0; m.Done == 0 && attempt != nil && i < len(attempt.Parts); i++ {
		if part := &attempt.Parts[i]; part.State == message.Accepted && part.CarrierID == carrierID {
			lc.rebill(m, len(m.Attempts)-1, func() { part.State, part.Answered = message.InDoubt, 0 })
			part.Doubts++
			return true
		}
	}
	return false
}

// Unmatched keeps a receipt that may have overtaken its answer, or gives it up with Remove.
func (lc *Machine) Unmatched(receipt *message.Receipt) Next {
	if receipt.Arrived == 0 {
		receipt.Arrived, receipt.Report.At = lc.Now, cmp.Or(receipt.Report.At, lc.Now)
	}
	deadline := receipt.Arrived.Add(lc.Config.Messages.OrphanTimeout)
	if receipt.Otherwise != nil {
		deadline = min(deadline, receipt.Arrived.Add(unmarkedPatience))
	}
	if lc.Now >= deadline {
		return Next{Move: Remove}
	}
	delay := min(max(lc.Now.Sub(receipt.Arrived)/2, firstOrphanRetry), lastOrphanRetry)
	return waitUntil(min(lc.Now.Add(delay), deadline))
}

func statusOf(state protocol.State) message.Status {
	switch state {
	case protocol.Delivered:
		return message.Delivered
	case protocol.Expired:
		return message.Expired
	case protocol.Unknown:
		return message.Unknown
	default:
		return message.Failed
	}
}

// receiptDeadline is never before a validity that was asked for has ended, as the carrier tries until then.
func (lc *Machine) receiptDeadline(m *message.Message, answered message.Time) message.Time {
	timeout := lc.Config.Messages.ReceiptTimeout
	if m.ValidityAsked {
		return max(answered.Add(timeout), m.ValidUntil.Add(min(timeout, time.Hour)))
	}
	return answered.Add(timeout)
}

// receiptsDue is when the last receipt that is awaited times out, or 0 if none is.
func (lc *Machine) receiptsDue(m *message.Message) (due message.Time) {
	for i := range m.Attempts {
		attempt := &m.Attempts[i]
		for j := range attempt.Parts {
			if part := &attempt.Parts[j]; part.AwaitsReceipt() && (!lc.reportedForAll(attempt) || awaitsReading(m, attempt)) {
				due = max(due, lc.receiptDeadline(m, part.Answered))
			}
		}
	}
	return due
}

// reportedForAll reports whether an attempt has the one receipt that its channel sends for all parts.
func (lc *Machine) reportedForAll(attempt *message.Attempt) bool {
	if countParts(attempt).reported == 0 {
		return false
	}
	channel := lc.Config.Channel(attempt.Channel)
	return channel != nil && channel.Receipts == model.OneForAll
}
