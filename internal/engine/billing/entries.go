package billing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/shortwire-sms/shortwire/internal/engine/usage"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// EntryKind says why a balance was changed by hand. The values are stored.
type EntryKind string

// The kinds of entry.
const (
	TopUp      EntryKind = "top_up"
	Correction EntryKind = "correction"
)

// Entry is a top-up or a correction. It is never changed or removed.
type Entry struct {
	Kind EntryKind `json:"kind"`
	At   time.Time `json:"at"`
	// Day is the date of At in the billing time zone.
	Day      usage.Day   `json:"day"`
	Amount   model.Money `json:"amount"`
	Currency string      `json:"currency"`
	// Reference is unique among a tenant's entries.
	Reference string `json:"reference"`
	Note      string `json:"note"`
	Author    string `json:"author"`
}

// The reasons for which an entry is refused.
var (
	ErrReferenceReused = errors.New("it belongs to another entry")
	ErrNotPrepaid      = errors.New("the tenant is not prepaid; set prepaid first, or give it an opening balance by a correction")
	ErrOtherCurrency   = errors.New("the tenant's balance is in another currency")
	ErrTooLarge        = errors.New("the balance would have more than 12 digits before the point")
)

// maxBalance is the most that model.ParseMoney reads, and leaves sums far from overflowing.
const maxBalance = 1e18 - 1

// The first field of a name in store.Payments. An entry is kept under its reference, and again under its date.
const (
	referenceKind = "r"
	dateKind      = "d"
	levelKind     = "l"
)

func paymentsKey(fields ...string) store.Key {
	return store.Key{Space: store.Payments, Name: strings.Join(fields, "\x00")}
}

func dateKey(w Wallet, day usage.Day, rest ...string) store.Key {
	return paymentsKey(append([]string{dateKind, w.Tenant, w.Currency, strconv.Itoa(int(day))}, rest...)...)
}

// Payment asks for an entry. With no Currency, it is in the tenant's.
type Payment struct {
	Entry
	Tenant *model.Tenant
	// Audit is stored if the entry is.
	Audit store.EntryWrite
}

// Paid is the outcome of a payment.
type Paid struct {
	Entry
	// Repeated is set when the entry was there before.
	Repeated bool
	// Noticed is set when the entry lowered the balance so far that notices were stored with it.
	Noticed bool
	Balance model.Money
}

// Pay stores an entry and changes the balance, unless the reference has been used.
func Pay(ctx context.Context, s store.Store, p *Payment) (Paid, error) {
	for {
		paid, batch, err := p.draft(ctx, s)
		if err == nil {
			// A repeat's batch is empty, and waits until what was read is safe.
			err = store.Write(ctx, s, batch)
		}
		if !errors.Is(err, store.ErrConflict) {
			return paid, err
		}
	}
}

func (p *Payment) draft(ctx context.Context, from store.Reader) (Paid, *store.Batch, error) {
	key := paymentsKey(referenceKind, p.Tenant.ID, p.Reference)
	found, err := from.Entries(ctx, []store.Key{key})
	if err != nil {
		return Paid{}, nil, err
	}
	if found[0].Version != 0 {
		paid, err := p.repeat(ctx, from, &found[0])
		return paid, new(store.Batch), err
	}
	payee, err := p.payee(ctx, from)
	if err != nil {
		return Paid{}, nil, err
	}
	standings, err := Standings(ctx, from, payee)
	if err != nil {
		return Paid{}, nil, err
	}
	standing, entry, wallet := &standings[0], p.Entry, WalletOf(payee)
	if standing.move(entry.Amount, 0); max(standing.Available, -standing.Available) > maxBalance {
		return Paid{}, nil, ErrTooLarge
	}
	entry.Currency = wallet.Currency
	value, err := json.Marshal(entry)
	return Paid{Entry: entry, Noticed: len(standing.notices) > 0, Balance: standing.Available}, &store.Batch{
		Entries: append(standing.writes(), p.Audit,
			store.EntryWrite{Entry: store.Entry{Key: key, Value: value}, Checked: true},
			store.EntryWrite{Entry: store.Entry{Key: dateKey(wallet, entry.Day, fmt.Sprintf("%016x", entry.At.UnixNano()), entry.Reference), Value: value}}),
		Counters: []store.Addition{
			{Name: wallet.counter(0, drawn), Delta: -int64(entry.Amount)}, {Name: wallet.counter(entry.Day, entered), Delta: int64(entry.Amount)},
		},
	}, err
}

func (p *Payment) repeat(ctx context.Context, from store.Reader, stored *store.Entry) (Paid, error) {
	first, err := decodeEntry(stored)
	if err != nil {
		return Paid{}, err
	}
	if first.Kind != p.Kind || first.Amount != p.Amount || first.Currency != cmp.Or(p.Currency, first.Currency) {
		return Paid{}, fmt.Errorf("%w: a %s of %s %s on %s", ErrReferenceReused, strings.ReplaceAll(string(first.Kind), "_", "-"), first.Amount, first.Currency, first.Day)
	}
	funds, err := BalanceOf(ctx, from, p.Tenant.ID, first.Currency)
	return Paid{Entry: first, Repeated: true, Balance: funds.Available}, err
}

// payee returns the tenant as the entry's wallet has it. Nothing is spent in a former currency, so there it is not prepaid.
func (p *Payment) payee(ctx context.Context, from store.Reader) (*model.Tenant, error) {
	t := p.Tenant
	switch {
	case p.Kind == TopUp && !t.Prepaid:
		return nil, ErrNotPrepaid
	case p.Currency == "" || p.Currency == t.Currency:
		return t, nil
	case p.Kind == Correction:
		all, err := AllFunds(ctx, from, t.ID)
		if err != nil || slices.ContainsFunc(all, func(f Funds) bool { return f.Currency == p.Currency }) {
			return &model.Tenant{ID: t.ID, Currency: p.Currency}, err
		}
	}
	return nil, fmt.Errorf("%w, %s", ErrOtherCurrency, t.Currency)
}

func decodeEntry(stored *store.Entry) (entry Entry, _ error) {
	if err := json.Unmarshal(stored.Value, &entry); err != nil {
		return entry, fmt.Errorf("the entry %q is damaged: %w", stored.Name, err)
	}
	return entry, nil
}
