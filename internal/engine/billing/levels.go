package billing

import (
	"context"

	"github.com/go-json-experiment/json"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// Level is how near a balance is to running out. The last one that was seen is stored,
// so that each fall is told once, whichever node sees it.
type Level struct {
	Low       bool `json:"low"`
	Exhausted bool `json:"exhausted"`
	// Remainder is what was left of an exhausted balance, being too little for one part.
	Remainder model.Money `json:"remainder"`
}

// unfunded is a new wallet's level. It has not fallen there, so nobody is told.
var unfunded = Level{Low: true, Exhausted: true}

// after returns the level once the balance has moved. refusedPrice is that of a part that was refused, or 0.
func (l Level) after(balance, lowBalance, refusedPrice model.Money) Level {
	next := Level{Low: lowBalance > 0 && balance < lowBalance}
	switch {
	case l.Exhausted && balance <= l.Remainder:
		next.Exhausted, next.Remainder = true, l.Remainder
	case balance <= 0 || balance < refusedPrice:
		next.Exhausted, next.Remainder = true, max(balance, 0)
	}
	return next
}

// Standing is a wallet's funds and its level.
type Standing struct {
	Funds
	Level
	tenant *model.Tenant
	// stored is the level as it was read, from an entry of that version.
	stored  Level
	version uint64
	notices []store.EntryWrite
}

// Stopped reports whether the tenant can send nothing. One that has spent some of a Remainder has found cheaper destinations.
func (s *Standing) Stopped() bool {
	return s.Available <= 0 || s.Exhausted && s.Available == s.Remainder
}

func levelKey(w Wallet) store.Key { return paymentsKey(levelKind, w.Tenant, w.Currency) }

// Standings returns each tenant's standing in its present currency.
func Standings(ctx context.Context, from store.Reader, tenants ...*model.Tenant) ([]Standing, error) {
	wallets, keys := make([]Wallet, len(tenants)), make([]store.Key, len(tenants))
	for i, t := range tenants {
		wallets[i], keys[i] = WalletOf(t), levelKey(WalletOf(t))
	}
	// Levels are read first, so that a level is never replaced on the evidence of an older balance.
	entries, err := from.Entries(ctx, keys)
	if err != nil {
		return nil, err
	}
	funds, err := fundsOf(ctx, from, wallets)
	standings := make([]Standing, len(funds))
	for i := range funds {
		stored := unfunded
		if entries[i].Version != 0 {
			_ = json.Unmarshal(entries[i].Value, &stored) // A damaged level costs at most one notice.
		}
		standings[i] = Standing{Funds: funds[i], Level: stored, tenant: tenants[i], stored: stored, version: entries[i].Version}
		standings[i].move(0, 0)
	}
	return standings, err
}

// move changes the balance, and owes the tenant a notice for each line that it falls past.
func (s *Standing) move(amount, refusedPrice model.Money) {
	was, t := s.Level, s.tenant
	s.Available += amount
	s.Level = was.after(s.Available, t.LowBalance, refusedPrice)
	owe := func(fell bool, kind message.NoticeType) {
		if fell && t.Prepaid {
			s.notices = append(s.notices, store.OweNotice(t.ID, message.Notice{Type: kind, Balance: s.Available, LowBalance: t.LowBalance, Currency: s.Currency}))
		}
	}
	owe(s.Low && !was.Low && !was.Exhausted, message.BalanceLow)
	owe(s.Exhausted && !was.Exhausted, message.BalanceExhausted)
}

// changed reports whether there is anything to store.
func (s *Standing) changed() bool {
	return s.Level != s.stored && (s.version != 0 || !s.Exhausted)
}

// writes store the level with its notices. They conflict if anyone else has stored one since it was read.
func (s *Standing) writes() []store.EntryWrite {
	value, _ := json.Marshal(s.Level) // Booleans and a number always encode.
	entry := store.Entry{Key: levelKey(WalletOf(s.tenant)), Version: s.version, Value: value}
	return append(s.notices, store.EntryWrite{Entry: entry, Checked: true})
}
