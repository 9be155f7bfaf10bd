package ledger

import (
	"time"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// A message whose receipt is expected in a moment lingers: its carrier ids are
// stored in its record, but it stays claimed and in memory, so that a timer and
// an index entry are not written only to be deleted. They are written if the
// receipt does not come, or by whoever finds the claim abandoned.
const (
	localLinger = time.Second
	// Until it ends, a receipt that reaches another node has to wait.
	sharedLinger = 100 * time.Millisecond
	maxLingering = 16_384
)

// lingerer is an entry of the ledger's list of them, oldest first.
type lingerer struct {
	*item
	until message.Time
}

func (l *Ledger) lingerTime() time.Duration {
	if l.shared {
		return sharedLinger
	}
	return localLinger
}

// receiptDue is when to stop waiting for a receipt. A carrier that was given a
// validity may try until it ends, and reports only then.
func (r *round) receiptDue(m *message.Message, answered message.Time) message.Time {
	timeout := r.config.Messages.ReceiptTimeout
	if !m.ValidityAsked {
		return answered.Add(timeout)
	}
	return max(answered.Add(timeout), m.ValidUntil.Add(min(timeout, time.Hour)))
}

// awaitReceipts keeps a message that the carrier has taken until its receipts come.
func (r *round) awaitReceipts(it *item, attempt *message.Attempt, woken bool) {
	answered := attempt.Started
	for i := range attempt.Parts {
		answered = max(answered, attempt.Parts[i].Answered)
	}
	switch deadline := r.receiptDue(it.Message, answered); {
	case r.now >= deadline:
		r.finish(it, message.Unknown, "no receipt came in time")
	case !woken && it.lingers:
		it.changed = true
	case !woken && it.ending && it.loan.link.account.reportsPromptly && it.Holder == r.code:
		r.put(it, store.Place{Stage: store.Claimed})
		it.lingers = true
	default:
		r.park(it, deadline)
	}
}

// endLingering stores the messages that have lingered long enough in the usual way.
func (r *round) endLingering() {
	waiting := r.lingering
	for ; len(waiting) > 0; waiting = waiting[1:] {
		first := waiting[0]
		if first.lingers && !first.stale {
			if r.now < first.until && len(waiting) <= maxLingering {
				break
			}
			r.advance(r.touch(first.item), true)
		}
	}
	ended := len(r.lingering) - len(waiting)
	clear(r.lingering[:ended])
	r.lingering = waiting
}

// reindex has the ids of a message's parts written, where only memory or its own
// record had them.
func (r *round) reindex(m *message.Message) {
	attempt := m.Current()
	if attempt == nil || m.Origin.Receipt == protocol.NoReceipt {
		return
	}
	a := r.account(attempt.Account)
	for i := range attempt.Parts {
		part := &attempt.Parts[i]
		if a == nil || part.CarrierID == "" || part.State == message.Reported {
			continue
		}
		// The carrier may have given the id to a later message meanwhile.
		if e := r.blind(a.responseKey(part.CarrierID)); !e.present || decodePartRef(e.Value).message == m.ID {
			e.set(partRef{m.ID, len(m.Attempts) - 1, i}.encode(), 0)
			e.owner = nil
		}
	}
}
