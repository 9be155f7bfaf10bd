package lifecycle

import (
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
)

// markSent notes, the first time, that a carrier has every part of an attempt.
func (lc *Machine) markSent(m *message.Message, attempt *message.Attempt) {
	if m.Status != message.Queued {
		return
	}
	m.Status, lc.Effects.Sent = message.Sent, true
	if t := lc.Config.Tenant(m.Tenant); t == nil || t.BillOn == model.OnSubmit {
		lc.charge(m)
	}
	if m.Origin.Accepted {
		lc.tell(m, message.CarrierAccepted, attempt, &attempt.Parts[0])
	}
}

func (lc *Machine) charge(m *message.Message) {
	if !m.Charged {
		m.Charged, lc.Effects.Charged = true, true
	}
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

// end gives a message its one final status, and tells the tenant.
func (lc *Machine) end(m *message.Message, status message.Status, reason string) Next {
	unsent, wish := m.Status == message.Queued, protocol.OnFailure
	m.Status, m.Reason, m.Done, m.TextDropped = status, reason, lc.Now, m.Ephemeral
	m.ReasonCode = m.FindReason(lc.Config)
	lc.Effects.Ended, lc.Effects.Unsent = true, unsent
	if attempt := m.Current(); attempt != nil {
		lc.noteEnd(attempt, status)
	}
	if status == message.Delivered {
		lc.charge(m)
		wish = protocol.OnSuccess
	}
	lc.Effects.Released = m.Reserved && !m.Charged
	// Whoever waits to hear that a carrier took it must hear that none will.
	if unsent && m.Origin.Accepted || status != message.Sent && m.Origin.Receipt&wish != 0 {
		lc.tell(m, message.Final, m.Current(), m.Decisive())
	}
	return lc.archive(m)
}

// archive waits until no receipt can still be recorded on an ended message.
func (lc *Machine) archive(m *message.Message) Next {
	if due := lc.receiptsDue(m); lc.Now < due {
		return waitUntil(due)
	}
	return Next{Move: Archive}
}
