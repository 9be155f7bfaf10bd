package pgstore

import (
	"errors"
	"math"
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

func TestHistoryLeavesByPartitionAndMayArriveLate(t *testing.T) {
	a, b := pair(t)
	old := protocol.FirstID(base.Time().AddDate(0, 0, -10))
	for _, id := range []protocol.ID{1, old, base, math.MaxUint64} {
		write(t, a, created(id, 1, archived))
	}
	write(t, a, created(old+1, 1, inFlight))
	require.NoError(t, b.Sweep(t.Context(), base.Time(), base.Time()))
	var versions []uint32
	for _, record := range read(t, a, 1, old, old+1, base, math.MaxUint64) {
		versions = append(versions, record.Version)
	}
	require.Equal(t, []uint32{0, 0, 1, 1, 1}, versions)

	write(t, a, moved(read(t, a, old+1), archived))
	require.Equal(t, archived, read(t, b, old+1)[0].Place)
}

func TestSweepForgetsEmptyQueuesOnly(t *testing.T) {
	a, b := pair(t)
	write(t, a, created(base, 2, queued("emptied")))
	write(t, a, created(base+2, 2, queued("kept")))
	write(t, b, moved(read(t, b, base, base+1, base+2), inFlight))
	require.NoError(t, a.Close())
	require.NoError(t, b.advanceHeads(t.Context()))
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
	write(t, s, created(base-others, others, store.Place{Stage: message.Waiting, Queue: "r", Wake: 99}))
	write(t, s, created(base, dead, store.Place{Stage: message.Waiting, Queue: "q", Wake: 1}))
	write(t, s, created(base+dead, 2, store.Place{Stage: message.Waiting, Queue: "q", Wake: 2}))
	tx := begin(t, s)
	require.NoError(t, tx.Commit(moved(take(t, tx, "q", dead), store.Place{})))
	require.NoError(t, s.advanceHeads(t.Context()))

	tx = begin(t, s)
	readHeads := func() int {
		require.Equal(t, []int{dead, dead + 1}, offsets(take(t, tx, "q", 10)))
		require.Len(t, take(t, tx, "r", 2), 2)
		require.Empty(t, take(t, tx, "a", 2))
		return pagesRead(t, tx)
	}
	before := readHeads()
	pages := readHeads() - before
	require.Positive(t, pages)
	require.Less(t, pages, 40)
}

func TestAShorterRetentionGivesSpaceBack(t *testing.T) {
	for name, later := range map[string]time.Duration{"of the partition in use": time.Minute, "of an old partition": 240 * time.Hour} {
		t.Run(name, func(t *testing.T) {
			a, b := pair(t)
			const count = 20_000
			keep, batch := base.Time().Add(later), created(base, count, archived)
			for i := 0; i < count; i += 100 {
				batch.Changes[i].Place = []store.Place{inFlight, queued("q")}[i/100%2]
			}
			write(t, a, batch)
			write(t, a, created(protocol.FirstID(keep), 10, archived))
			size := func() int {
				return value[int](t, a, `SELECT coalesce(sum(pg_total_relation_size(inhrelid)), 0)::bigint FROM pg_inherits`)
			}
			tables := func() string {
				return value[string](t, a, `SELECT array_agg(inhrelid ORDER BY inhrelid)::text FROM pg_inherits`)
			}
			full := size()
			require.NoError(t, b.Sweep(t.Context(), keep, keep))
			require.Less(t, size(), full/10)
			require.Equal(t, count/100+10, value[int](t, a, `SELECT count(*) FROM messages`))
			require.Equal(t, batch.Changes[100].Message.Content, read(t, a, base+100)[0].Message.Content)

			before := tables()
			require.NoError(t, b.Sweep(t.Context(), keep, keep))
			require.Equal(t, before, tables(), "a sweep with nothing to do made the partitions again")
		})
	}
}

func TestSweepsLoseNothingThatIsWrittenMeanwhile(t *testing.T) {
	a, b := pair(t)
	const rounds, each = 30, 20
	keep := base.Time().AddDate(0, 0, 10)
	// One body makes the partition large enough to be made again for its live messages.
	large := func(id protocol.ID) *store.Change {
		c := created(id, 1, archived).Changes[0]
		noise := make([]byte, 3<<20)
		_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
		c.Message.Content.Body = string(noise)
		return c
	}
	// A sweep gives up a lock that it has awaited for half a second, and a node then sweeps again.
	sweep := func(s *Store) (err error) {
		const tries, lockNotAvailable = 20, "55P03"
		for range tries {
			err = s.Sweep(t.Context(), keep, keep)
			if refusal, ok := errors.AsType[*pgconn.PgError](err); !ok || refusal.Code != lockNotAvailable {
				break
			}
		}
		return err
	}
	var done atomic.Bool
	var group errgroup.Group
	defer done.Store(true)
	group.Go(func() (err error) {
		for err == nil && !done.Load() {
			err = sweep(b)
		}
		return err
	})
	for round := range protocol.ID(rounds) {
		first := base + round*100
		batch := created(first, each, inFlight)
		batch.Changes = append(batch.Changes, large(first+each))
		write(t, a, batch)
		write(t, a, moved(read(t, a, first, first+1), queued("q")))
		write(t, a, moved(read(t, a, first+2), archived))
	}
	done.Store(true)
	require.NoError(t, errors.Join(group.Wait(), sweep(a)))
	require.Equal(t, rounds*(each-1), value[int](t, a, `SELECT count(*) FROM bodies`))
	require.Zero(t, value[int](t, a, `SELECT count(*) FROM outcomes`))
}
