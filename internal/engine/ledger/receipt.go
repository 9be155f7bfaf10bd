package ledger

import (
	"time"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// A receipt that matches nothing is tried again after half its age, within these.
const (
	firstOrphanRetry = 20 * time.Millisecond
	lastOrphanRetry  = 30 * time.Second
)

// clockSkew is how far apart two nodes' clocks may be.
const clockSkew = 2 * time.Second

// arrival is a receipt on its way to its message.
type arrival struct {
	*message.Receipt
	// orphan is its record, if it has had to wait.
	orphan  *item
	account *account
	index   *entry
}

func (r *round) applyReceipts(jobs []job) {
	for i := range jobs {
		if w := jobs[i].work; w != nil {
			for j := range w.Receipts {
				r.arrivals = append(r.arrivals, arrival{Receipt: &w.Receipts[j]})
			}
		}
	}
	r.matchArrivals()
}

// matchArrivals applies the waiting receipts in order, with two batched reads.
func (r *round) matchArrivals() {
	r.keys, r.wanted = r.keys[:0], r.wanted[:0]
	var account *account
	for i := range r.arrivals {
		a := &r.arrivals[i]
		if account == nil || account.id != a.Account {
			account = r.account(a.Account)
		}
		if a.account = account; account != nil {
			r.keys = append(r.keys, account.receiptKey(a.Receipt))
		}
	}
	indexes := r.loadEntries(r.keys)
	for i := range r.arrivals {
		if a := &r.arrivals[i]; a.account != nil {
			if a.index, indexes = indexes[0], indexes[1:]; a.index.present {
				r.wanted = append(r.wanted, decodePartRef(a.index.Value).message)
			}
		}
	}
	r.loadItems(r.wanted)
	for i := range r.arrivals {
		a := &r.arrivals[i]
		if matched := a.account != nil && r.match(a); !matched && !a.Queried {
			r.keepOrphan(a)
		} else if a.orphan != nil {
			r.remove(a.orphan)
		}
	}
	r.arrivals = emptied(r.arrivals)
}

// match applies a receipt, or returns false if that cannot be done yet.
func (r *round) match(a *arrival) bool {
	if !a.index.present {
		return false
	}
	ref := decodePartRef(a.index.Value)
	it := r.item(ref.message)
	if it == nil || it.Message == nil || it.place.Stage == store.History {
		a.index.delete()
		return false
	}
	if it.foreign() {
		return false
	}
	m := it.Message
	if ref.attempt >= len(m.Attempts) || ref.part >= len(m.Attempts[ref.attempt].Parts) {
		a.index.delete()
		return false
	}
	attempt := &m.Attempts[ref.attempt]
	// One that came before the message left is about an earlier holder of the id.
	if a.orphan != nil && a.orphan.Orphan.Arrived.Add(clockSkew) < attempt.Started {
		return false
	}
	part := &attempt.Parts[ref.part]
	if part.State != message.Accepted && part.State != message.InDoubt {
		return true
	}
	it.changed = true
	r.report(m, attempt, part, a)
	if part.State == message.Reported {
		passID(a.index, ref, attempt.Parts)
	}
	if (attempt == m.Current() || m.Done != 0) && it.atRest() {
		r.advance(it, false)
	}
	return true
}

// passID points an id at the next part that has it, since some carriers give one
// id to every part of a message.
func passID(index *entry, ref partRef, parts []message.Part) {
	for i := range parts {
		if parts[i].State == message.Accepted && parts[i].CarrierID == parts[ref.part].CarrierID {
			ref.part = i
			index.set(ref.encode(), 0)
			return
		}
	}
}

func (r *round) report(m *message.Message, attempt *message.Attempt, part *message.Part, a *arrival) {
	report := a.Report
	// Carriers write whole minutes, in a zone that they do not name. A date before the
	// sending is wrong, and the receipt's arrival is the best that is known.
	if report.At < attempt.Started {
		report.At = r.now
	}
	news := part.Report.At == 0 || part.Report.State != report.State
	if a.CarrierID != part.CarrierID && a.CarrierID != part.ReceiptID {
		r.postings.AddCarrierID(a.CarrierID, m.ID)
	}
	part.Report, part.ReceiptID = report, a.CarrierID
	if !report.State.Final() {
		// Even progress proves that the carrier has a part that was in doubt.
		part.State = message.Accepted
		if news && m.Done == 0 && m.Origin.Progress && part == &attempt.Parts[0] {
			r.tell(m, message.Progress, part)
		}
		return
	}
	part.State = message.Reported
	a.index.delete()
	latency := r.now.Sub(part.Answered)
	a.account.reportsPromptly = latency < r.lingerTime()
	r.counts.receipt(a.account, report.State == protocol.Delivered, latency)
}

// keepOrphan stores a receipt that may have overtaken its response.
func (r *round) keepOrphan(a *arrival) {
	if a.orphan == nil {
		waiting := *a.Receipt
		waiting.Arrived = r.now
		if waiting.Report.At == 0 {
			waiting.Report.At = r.now
		}
		a.orphan = r.create(r.newID(), message.Stored{Orphan: &waiting})
	}
	arrived := a.orphan.Orphan.Arrived
	deadline := arrived.Add(r.config.Messages.OrphanTimeout)
	if r.now < deadline {
		delay := min(max(r.now.Sub(arrived)/2, firstOrphanRetry), lastOrphanRetry)
		r.park(a.orphan, min(r.now.Add(delay), deadline))
		return
	}
	r.remove(a.orphan)
	if a.account != nil {
		r.counts.of(a.account).orphans++
	}
}
