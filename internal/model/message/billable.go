package message

import (
	"cmp"
	"slices"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
)

// Terms are what a channel's supplier billed for when an attempt began. The zero value bills on submit.
type Terms struct {
	OnDelivery bool
	// OneReceipt says that one receipt speaks for all the parts. It is set only with OnDelivery.
	OneReceipt bool
}

// TermsOf returns a channel's terms. Of a carrier that never reports, its acceptance is all that can be counted.
func TermsOf(channel *model.Channel) Terms {
	if channel.BillOn == model.OnSubmit || channel.Receipts == model.NoReceipts {
		return Terms{}
	}
	return Terms{OnDelivery: true, OneReceipt: channel.Receipts == model.OneForAll}
}

// AsksForReceipt reports whether the message, or the supplier's bill, depends on an attempt's outcome.
func (m *Message) AsksForReceipt(a *Attempt) bool { return m.WantsReceipt() || a.Terms.OnDelivery }

// BillableTries is how many of a part's tries the supplier may bill, by what is known now.
func (a *Attempt) BillableTries(part *Part) int {
	if !a.Terms.OnDelivery {
		return part.Billable
	}
	if part.Billable > 0 && a.countsAsDelivered(part) {
		return 1
	}
	return 0
}

func (a *Attempt) countsAsDelivered(part *Part) bool {
	switch {
	case part.State == Reported:
		return !part.Undelivered()
	case part.State != Accepted:
		return false
	case a.Reports != supplier.Outcomes: // Its deliveries are never reported.
		return true
	}
	return a.Terms.OneReceipt && slices.ContainsFunc(a.Parts, func(p Part) bool { return p.State == Reported && !p.Undelivered() })
}

// AllBillableTries adds up the BillableTries of the parts.
func (a *Attempt) AllBillableTries() (tries int) {
	for i := range a.Parts {
		tries += a.BillableTries(&a.Parts[i])
	}
	return tries
}

// BilledAt is the moment under which a part's cost is counted. However late a receipt is, its cost goes under the sending.
func (a *Attempt) BilledAt(part *Part) Time {
	if a.Terms.OnDelivery {
		return a.Started
	}
	return cmp.Or(part.Answered, a.Started)
}
