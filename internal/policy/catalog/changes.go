package catalog

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/store"
)

// In a shared store each change takes the next number from the head entry, and
// logs under it the names that it wrote. Followers read those names afresh.
// The committer cannot wait for a number, so it stores a second entry under unloggedPrefix
// beside an opt-out, and whichever node sees that entry first moves it to the log.
const (
	headName       = "H"
	logPrefix      = "L"
	unloggedPrefix = "N"

	pollInterval = 250 * time.Millisecond
	logRetention = 7 * 24 * time.Hour
)

type head struct{ change, version uint64 }

func logName(change uint64) string { return fmt.Sprintf("%s%016x", logPrefix, change) }

func (c *Catalog) readHead(ctx context.Context) (head, error) {
	entries, err := c.store.Entries(ctx, []store.Key{key(headName)})
	if err != nil || entries[0].Version == 0 {
		return head{}, err
	}
	change, err := document[uint64](entries[0])
	return head{change, entries[0].Version}, err
}

// commit stores what prepare returns, with the act if there is one. It calls
// prepare again when another node's change comes between.
func (c *Catalog) commit(ctx context.Context, act *Act, prepare func() ([]store.EntryWrite, error)) error {
	if err := c.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer c.turn.Release(1)
	for {
		if err := c.catchUp(ctx); err != nil {
			return err
		}
		writes, err := prepare()
		var stored error
		switch {
		case err == nil && len(writes) > 0:
			stored = c.write(ctx, act, writes)
		case act != nil:
			// "Nothing to change" is an answer too, so it waits until what it read is safe.
			stored = store.Write(ctx, c.store, new(store.Batch))
		}
		if !errors.Is(stored, store.ErrConflict) {
			return cmp.Or(stored, err)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
}

func (c *Catalog) write(ctx context.Context, act *Act, writes []store.EntryWrite) error {
	batch := store.Batch{Entries: writes}
	// A notice to a tenant that goes with the change is no part of the catalog.
	writes = slices.DeleteFunc(slices.Clone(writes), func(w store.EntryWrite) bool { return w.Space != store.Catalog })
	if act != nil {
		batch.Entries = append(batch.Entries, c.AuditWrite(*act))
	}
	if c.shared {
		batch.Entries = append(batch.Entries, c.logEntries(writes)...)
	}
	if err := store.Write(ctx, c.store, &batch); err != nil {
		return err
	}
	for _, write := range writes {
		c.remember(write.Name, write.Value)
	}
	return nil
}

func (c *Catalog) logEntries(writes []store.EntryWrite) []store.EntryWrite {
	names := make([]string, len(writes))
	for i, write := range writes {
		names[i] = write.Name
		if write.Name[:1] == unloggedPrefix {
			names[i] = write.Name[1:]
		}
	}
	next := c.head.change + 1
	logged := set(logName(next), encode(names))
	logged.Expires = time.Now().Add(logRetention).Unix()
	advanced := set(headName, encode(next))
	advanced.Checked, advanced.Version = true, c.head.version
	return []store.EntryWrite{advanced, logged}
}

// encode is for the types that JSON can always hold.
func encode[T uint64 | []string | Act | keysHead](value T) []byte {
	encoded, _ := json.Marshal(value)
	return encoded
}

func (c *Catalog) catchUp(ctx context.Context) error {
	if !c.shared {
		return nil
	}
	latest, err := c.readHead(ctx)
	if err != nil {
		return err
	}
	for c.head.change < latest.change {
		logged, err := c.store.ScanEntries(ctx, store.EntryRange{
			Space: store.Catalog, From: logName(c.head.change + 1), To: logName(latest.change + 1), Limit: 64,
		})
		if err != nil {
			return err
		}
		if len(logged) == 0 || logged[len(logged)-1].Name != logName(c.head.change+uint64(len(logged))) {
			c.log.Warn().Msg("catalog changes expired before this node read them; loading it afresh")
			return c.reload(ctx)
		}
		if err := c.replay(ctx, logged); err != nil {
			return err
		}
	}
	c.head = latest
	return nil
}

func (c *Catalog) replay(ctx context.Context, logged []store.Entry) error {
	for _, change := range logged {
		names, err := document[[]string](change)
		if err != nil {
			return err
		}
		entries, err := c.entries(ctx, names)
		if err != nil {
			return err
		}
		for i, entry := range entries {
			c.remember(names[i], entry.Value)
		}
		c.head.change++
	}
	return nil
}

func (c *Catalog) follow(ctx context.Context) {
	c.repeat(ctx, pollInterval, "cannot follow the catalog; using what this node last read", func() error {
		return c.commit(ctx, nil, func() ([]store.EntryWrite, error) { return c.takeUnlogged(ctx) })
	})
}

// repeat runs a chore until ctx ends, and logs a warning at the first of each run of failures.
func (c *Catalog) repeat(ctx context.Context, interval time.Duration, warning string, chore func() error) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for failing := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		err := chore()
		if err != nil && !failing && ctx.Err() == nil {
			c.log.Warn().Err(err).Msg(warning)
		}
		failing = err != nil
	}
}

func (c *Catalog) takeUnlogged(ctx context.Context) ([]store.EntryWrite, error) {
	unlogged, err := c.store.ScanEntries(ctx, store.EntryRange{
		Space: store.Catalog, From: unloggedPrefix, To: unloggedPrefix + "\xff", Limit: chunk,
	})
	writes := make([]store.EntryWrite, len(unlogged))
	for i, entry := range unlogged {
		writes[i] = set(entry.Name, nil)
	}
	return writes, err
}
