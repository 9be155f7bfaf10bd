package pebblestore

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/pause"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// Purge implements store.Store. It first deletes the keys that repeat what is gone, then has Pebble
// write its files again without what has been deleted, and last replaces the logs and the MANIFEST.
func (s *Store) Purge(ctx context.Context, before time.Time) error {
	if !s.purging.TryLock() {
		return store.ErrPurging
	}
	defer s.purging.Unlock()
	for _, step := range []func(context.Context) error{
		func(ctx context.Context) error { return s.retireLogRows(ctx, message.At(before)) },
		s.mergeRedactedPages, s.trimExpiryRows, s.rewriteFiles, s.renewManifest,
	} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return s.use((*engine).renewLogs)
}

var (
	// history grows with the messages kept. Its keys hold no address.
	history = []span{wholeTable(bodyTable), wholeTable(progressTable)}
	// impersonal has the large spaces that hold no address or text, in order.
	impersonal = []span{spaceSpan(store.EntryRange{Space: store.Search}), spaceSpan(store.EntryRange{Space: store.Reports})}
)

func within(spans []span, key []byte) bool {
	return slices.ContainsFunc(spans, func(s span) bool { return bytes.Compare(s.from, key) <= 0 && bytes.Compare(key, s.to) < 0 })
}

// rewriteFiles leaves no deleted key or value in the tables, or in the files of values.
func (s *Store) rewriteFiles(ctx context.Context) error {
	var stale []span
	err := s.use(func(e *engine) error {
		from, err := []byte{0}, e.db.Flush()
		for _, skipped := range append(slices.Clone(impersonal), span{from: []byte{0xff}}) {
			if err = cmp.Or(err, ctx.Err()); err == nil {
				err = e.db.Compact(context.WithoutCancel(ctx), from, skipped.from, true)
			}
			from = skipped.to
		}
		stale = e.staleTables()
		return err
	})
	for i := 0; i < len(stale) && err == nil; i++ {
		if err = s.disk.require(s.disk.reserve()); err == nil {
			err = s.use(func(e *engine) error { return e.rewrite(ctx, stale[i]) })
		}
	}
	return err
}

// staleTables returns the keys of each table that may hold something deleted even after a compaction. That leaves
// dead values in their files, and may move a table whole, with deletions whose keys have addresses.
func (e *engine) staleTables() (stale []span) {
	version, deadBytes := e.db.DebugCurrentVersion(), map[uint64]uint64{}
	for blob := range version.BlobFiles.All() {
		deadBytes[uint64(blob.FileID)] = blob.Physical.ValueSize
	}
	for _, level := range version.Levels {
		for table := range level.All() {
			for _, reference := range table.BlobReferences {
				deadBytes[uint64(reference.FileID)] -= reference.ValueSize
			}
		}
	}
	// The top level has only what was written since the compaction.
	for _, level := range version.Levels[1:] {
		for table := range level.All() {
			first := table.Smallest().UserKey
			keys, isStale := span{from: first, to: append(slices.Clone(table.Largest().UserKey), 0)}, false
			for _, reference := range table.BlobReferences {
				isStale = isStale || deadBytes[uint64(reference.FileID)] != 0
			}
			if !within(history, first) {
				keys, isStale = withoutAddresses(keys), true
			}
			if isStale && !within(impersonal, first) && !slices.ContainsFunc(stale, keys.equals) {
				stale = append(stale, keys)
			}
		}
	}
	return stale
}

// withoutAddresses widens a span to whole tables of keys, or whole spaces of entries. Its
// ends may otherwise hold an address, and rewrite puts them in a file that can outlive it.
func withoutAddresses(keys span) span {
	whole := func(key []byte) span {
		if key[0] == entryTable && len(key) > 1 {
			return spaceSpan(store.EntryRange{Space: store.Space(key[1])})
		}
		return wholeTable(key[0])
	}
	return span{from: whole(keys.from).from, to: whole(keys.to).to}
}

func (s span) equals(other span) bool {
	return bytes.Equal(s.from, other.from) && bytes.Equal(s.to, other.to)
}

// rewrite writes the tables and the values of some keys again. A deletion of range keys, of which there
// are none, changes nothing. But it overlaps each table, so that the compaction cannot leave or merely move any.
func (e *engine) rewrite(ctx context.Context, keys span) error {
	e.movingValues.Store(true)
	defer e.movingValues.Store(false)
	if err := e.db.RangeKeyDelete(keys.from, keys.to, pebble.NoSync); err != nil {
		return err
	}
	return cmp.Or(e.db.Flush(), e.compact(ctx, keys))
}

// renewManifest opens Pebble again, which is the only way to have it begin a new MANIFEST. An
// old one names the first and last keys of tables that are long gone.
func (s *Store) renewManifest(ctx context.Context) error {
	// Waiting for the lock would hold up every call for as long as a compaction or a backup has it.
	for !s.life.TryLock() {
		if err := pause.For(ctx, time.Millisecond); err != nil {
			return err
		}
	}
	defer s.life.Unlock()
	if s.engine == nil || s.engine.readOnly || s.engine.fs.failure() != nil {
		return errors.Join(errors.New("the store takes no writes"), s.trouble)
	}
	if s.trouble = s.resumeWriting(); s.trouble != nil {
		return s.trouble
	}
	return s.disk.folder().RemoveOldManifests()
}
