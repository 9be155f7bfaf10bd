package view

import (
	"context"

	"github.com/shortwire-sms/shortwire/internal/engine/billing"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// Funds are a tenant's money in one currency.
type Funds struct {
	// Balance is what can still be spent. Reserved has already been taken from it.
	Balance  string `json:"balance"`
	Reserved string `json:"reserved"`
	Currency string `json:"currency"`
}

// Balance is a tenant's funds, and how near they are to running out.
type Balance struct {
	Tenant     string `json:"tenant"`
	Prepaid    bool   `json:"prepaid"`
	Funds      `json:",inline"`
	LowBalance string `json:"low_balance"`
	// State is "ok", "low" or "exhausted", for a prepaid tenant.
	State           string  `json:"state,omitzero"`
	OtherCurrencies []Funds `json:"other_currencies,omitzero"`
}

func ofFunds(f billing.Funds) Funds {
	return Funds{f.Available.String(), f.Reserved.String(), f.Currency}
}

// OfBalance returns a tenant's balance in its present currency.
func OfBalance(t *model.Tenant, s *billing.Standing) Balance {
	b := Balance{Tenant: t.Name, Prepaid: t.Prepaid, Funds: ofFunds(s.Funds), LowBalance: t.LowBalance.String()}
	switch {
	case !t.Prepaid:
	case s.Stopped():
		b.State = "exhausted"
	case s.Low:
		b.State = "low"
	default:
		b.State = "ok"
	}
	return b
}

// ReadBalance returns a tenant's balance, with what it has left in other currencies.
func ReadBalance(ctx context.Context, from store.Reader, t *model.Tenant) (Balance, error) {
	standings, err := billing.Standings(ctx, from, t)
	if err != nil {
		return Balance{}, err
	}
	b := OfBalance(t, &standings[0])
	all, err := billing.AllFunds(ctx, from, t.ID)
	for _, f := range all {
		if f.Currency != t.Currency && (f.Available != 0 || f.Reserved != 0) {
			b.OtherCurrencies = append(b.OtherCurrencies, ofFunds(f))
		}
	}
	return b, err
}
