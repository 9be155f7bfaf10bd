package pgstore

import (
	"cmp"
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/shortwire-sms/shortwire/internal/store"
)

// Entries implements store.Reader.
func (s *Store) Entries(ctx context.Context, keys []store.Key) ([]store.Entry, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	var found []store.Entry
	for _, table := range entryTables {
		var columns byteArrays
		for _, key := range keys {
			if tableOf(key.Space) == table {
				columns = append(columns, keyColumn(key))
			}
		}
		if len(columns) == 0 {
			continue
		}
		rows, err := query(ctx, s.data, scanEntry, table.read, columns)
		if err != nil {
			return nil, err
		}
		found = append(found, rows...)
	}
	return arrange(keys, found, func(e *store.Entry) *store.Key { return &e.Key }), nil
}

// arrange returns a row for each key: the one found, or one that has only the key.
func arrange[K comparable, R any](keys []K, found []R, keyOf func(*R) *K) []R {
	position := make(map[K]int, len(found))
	for i := range found {
		position[*keyOf(&found[i])] = i
	}
	rows := make([]R, len(keys))
	for i, key := range keys {
		if at, ok := position[key]; ok {
			rows[i] = found[at]
		} else {
			*keyOf(&rows[i]) = key
		}
	}
	return rows
}

// Counters implements store.Reader.
func (s *Store) Counters(ctx context.Context, names []string) ([]int64, error) {
	if len(names) == 0 {
		return nil, nil
	}
	columns := make(byteArrays, len(names))
	for i, name := range names {
		columns[i] = []byte(name)
	}
	return query(ctx, s.data, pgx.RowTo[int64], `
		SELECT (SELECT coalesce(sum(value), 0)::bigint FROM counters WHERE name = wanted.name)
		FROM unnest($1::bytea[]) WITH ORDINALITY wanted (name, n) ORDER BY n`, columns)
}

// ScanEntries implements store.Reader.
func (s *Store) ScanEntries(ctx context.Context, r store.EntryRange) ([]store.Entry, error) {
	sql := tableOf(r.Space).scan
	if r.Reverse {
		sql = tableOf(r.Space).scanBackward
	}
	from, to := keyBounds(r)
	return query(ctx, s.data, scanEntry, sql, from, to, max(r.Limit, 0))
}

// ScanCounters implements store.Reader.
func (s *Store) ScanCounters(ctx context.Context, from, to string) ([]store.Counter, error) {
	return query(ctx, s.data, scanCounter,
		`SELECT name, sum(value)::bigint FROM counters WHERE name >= $1 AND name < $2 GROUP BY name ORDER BY name`,
		[]byte(from), []byte(cmp.Or(to, afterAllNames)))
}
