package usage

import (
	"context"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// MaxDays is the longest span of one report.
const MaxDays = 400

// ErrSpan refuses a report whose days are out of order or too many.
var ErrSpan = fmt.Errorf("the last day must not be before the first, and a report covers at most %d days", MaxDays)

// A counter's name is its key's fields and then a letter for the measure. The
// label is the tenant's own text, so it comes last, where it may hold anything.
const separator = "\x1f"

// mediumMark puts a medium other than SMS in the field of the channel.
const mediumMark = "\x1e"

func join(fields ...string) string { return strings.Join(fields, separator) + separator }

func (k *Key) counterPrefix() string {
	switch {
	case k.Campaign != "":
		return join("campaign", k.Tenant, k.Campaign)
	case k.Service != "":
		return join("service", strconv.Itoa(int(k.Day)), k.Tenant, hex.EncodeToString([]byte(k.Service)))
	}
	channel := k.Channel
	if k.Medium != medium.SMS {
		channel += mediumMark + k.Medium.String()
	}
	return join("usage", strconv.Itoa(int(k.Day)), k.Tenant, channel, k.Currency, k.CostCurrency, k.Label)
}

// scan calls visit for each counter under prefix, with its name less the last letter.
func scan(ctx context.Context, s store.Store, prefix string, visit func(name string, letter byte, value int64)) error {
	counters, err := s.ScanCounters(ctx, prefix, strings.TrimSuffix(prefix, separator)+"\x20")
	for _, counter := range counters {
		end := len(counter.Name) - 1
		visit(counter.Name[:end-len(separator)], counter.Name[end], counter.Value)
	}
	return err
}

// set ignores a letter that is no measure's.
func (v *Values) set(letter byte, value int64) {
	if measure := Measure(letter - 'a'); measure < measures {
		v[measure] = value
	}
}

// Report returns the rows of the days first to last, in order. An empty tenant
// means all tenants.
func Report(ctx context.Context, s store.Store, tenant string, first, last Day) ([]Row, error) {
	var days []Day
	for day := first; day <= last && len(days) <= MaxDays; day = day.next() {
		days = append(days, day)
	}
	if len(days) == 0 || len(days) > MaxDays {
		return nil, ErrSpan
	}
	if err := Fold(ctx, s); err != nil {
		return nil, err
	}
	var report Tally
	for _, day := range days {
		prefix := join("usage", strconv.Itoa(int(day)))
		if tenant != "" {
			prefix += join(tenant)
		}
		err := scan(ctx, s, prefix, func(name string, letter byte, value int64) {
			f := strings.SplitN(name, separator, 7)
			key := Key{Day: day, Tenant: f[2], Channel: f[3], Currency: f[4], CostCurrency: f[5], Label: f[6]}
			if channel, in, marked := strings.Cut(key.Channel, mediumMark); marked && key.Medium.UnmarshalText([]byte(in)) == nil {
				key.Channel = channel
			}
			report.At(&key).set(letter, value)
		})
		if err != nil {
			return nil, err
		}
	}
	return report.acceptedByChannel(), nil
}

// acceptedByChannel returns the rows with each message accepted under the channel
// that took it or ended it, so that every row adds up. Acceptance itself is stored
// with no channel, as it comes before one is chosen.
func (t *Tally) acceptedByChannel() []Row {
	for i := range t.rows {
		row := &t.rows[i]
		before, ok := t.index[Key{Day: row.Day, Tenant: row.Tenant, Label: row.Label, Medium: row.Medium, Currency: row.Currency}]
		if ok && row.Channel != "" {
			// Finished is the larger for messages that ended before Unsent was counted.
			reached := max(row.Values[Sent]+row.Values[Unsent], row.Values[Finished])
			row.Values[Accepted] += reached
			t.rows[before].Values[Accepted] -= reached
		}
	}
	return slices.DeleteFunc(t.rows, func(r Row) bool { return r.Values == Values{} })
}

// Total adds rows up. Its money means something only if they share a currency.
func Total(rows []Row) Values {
	var total Values
	for i := range rows {
		total.Add(&rows[i].Values)
	}
	return total
}

// OfDay returns a tenant's sums for one day. With a service id of CMPP or SMGP, it
// returns the counts of the messages that were sent under it.
func OfDay(ctx context.Context, s store.Store, tenant, service string, day Day) (Values, error) {
	if service == "" {
		rows, err := Report(ctx, s, tenant, day, day)
		return Total(rows), err
	}
	var values Values
	if err := Fold(ctx, s); err != nil {
		return values, err
	}
	key := Key{Day: day, Tenant: tenant, Service: service}
	err := scan(ctx, s, key.counterPrefix(), func(_ string, letter byte, value int64) { values.set(letter, value) })
	return values, err
}

// Tenants returns the ids of the tenants that have any usage, in order.
func Tenants(ctx context.Context, s store.Store) ([]string, error) {
	if err := Fold(ctx, s); err != nil {
		return nil, err
	}
	found := map[string]bool{}
	err := scan(ctx, s, join("usage"), func(name string, _ byte, _ int64) { found[strings.SplitN(name, separator, 4)[2]] = true })
	delete(found, "")
	return slices.Sorted(maps.Keys(found)), err
}
