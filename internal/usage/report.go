package usage

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/store"
)

// MaxDays is the longest span of one report.
const MaxDays = 400

// ErrSpan refuses a report whose days are out of order or too many.
var ErrSpan = fmt.Errorf("the last day must not be before the first, and a report covers at most %d days", MaxDays)

// A counter's name is its key's fields and then a letter for the measure. The
// label is the tenant's own text, so it comes last, where it may hold anything.
const separator = "\x1f"

func join(fields ...string) string { return strings.Join(fields, separator) + separator }

func (k *Key) counterPrefix() string {
	if k.Campaign != "" {
		return join("campaign", k.Tenant, k.Campaign)
	}
	return join("usage", strconv.Itoa(int(k.Day)), k.Tenant, k.Channel, k.Currency, k.CostCurrency, k.Label)
}

// scan calls visit for each counter under prefix, with its name less the measure.
func scan(ctx context.Context, s store.Store, prefix string, visit func(name string, m Measure, value int64)) error {
	counters, err := s.ScanCounters(ctx, prefix, strings.TrimSuffix(prefix, separator)+"\x20")
	for _, counter := range counters {
		end := len(counter.Name) - 1
		if measure := Measure(counter.Name[end] - 'a'); measure < measures {
			visit(counter.Name[:end-len(separator)], measure, counter.Value)
		}
	}
	return err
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
		err := scan(ctx, s, prefix, func(name string, measure Measure, value int64) {
			f := strings.SplitN(name, separator, 7)
			key := Key{Day: day, Tenant: f[2], Channel: f[3], Currency: f[4], CostCurrency: f[5], Label: f[6]}
			report.At(&key)[measure] = value
		})
		if err != nil {
			return nil, err
		}
	}
	return report.rows, nil
}

// Total adds rows up. Its money means something only if they share a currency.
func Total(rows []Row) Values {
	var total Values
	for i := range rows {
		total.add(&rows[i].Values)
	}
	return total
}

// OfCampaign returns one campaign's counts of messages.
func OfCampaign(ctx context.Context, s store.Store, tenant, campaign string) (Values, error) {
	var values Values
	if err := Fold(ctx, s); err != nil {
		return values, err
	}
	key := Key{Tenant: tenant, Campaign: campaign}
	err := scan(ctx, s, key.counterPrefix(), func(_ string, measure Measure, value int64) { values[measure] = value })
	return values, err
}
