package pebblestore

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
)

// A folder of the released format is migrated in place. Its entries and counters are read
// as they are, and its other tables have first bytes that this format does not use.
const (
	releasedFormat = 3
	releasedTables = "cdilpqtwz"
)

// migratingKey is set for as long as the released tables are there.
var migratingKey = nameKey(nil, metaTable, "migrating")

// beginMigration drafts the mark of a released folder, if the disk has room for both forms
// of its data. Until that is committed with the new format, the released program can still use it.
func (s *Store) beginMigration(e *engine, v *view) error {
	if found, err := v.number(formatKey); found != releasedFormat {
		return err
	}
	if err := s.disk.require(e.db.Metrics().DiskSpaceUsage()*3/2 + s.disk.reserve()); err != nil {
		return fmt.Errorf("its data is from an earlier version and has not been changed, since migrating it takes more room: %w", err)
	}
	e.draft.setNumber(migratingKey, releasedFormat)
	return nil
}

// HasReleased reports whether the folder has released tables, whose records the store does not see.
func (s *Store) HasReleased(ctx context.Context) (bool, error) {
	found, err := query(ctx, s, func(v *view) (uint64, error) { return v.number(migratingKey) })
	return found != 0, err
}

// Row is a key of a released table, and its value.
type Row struct{ Key, Value []byte }

// ReleasedRows returns up to limit rows with keys in [from, to).
func (s *Store) ReleasedRows(ctx context.Context, from, to []byte, limit int) ([]Row, error) {
	return query(ctx, s, func(v *view) ([]Row, error) {
		return scan(v, nil, span{from: from, to: to}, limit, func(key, value []byte) (Row, error) {
			return Row{bytes.Clone(key), bytes.Clone(value)}, nil
		})
	})
}

// DropReleased deletes the released tables, and clears the files of them and of all deleted
// entries. The mark goes last, so a process that dies meanwhile leaves the rest to the next.
func (s *Store) DropReleased(ctx context.Context) error {
	err := s.write(ctx, s.disk.minimum(), func(e *engine, _ *view) error {
		for _, table := range []byte(releasedTables) {
			e.deleteSpan(wholeTable(table))
		}
		// The logs may still have texts from the released tables.
		e.draft.droppedText = true
		return nil
	})
	if err != nil {
		return err
	}
	err = s.use(func(e *engine) error {
		return cmp.Or(e.eraseTexts(ctx), e.db.Compact(ctx, []byte{'a'}, []byte{'z' + 1}, false))
	})
	if err != nil {
		return err
	}
	return s.write(ctx, s.disk.minimum(), func(e *engine, _ *view) error {
		e.draft.delete(migratingKey)
		return nil
	})
}
