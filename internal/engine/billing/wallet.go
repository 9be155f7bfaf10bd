package billing

import (
	"context"
	"strconv"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/engine/usage"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// Wallet names a prepaid tenant's money in one currency. Tenant is an id.
type Wallet struct{ Tenant, Currency string }

// WalletOf returns the wallet from which a tenant's new messages are paid.
func WalletOf(t *model.Tenant) Wallet { return Wallet{t.ID, t.Currency} }

// measure is one of a wallet's counters. The values are stored.
type measure string

const (
	// drawn is charges and reservations less entries. It is the balance negated, so that its ceiling is 0.
	drawn    measure = "drawn"
	reserved measure = "reserved"
	// The rest are counted for each day.
	entered      measure = "entered"
	charged      measure = "charged"
	chargedParts measure = "parts"
)

// A counter's name is the tenant, the day or 0 for all time, the currency and the measure. So one scan
// gives a tenant's balances, or all that a statement needs, as of one moment.
const separator = "\x1f"

func walletPrefix(tenant string) string { return "wallet" + separator + tenant + separator }

func (w Wallet) counter(day usage.Day, m measure) string {
	return walletPrefix(w.Tenant) + strconv.Itoa(int(day)) + separator + w.Currency + separator + string(m)
}

// walletCounter is a counter with its name taken apart.
type walletCounter struct {
	day      usage.Day
	currency string
	measure  measure
	value    int64
}

// scanWallets returns a tenant's counters for all time, and then those of each day before end, in order.
func scanWallets(ctx context.Context, from store.Reader, tenant string, end usage.Day) ([]walletCounter, error) {
	prefix := walletPrefix(tenant)
	found, err := from.ScanCounters(ctx, prefix, prefix+strconv.Itoa(int(end)))
	counters := make([]walletCounter, len(found))
	for i, c := range found {
		fields := strings.Split(c.Name[len(prefix):], separator)
		day, _ := strconv.Atoi(fields[0]) // Only Wallet.counter writes these names.
		counters[i] = walletCounter{usage.Day(day), fields[1], measure(fields[2]), c.Value}
	}
	return counters, err
}

// Funds are what a wallet holds. Reserved has already been taken from Available.
type Funds struct {
	Currency            string
	Available, Reserved model.Money
}

// BalanceOf returns a tenant's funds in one currency.
func BalanceOf(ctx context.Context, from store.Reader, tenant, currency string) (Funds, error) {
	funds, err := fundsOf(ctx, from, []Wallet{{tenant, currency}})
	if err != nil {
		return Funds{}, err
	}
	return funds[0], nil
}

func fundsOf(ctx context.Context, from store.Reader, wallets []Wallet) ([]Funds, error) {
	names := make([]string, 0, 2*len(wallets))
	for _, w := range wallets {
		names = append(names, w.counter(0, drawn), w.counter(0, reserved))
	}
	values, err := from.Counters(ctx, names)
	if err != nil {
		return nil, err
	}
	funds := make([]Funds, len(wallets))
	for i, w := range wallets {
		funds[i] = Funds{w.Currency, model.Money(-values[2*i]), model.Money(values[2*i+1])}
	}
	return funds, nil
}

// AllFunds returns a tenant's funds in each currency in which it has ever had any.
func AllFunds(ctx context.Context, from store.Reader, tenant string) (all []Funds, _ error) {
	counters, err := scanWallets(ctx, from, tenant, 1)
	for _, c := range counters {
		if len(all) == 0 || all[len(all)-1].Currency != c.currency {
			all = append(all, Funds{Currency: c.currency})
		}
		if last := &all[len(all)-1]; c.measure == drawn {
			last.Available = model.Money(-c.value)
		} else {
			last.Reserved = model.Money(c.value)
		}
	}
	return all, err
}
