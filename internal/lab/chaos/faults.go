package chaos

import "time"

// linkFaults strike the network between the gateways and one carrier, or the tenants.
func (w *world) linkFaults() []fault {
	onLink := func(begin func(link)) func(int) func() {
		return func(target int) func() {
			link := w.supplier(target).link
			begin(link)
			return link.Heal
		}
	}
	return []fault{
		{"cut", 0, 0, true, onLink(link.Cut)},
		{"outage", time.Second, 4 * time.Second, true, onLink(func(l link) { l.Refuse(); l.Cut() })},
		{"slow", time.Second, 3 * time.Second, false, onLink(func(l link) { l.Delay(200 * time.Millisecond) })},
		{"stall", time.Second, 6 * time.Second, true, onLink(link.Stall)},
		{"half-open", time.Second, 5 * time.Second, true, w.halfOpen},
		{"tenant-cut", 0, 0, false, w.cutTenants},
		{"tenant-refusal", time.Second, 2 * time.Second, false, func(int) func() {
			w.tenantsRefuse.Store(true)
			return func() { w.tenantsRefuse.Store(false) }
		}},
	}
}

func (w *world) supplier(target int) *supplier { return w.suppliers[target%len(w.suppliers)] }

// halfOpen ends with the carrier giving its ends up. The gateway must find out by itself.
func (w *world) halfOpen(target int) func() {
	s := w.supplier(target)
	s.link.BlackHole()
	return func() {
		s.carrier.Cut()
		s.link.Heal()
	}
}

func (w *world) cutTenants(int) func() {
	for _, c := range w.customers {
		for _, bind := range c.binds {
			bind.Cut()
		}
	}
	return func() {}
}

// carrierFaults make one carrier misbehave.
func (w *world) carrierFaults() []fault {
	in := func(name string, m behaviour) fault {
		return fault{name, time.Second, 2 * time.Second, false, func(target int) func() {
			s := w.supplier(target)
			s.behaviour.Store(int32(m))
			return func() { s.behaviour.Store(int32(behaving)) }
		}}
	}
	return []fault{
		in("throttling", throttling), in("lost-answers", losingAnswers), in("late-answers", answeringLate),
		in("lost-receipts", losingReceipts), in("late-receipts", reportingLate),
		in("repeated-receipts", repeatingReceipts), in("early-receipts", reportingEarly),
	}
}
