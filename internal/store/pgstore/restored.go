package pgstore

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/shortwire-sms/shortwire/internal/store"
)

var firstTableKey = store.Key{Space: store.Cluster, Name: "first-table"}

// RestoredFrom implements store.Store. Restoring a dump gives every table a new
// object id, which a standby and pg_upgrade do not.
func (s *Store) RestoredFrom(ctx context.Context) (string, error) {
	// Purge changes the two together, so they are read together.
	type ids struct{ Table, First string }
	found, err := query(ctx, s.data, pgx.RowToStructByPos[ids],
		`SELECT 'entries'::regclass::oid::text, coalesce((SELECT encode(value, 'escape') FROM entries WHERE key = $1), '')`, keyColumn(firstTableKey))
	switch {
	case err != nil || found[0].First == found[0].Table:
		return "", err
	case found[0].First != "":
		return found[0].Table, nil
	}
	first := store.Entry{Key: firstTableKey, Value: []byte(found[0].Table)}
	err = store.Write(ctx, s, &store.Batch{Entries: []store.EntryWrite{{Entry: first, Checked: true}}})
	if errors.Is(err, store.ErrConflict) {
		return "", nil
	}
	return "", err
}
