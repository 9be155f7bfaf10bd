package pgstore

import (
	"math"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

func TestHistoryLeavesByPartitionAndMayArriveLate(t *testing.T) {
	a, b := pair(t)
	old := protocol.FirstID(base.Time().AddDate(0, 0, -10))
	for _, id := range []protocol.ID{1, old, base, math.MaxUint64} {
		write(t, a, created(id, 1, history))
	}
	write(t, a, created(old+1, 1, claimed))
	require.NoError(t, b.Sweep(t.Context(), base.Time(), base.Time()))
	var versions []uint32
	for _, record := range read(t, a, 1, old, old+1, base, math.MaxUint64) {
		versions = append(versions, record.Version)
	}
	require.Equal(t, []uint32{0, 0, 1, 1, 1}, versions)

	write(t, a, moved(read(t, a, old+1), history))
	require.Equal(t, history, read(t, b, old+1)[0].Place)
}

func TestSweepForgetsEmptyQueuesOnly(t *testing.T) {
	a, b := pair(t)
	write(t, a, created(base, 2, queued("emptied")))
	write(t, a, created(base+2, 2, queued("kept")))
	write(t, b, moved(read(t, b, base, base+1, base+2), claimed))
	require.NoError(t, a.Close())
	require.NoError(t, b.raiseFloors(t.Context()))
	require.Eventually(t, func() bool {
		require.NoError(t, b.Sweep(t.Context(), time.Time{}, time.Time{}))
		names, err := query(t.Context(), b.data, pgx.RowTo[string], "SELECT DISTINCT queue FROM queues")
		return err == nil && len(names) == 1
	}, patience, poll)
	queues, err := b.Queues(t.Context())
	require.NoError(t, err)
	require.Equal(t, []store.QueueStat{{Queue: "kept", Depth: 1, Oldest: base + 3}}, queues)
}

// pagesRead counts the pages that a transaction has fetched from waiting and its indexes.
func pagesRead(t *testing.T, started store.Tx) (pages int) {
	t.Helper()
	require.NoError(t, started.(*tx).conn.QueryRow(t.Context(), `SELECT sum(pg_stat_get_xact_blocks_fetched(oid))::int
		FROM pg_class WHERE relname LIKE 'waiting%'`).Scan(&pages))
	return pages
}

func TestReadingAHeadTouchesFewPages(t *testing.T) {
	t.Parallel()
	s := open(t, postgres.Database(t))
	const dead, others = 20_000, 20_000
	// Plans and statistics date from when the table was empty.
	require.NoError(t, s.data.exec(t.Context(), "ALTER TABLE waiting SET (autovacuum_enabled = false)"))
	require.NoError(t, s.data.exec(t.Context(), "ANALYZE waiting"))
	write(t, s, created(base-others, others, store.Place{Stage: store.Waiting, Queue: "r", Wake: 99}))
	write(t, s, created(base, dead, store.Place{Stage: store.Waiting, Queue: "q", Wake: 1}))
	write(t, s, created(base+dead, 2, store.Place{Stage: store.Waiting, Queue: "q", Wake: 2}))
	tx := begin(t, s)
	require.NoError(t, tx.Commit(moved(take(t, tx, "q", dead), store.Place{})))
	require.NoError(t, s.raiseFloors(t.Context()))

	tx = begin(t, s)
	readHeads := func() int {
		require.Equal(t, []int{dead, dead + 1}, offsets(take(t, tx, "q", 10)))
		require.Len(t, take(t, tx, "r", 2), 2)
		require.Empty(t, take(t, tx, "a", 2))
		due, err := tx.Due(time.UnixMilli(100), 2)
		require.NoError(t, err)
		require.Equal(t, []int{dead, dead + 1}, offsets(due))
		return pagesRead(t, tx)
	}
	before := readHeads()
	pages := readHeads() - before
	require.Positive(t, pages)
	require.Less(t, pages, 40)
}
