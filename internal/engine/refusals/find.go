package refusals

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/store"
)

// maxGaps is enough to say that an answer is not the whole truth.
const maxGaps = 100

// Query asks for the refusals of one address.
type Query struct {
	// Tenant is empty for every tenant.
	Tenant, Address string
	// From and To bound the time as [From, To), unless they are zero.
	From, To time.Time
	Limit    int
}

// Record is the refusals of one hour that had the same address, tenant, way in and code.
type Record struct {
	Tenant, Via, Code string
	Count             int64
	First, Last       time.Time
}

// Gap is a time within one day in which a tenant had refusals that left no record.
type Gap struct {
	Tenant      string
	First, Last time.Time
	// Dropped counts refusals, and Unread the requests that were refused before their recipients were read.
	Dropped, Unread int64
}

// Found has the newest first in each list.
type Found struct {
	Records []Record
	// More is set when the limit left out older records.
	More      bool
	Gaps      []Gap
	KeptSince time.Time
}

// Find sees all of this node's refusals, and those that other nodes have had time to store.
func (l *Log) Find(ctx context.Context, q Query) (Found, error) {
	l.flush()
	now := time.Now()
	f := finding{Query: q, store: l.store, Found: Found{KeptSince: l.keptSince(now)}}
	if f.From.Before(f.KeptSince) {
		f.From = f.KeptSince
	}
	newest := now.Add(time.Minute) // Another node's clock may be ahead.
	if f.To.IsZero() || f.To.After(newest) {
		f.To = newest
	}
	unstored := l.unstored()
	for d := dayOf(f.To); f.From.Before(f.To) && d >= dayOf(f.From); d-- {
		if err := f.readDay(ctx, d, unstored[d]); err != nil {
			return Found{}, err
		}
	}
	return f.Found, nil
}

// missedByTenant is one day's.
type missedByTenant map[string]missed

func (m missedByTenant) add(tenant string, more missed) {
	more.add(m[tenant])
	m[tenant] = more
}

// unstored is what the store has yet to hear of, as while it cannot be written.
func (l *Log) unstored() map[unixDay]missedByTenant {
	l.mu.Lock()
	defer l.mu.Unlock()
	days := map[unixDay]missedByTenant{}
	for key, p := range l.pending {
		if days[key.day] == nil {
			days[key.day] = missedByTenant{}
		}
		days[key.day].add(key.tenant, p.missed)
	}
	return days
}

type finding struct {
	Query
	Found
	store store.Reader
}

func (f *finding) wants(tenant string, t tally) bool {
	return (f.Tenant == "" || f.Tenant == tenant) && t.count > 0 && t.first.Time().Before(f.To) && !t.last.Time().Before(f.From)
}

func (f *finding) readDay(ctx context.Context, d unixDay, unstored missedByTenant) error {
	if !f.More {
		if err := f.readRecords(ctx, d); err != nil {
			return err
		}
	}
	if len(f.Gaps) == maxGaps {
		return nil
	}
	return f.readGaps(ctx, d, unstored)
}

func (f *finding) readRecords(ctx context.Context, d unixDay) error {
	records := under(recordsPrefix(d, f.Address))
	for entry, err := range store.Entries(ctx, f.store, records) {
		if err != nil {
			return err
		}
		if r, t := recordOf(&entry, records); f.wants(r.Tenant, t) {
			f.Records = append(f.Records, r)
		}
	}
	slices.SortStableFunc(f.Records, func(a, b Record) int { return b.Last.Compare(a.Last) })
	if f.More = len(f.Records) > f.Limit; f.More {
		f.Records = f.Records[:f.Limit]
	}
	return nil
}

func (f *finding) readGaps(ctx context.Context, d unixDay, tenants missedByTenant) error {
	if tenants == nil {
		tenants = missedByTenant{}
	}
	ledgers := under(ledgersPrefix(d))
	if f.Tenant != "" {
		ledgers = under(ledgers.From + f.Tenant)
	}
	for entry, err := range store.Entries(ctx, f.store, ledgers) {
		if err != nil {
			return err
		}
		tenants.add(tenantOfLedger(entry.Name), decode[ledger](entry.Value).missed)
	}
	for tenant, m := range tenants {
		all := m.dropped
		if all.add(m.unread); f.wants(tenant, all) {
			f.Gaps = append(f.Gaps, Gap{tenant, all.first.Time(), all.last.Time(), m.dropped.count, m.unread.count})
		}
	}
	slices.SortFunc(f.Gaps, func(a, b Gap) int { return cmp.Or(b.Last.Compare(a.Last), cmp.Compare(a.Tenant, b.Tenant)) })
	f.Gaps = f.Gaps[:min(len(f.Gaps), maxGaps)]
	return nil
}
