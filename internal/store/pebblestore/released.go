package pebblestore

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/shortwire-sms/shortwire/internal/store"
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

// isUnmigrated is true before a migration has begun, too.
func isUnmigrated(v *view) (bool, error) {
	found, err := v.number(formatKey)
	if err != nil || found == releasedFormat {
		return true, err
	}
	migrating, err := v.number(migratingKey)
	return migrating != 0, err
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

// DropExpiryRows deletes the rows that list only entries of some spaces that have been cleared.
// Those of the released search index are about as large as it was, and would stay as long as history.
func (s *Store) DropExpiryRows(ctx context.Context, cleared []store.Space) (err error) {
	const rowsAtOnce = 10_000
	kept := func(e store.Entry) bool { return !slices.Contains(cleared, e.Space) }
	for rows, left := wholeTable(expiryTable), 0; left == 0 && err == nil; {
		left = rowsAtOnce
		err = s.write(ctx, s.disk.minimum(), func(e *engine, v *view) error {
			return v.each(rows, func(row, list []byte) (bool, error) {
				listed, err := appendListedKeys(nil, list)
				if err == nil && !slices.ContainsFunc(listed, kept) {
					e.draft.delete(row)
				}
				rows.from, left = append(bytes.Clone(row), 0), left-1
				return left > 0, err
			})
		})
	}
	return err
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
		return cmp.Or(e.eraseTexts(ctx), e.compact(ctx, span{from: []byte{'a'}, to: []byte{'z' + 1}}))
	})
	if err != nil {
		return err
	}
	return s.write(ctx, s.disk.minimum(), func(e *engine, _ *view) error {
		e.draft.delete(migratingKey)
		return nil
	})
}
