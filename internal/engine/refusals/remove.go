package refusals

import (
	"context"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/store"
)

// expire removes the days that are wholly past the retention.
func (l *Log) expire(ctx context.Context, now time.Time) error {
	old := store.EntryRange{Space: store.Refusals, To: dayOf(l.keptSince(now)).prefix(), Limit: 1}
	if some, err := l.store.ScanEntries(ctx, old); err != nil || len(some) == 0 {
		return err
	}
	return store.Write(ctx, l.store, &store.Batch{Cleared: []store.EntryRange{old}})
}

// Erase removes an address's records that began by a time: one tenant's, or with "" every tenant's.
// Other nodes may still store some for a few seconds.
func (l *Log) Erase(ctx context.Context, tenant, address string, through time.Time) error {
	l.flush()
	now := time.Now()
	if err := l.expire(ctx, now); err != nil {
		return err
	}
	var deletions []store.EntryWrite
	for d := dayOf(now.Add(-MaxAge)); d <= dayOf(through); d++ {
		records := under(recordsPrefix(d, address))
		for entry, err := range store.Entries(ctx, l.store, records) {
			if err != nil {
				return err
			}
			if r, _ := recordOf(&entry, records); (tenant == "" || r.Tenant == tenant) && !r.First.After(through) {
				deletions = append(deletions, store.EntryWrite{Entry: store.Entry{Key: entry.Key}, Delete: true})
			}
		}
	}
	for some := range slices.Chunk(deletions, commitSize) {
		if err := store.Write(ctx, l.store, &store.Batch{Entries: some}); err != nil {
			return err
		}
	}
	return nil
}
