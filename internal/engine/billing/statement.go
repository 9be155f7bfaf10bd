package billing

import (
	"context"

	"github.com/shortwire-sms/shortwire/internal/engine/usage"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// Statement is what happened to a wallet on the days First to Last.
type Statement struct {
	Wallet
	First, Last usage.Day
	Opening     model.Money
	// Entries and Charges are in the order of their days.
	Entries []Entry
	Charges []DayCharge
	// Reserved is 0 for days that are over.
	Reserved model.Money
}

// DayCharge is what a wallet paid for messages on one day.
type DayCharge struct {
	Day    usage.Day
	Parts  int64
	Amount model.Money
}

// ReadStatement returns a wallet's statement.
func ReadStatement(ctx context.Context, from store.Reader, w Wallet, first, last, today usage.Day) (*Statement, error) {
	s := &Statement{Wallet: w, First: first, Last: last}
	// The counters are read first, so that no charge is shown without the top-up that paid for it.
	counters, err := scanWallets(ctx, from, w.Tenant, last+1)
	if err != nil {
		return nil, err
	}
	for _, c := range counters {
		if c.currency == w.Currency && (c.day != 0 || today <= last) {
			s.add(c)
		}
	}
	days := store.EntryRange{Space: store.Payments, From: dateKey(w, first).Name, To: dateKey(w, last+1).Name, Limit: store.JournalPage}
	for stored, err := range store.Entries(ctx, from, days) {
		var entry Entry
		if err == nil {
			entry, err = decodeEntry(&stored)
		}
		if err != nil {
			return nil, err
		}
		s.Entries = append(s.Entries, entry)
	}
	return s, nil
}

func (s *Statement) add(c walletCounter) {
	switch amount, earlier := model.Money(c.value), c.day < s.First; {
	case c.measure == reserved:
		s.Reserved = amount
	case c.measure == entered && earlier:
		s.Opening += amount
	case c.measure == charged && earlier:
		s.Opening -= amount
	case c.measure == charged:
		s.chargeOf(c.day).Amount = amount
	case c.measure == chargedParts && !earlier:
		s.chargeOf(c.day).Parts = c.value
	}
}

func (s *Statement) chargeOf(day usage.Day) *DayCharge {
	if n := len(s.Charges); n == 0 || s.Charges[n-1].Day != day {
		s.Charges = append(s.Charges, DayCharge{Day: day})
	}
	return &s.Charges[len(s.Charges)-1]
}

// Entered sums the entries of one kind.
func (s *Statement) Entered(kind EntryKind) (sum model.Money) {
	for i := range s.Entries {
		if s.Entries[i].Kind == kind {
			sum += s.Entries[i].Amount
		}
	}
	return sum
}

// Charged sums the charges.
func (s *Statement) Charged() (sum model.Money) {
	for _, charge := range s.Charges {
		sum += charge.Amount
	}
	return sum
}

// Closing is the balance at the end of Last, or now if that is earlier.
func (s *Statement) Closing() model.Money {
	return s.Opening + s.Entered(TopUp) + s.Entered(Correction) - s.Charged() - s.Reserved
}
