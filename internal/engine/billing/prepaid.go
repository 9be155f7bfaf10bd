package billing

import (
	"cmp"

	"github.com/shortwire-sms/shortwire/internal/engine/lifecycle"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// InsufficientBalance is the code of the refusal of a message that a prepaid balance does not cover.
const InsufficientBalance = "insufficient_balance"

var insufficientBalance = message.Refuse(protocol.QuotaExceeded, InsufficientBalance, "",
	"the prepaid balance does not cover this message; top it up and send again")

// walletDraft is a wallet's part in one draft.
type walletDraft struct {
	drawnName       string
	drawn, reserved *store.Sum
	// charged and parts are today's, and nil until there is a charge.
	charged, parts *store.Sum
	// refusedPrice is the lowest price of one part among the messages that were refused, or 0.
	refusedPrice model.Money
}

func (l *Limits) wallet(m *message.Message) *walletDraft {
	key := Wallet{m.Tenant, m.Currency}
	w := l.wallets[key]
	if w == nil {
		name := key.counter(0, drawn)
		w = &walletDraft{drawnName: name, drawn: l.Draft.Sum(name), reserved: l.Draft.Sum(key.counter(0, reserved))}
		l.wallets[key] = w
	}
	return w
}

// needed is the balance without which a message is refused. A part of a long message needs
// the price of the whole, and one that is free still needs a balance above zero.
func needed(m *message.Message) model.Money {
	if len(m.Fragments) > 0 {
		return max(m.Price*model.Money(m.Fragments[0].Concat.Total), 1)
	}
	return max(m.MostOwed(), 1)
}

func (l *Limits) checkBalance(m *message.Message) *message.Refusal {
	w, amount := l.wallet(m), needed(m)
	if _, ok := l.Draft.Room(w.drawnName, int64(amount), 0); ok {
		return nil
	}
	w.refusedPrice = lowerPrice(w.refusedPrice, m.Price)
	return insufficientBalance
}

// lowerPrice takes 0 for none.
func lowerPrice(a, b model.Money) model.Money { return min(cmp.Or(a, b), cmp.Or(b, a)) }

// hold sets aside so much for a message, in place of what it had.
func (l *Limits) hold(m *message.Message, amount model.Money) {
	w := l.wallet(m)
	w.drawn.Add(int64(amount - m.Held))
	w.reserved.Add(int64(amount - m.Held))
	m.Held = amount
}

// settleBalance follows the message, and not its tenant, which may no longer be prepaid or have that currency.
func (l *Limits) settleBalance(m *message.Message, e *lifecycle.Effects) {
	w := l.wallet(m)
	w.drawn.Add(-int64(e.Unheld))
	w.reserved.Add(-int64(e.Unheld))
	for i := 0; e.Charged>>i != 0; i++ {
		if !e.Charged.Has(i) {
			continue
		}
		if w.charged == nil {
			key, today := Wallet{m.Tenant, m.Currency}, l.days.of(l.Now, l.Config.Billing.TimeZone.Location)
			w.charged, w.parts = l.Draft.Sum(key.counter(today, charged)), l.Draft.Sum(key.counter(today, chargedParts))
		}
		step := m.StepAt(i)
		w.drawn.Add(int64(step.Amount()))
		w.charged.Add(int64(step.Amount()))
		w.parts.Add(int64(step.Parts))
	}
}
