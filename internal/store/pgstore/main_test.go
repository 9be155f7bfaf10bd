package pgstore

import (
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/storetest"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
	"github.com/shortwire-sms/shortwire/protocol"
)

const patience, poll = 30 * time.Second, 20 * time.Millisecond

var base = protocol.FirstID(time.Unix(1_800_000_000, 0))

var postgres testenv.SharedPostgres

func TestMain(m *testing.M) {
	defer postgres.Close()
	m.Run()
}

func open(t testing.TB, url string) *Store {
	t.Helper()
	s, err := Open(t.Context(), url, Options{Node: "test"})
	require.NoError(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

// pair returns two processes' stores on one new database.
func pair(t *testing.T) (a, b *Store) {
	t.Parallel()
	url := postgres.Database(t)
	return open(t, url), open(t, url)
}

var (
	inFlight = storetest.InFlight
	archived = storetest.Archived
	queued   = storetest.Queued
)

// created is a batch of n new messages, with ids from first on.
func created(first protocol.ID, n int, place store.Place) *store.Batch {
	batch := &store.Batch{}
	for i := range protocol.ID(n) {
		batch.Changes = append(batch.Changes, storetest.Move(storetest.NewMessage(first+i), place))
	}
	return batch
}

func moved(records []store.Record, to store.Place) *store.Batch {
	batch := &store.Batch{}
	for _, record := range records {
		batch.Changes = append(batch.Changes, storetest.Move(record, to))
	}
	return batch
}

// value runs a query that yields one value.
func value[T any](t testing.TB, s *Store, sql string, args ...any) T {
	t.Helper()
	found, err := query(t.Context(), s.data, pgx.RowTo[T], sql, args...)
	require.NoError(t, err)
	require.Len(t, found, 1)
	return found[0]
}

func write(t testing.TB, s *Store, batch *store.Batch) {
	t.Helper()
	require.NoError(t, store.Write(t.Context(), s, batch))
}

func read(t *testing.T, s *Store, ids ...protocol.ID) []store.Record {
	t.Helper()
	records, err := s.Records(t.Context(), ids)
	require.NoError(t, err)
	return records
}

func begin(t testing.TB, s *Store) store.Tx {
	tx := s.Begin(t.Context())
	t.Cleanup(tx.Abort)
	return tx
}

func take(t testing.TB, tx store.Tx, queue string, limit int) []store.Record {
	t.Helper()
	heads, err := tx.Take([]store.Want{{Queue: queue, Limit: limit}})
	require.NoError(t, err)
	return heads[0]
}

func abandoned(t *testing.T, s *Store) []store.Record {
	t.Helper()
	tx := begin(t, s)
	defer tx.Abort()
	records, err := tx.Abandoned(100)
	require.NoError(t, err)
	return records
}

// offsets returns the records' ids, less base.
func offsets(records []store.Record) (ids []int) {
	for _, record := range records {
		ids = append(ids, int(record.ID-base))
	}
	return ids
}
