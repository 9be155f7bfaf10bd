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
	table, err := query(ctx, s.data, pgx.RowTo[string], "SELECT 'entries'::regclass::oid::text")
	if err != nil {
		return "", err
	}
	first, err := s.Entries(ctx, []store.Key{firstTableKey})
	switch {
	case err != nil || string(first[0].Value) == table[0]:
		return "", err
	case first[0].Version != 0:
		return table[0], nil
	}
	first[0].Value = []byte(table[0])
	err = store.Write(ctx, s, &store.Batch{Entries: []store.EntryWrite{{Entry: first[0], Checked: true}}})
	if errors.Is(err, store.ErrConflict) {
		return "", nil
	}
	return "", err
}
