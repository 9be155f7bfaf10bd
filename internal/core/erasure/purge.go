package erasure

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/shortwire-sms/shortwire/internal/store"
)

const (
	// settleTime lets the store replace its logs in its own time, which delays messages less than forcing it to.
	settleTime = 11 * time.Minute
	// After a purge the next waits restFactor times as long as that took, within these bounds.
	restFactor          = 100
	leastRest, mostRest = 10 * time.Minute, 8 * time.Hour
)

// purgeNeeded notes that the files hold something that had been removed by a time.
func purgeNeeded(at time.Time) store.EntryWrite {
	return put(key(fmt.Sprintf("%s%016x", purgeKind, at.UnixMilli())), at)
}

func purgesNeededBy(at time.Time) store.EntryRange {
	return store.EntryRange{Space: store.Erasures, From: purgeKind, To: purgeNeeded(at).Name + "\x00", Limit: pageSize}
}

func (e *Eraser) purgeIfDue(ctx context.Context) error {
	began := time.Now()
	due := purgesNeededBy(began.Add(-settleTime))
	due.Limit = 1
	if first, err := e.o.Store.ScanEntries(ctx, due); len(first) == 0 {
		if err == nil {
			e.purgeError.Store(nil) // This node or another has purged since.
		}
		return err
	}
	if next, _, err := get[time.Time](ctx, e.o.Store, nextPurgeKey); err != nil || began.Before(next) {
		return err
	}
	err := e.purge(ctx, began.Add(-settleTime))
	if errors.Is(err, store.ErrPurging) {
		return nil
	}
	e.purgeError.Store(&err)
	rest := leastRest
	if err == nil {
		rest = min(max(restFactor*time.Since(began), leastRest), mostRest)
	}
	return errors.Join(err, store.Write(ctx, e.o.Store, &store.Batch{Entries: []store.EntryWrite{put(nextPurgeKey, time.Now().Add(rest))}}))
}

// PurgeError is why this node's last purge failed, while its work is still to be done.
func (e *Eraser) PurgeError() error {
	if err := e.purgeError.Load(); err != nil {
		return *err
	}
	return nil
}

// Purge clears the store's files now of all that has been removed.
// If that is cut short, another follows by itself.
func (e *Eraser) Purge(ctx context.Context) error {
	now := time.Now()
	if err := store.Write(ctx, e.o.Store, &store.Batch{Entries: []store.EntryWrite{purgeNeeded(now)}}); err != nil {
		return err
	}
	return e.purge(ctx, now)
}

// purge deletes only the notes that it read before it began, whatever other nodes' clocks say.
func (e *Eraser) purge(ctx context.Context, before time.Time) error {
	began := time.Now()
	var settled store.Batch
	for entry, err := range store.Entries(ctx, e.o.Store, purgesNeededBy(before)) {
		if err != nil {
			return err
		}
		settled.Entries = append(settled.Entries, store.EntryWrite{Entry: store.Entry{Key: entry.Key}, Delete: true})
	}
	if err := e.o.Store.Purge(ctx, before); err != nil {
		return err
	}
	e.o.Log.Info().Dur("took", time.Since(began)).Msg("the store's files have been purged of erased addresses and dropped texts")
	return store.Write(ctx, e.o.Store, &settled)
}
