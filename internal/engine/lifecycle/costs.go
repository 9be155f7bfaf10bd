package lifecycle

import "github.com/shortwire-sms/shortwire/internal/model/message"

// bill counts tries that the carrier took or may have taken.
func (lc *Machine) bill(m *message.Message, attempt int, part *message.Part, tries int) {
	if part.Billable += tries; !m.Attempts[attempt].Terms.OnDelivery {
		lc.Effects.BillableTries, lc.Effects.Billed = lc.Effects.BillableTries+tries, attempt
	}
}

// rebill makes a change to an attempt's parts, and follows it in the bill of a supplier that bills on delivery.
func (lc *Machine) rebill(m *message.Message, index int, change func()) {
	attempt := &m.Attempts[index]
	if !attempt.Terms.OnDelivery {
		change()
		return
	}
	before := attempt.AllBillableTries()
	change()
	if tries := attempt.AllBillableTries() - before; tries != 0 {
		lc.Effects.BillableTries, lc.Effects.Billed = lc.Effects.BillableTries+tries, index
	}
}
