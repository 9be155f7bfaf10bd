package pgstore

import (
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/storetest"
	"github.com/shortwire-sms/shortwire/protocol"
)

func TestTakenRecordsAreHiddenFromOthers(t *testing.T) {
	a, b := pair(t)
	write(t, a, created(base, 5, store.Place{Stage: message.Waiting, Queue: "q", Wake: 10}))
	first, second := begin(t, a), begin(t, b)
	require.Equal(t, []int{0, 1}, offsets(take(t, first, "q", 2)))
	due, _, err := second.Due(10, 2)
	require.NoError(t, err)
	require.Equal(t, []int{2, 3}, offsets(due))
	require.Equal(t, []int{0, 1, 4}, offsets(take(t, first, "q", 5)))
	first.Abort()
	require.Equal(t, []int{0, 1, 2, 3, 4}, offsets(take(t, second, "q", 5)))
}

func TestTheSecondWriterConflictsAndWritesNothing(t *testing.T) {
	a, b := pair(t)
	write(t, a, created(base, 1, queued("q")))
	stale := read(t, b, base)
	write(t, a, moved(stale, queued("other")))

	batch := moved(stale, inFlight)
	batch.Changes = append(batch.Changes, created(base+1, 1, inFlight).Changes...)
	require.ErrorIs(t, store.Write(t.Context(), b, batch), store.ErrConflict)
	records := read(t, b, base, base+1)
	require.Equal(t, queued("other"), records[0].Place)
	require.Zero(t, records[1].Version)
}

func TestCreatingConflictsWithARecordInAnyStage(t *testing.T) {
	a, b := pair(t)
	places := []store.Place{queued("q"), inFlight, archived}
	for i, place := range places {
		write(t, a, created(base+protocol.ID(i), 1, place))
		for _, again := range places {
			require.ErrorIs(t, store.Write(t.Context(), b, created(base+protocol.ID(i), 1, again)), store.ErrConflict)
		}
	}
}

func TestRacingProcessesClaimEachRecordOnce(t *testing.T) {
	a, b := pair(t)
	const rounds, each = 40, 10
	var claims atomic.Int64
	var group errgroup.Group
	for i, s := range []*Store{a, b} {
		group.Go(func() error {
			for round := 0; claims.Load() < 2*rounds*each; round++ {
				tx := s.Begin(t.Context())
				heads, err := tx.Take([]store.Want{{Queue: "q", Limit: each + 1}})
				if err != nil {
					return err
				}
				batch := moved(heads[0], inFlight)
				if round < rounds { // Falling ids land below the heads.
					batch.Changes = append(batch.Changes, created(base-protocol.ID((2*round+i)*each), each, queued("q")).Changes...)
				}
				if err := errors.Join(tx.Commit(batch), s.advanceHeads(t.Context())); err != nil {
					claims.Store(2 * rounds * each)
					return err
				}
				claims.Add(int64(len(heads[0])))
			}
			return nil
		})
	}
	require.NoError(t, group.Wait())
	require.EqualValues(t, 2*rounds*each, claims.Load())
	queues, err := a.Queues(t.Context())
	require.NoError(t, err)
	require.Empty(t, queues)
}

func TestACeilingHoldsAcrossProcesses(t *testing.T) {
	a, b := pair(t)
	write(t, a, &store.Batch{Counters: []store.Addition{{Name: "quota", Delta: 5}}})
	var group errgroup.Group
	for _, s := range []*Store{a, b, a, b} {
		group.Go(func() (err error) {
			for err == nil {
				err = store.Write(t.Context(), s, &store.Batch{Counters: []store.Addition{{Name: "quota", Delta: 1, Ceiling: 30}}})
			}
			return err
		})
	}
	require.ErrorIs(t, group.Wait(), store.ErrConflict)
	values, err := b.Counters(t.Context(), []string{"quota"})
	require.NoError(t, err)
	require.Equal(t, []int64{30}, values)
}

func TestAddingToAQueueWakesOtherProcesses(t *testing.T) {
	a, b := pair(t)
	expect := func(s *Store, queue string) {
		select {
		case woken := <-s.Wakeups():
			require.Equal(t, queue, woken)
		case <-time.After(patience):
			require.Fail(t, "no wake-up")
		}
	}
	write(t, a, created(base, 1, queued("from:a")))
	expect(b, "from:a")
	write(t, b, created(base+1, 1, queued("from b")))
	expect(a, "from b")
}

func TestAnOutdatedChangeOfARecordInFlightConflicts(t *testing.T) {
	a, b := pair(t)
	write(t, a, created(base, 3, inFlight))
	stale := read(t, a, base, base+1, base+2)
	write(t, a, moved(stale[:1], inFlight))
	require.NoError(t, a.Renew(t.Context()))
	write(t, b, moved(stale[1:2], queued("q")))
	for _, outdated := range [][]store.Record{stale[:1], stale[1:2], stale[1:], stale} {
		require.ErrorIs(t, store.Write(t.Context(), a, moved(outdated, archived)), store.ErrConflict)
	}
	write(t, a, moved(stale[2:], archived))
	require.Equal(t, []int{0}, offsets(abandoned(t, b)))
}

func TestAbandonedRecordsGoToOneProcess(t *testing.T) {
	a, b := pair(t)
	write(t, a, created(base, 3, inFlight))
	require.NoError(t, a.Renew(t.Context()))
	first := begin(t, a)
	records, err := first.Abandoned(2)
	require.NoError(t, err)
	require.Empty(t, abandoned(t, b))
	require.NoError(t, first.Commit(moved(records, queued("q"))))
	require.Equal(t, []int{2}, offsets(abandoned(t, b)))
}

func TestInFlightWaitsForACommitWhoseAnswerWasLost(t *testing.T) {
	t.Parallel()
	s := open(t, postgres.Database(t))
	slow, err := s.Connect(t.Context())
	require.NoError(t, err)
	defer slow.Close(t.Context())
	writes, err := newRecordWrites(created(base, 1, inFlight).Changes, true)
	require.NoError(t, err)
	statements := s.lease.Load().guard()
	writes.queue(statements, s.lease.Load())
	unfinished, err := slow.Begin(t.Context())
	require.NoError(t, err)
	require.NoError(t, unfinished.SendBatch(t.Context(), statements).Close())

	var ids []protocol.ID
	var group errgroup.Group
	group.Go(func() (err error) {
		ids, err = s.Begin(t.Context()).InFlight()
		return err
	})
	require.Eventually(t, func() bool {
		return value[bool](t, s, `SELECT EXISTS (SELECT FROM pg_stat_activity WHERE application_name = $1 AND wait_event = 'advisory')`, s.process)
	}, statementTimeout/2, poll)
	require.NoError(t, errors.Join(unfinished.Commit(t.Context()), group.Wait()))
	require.Equal(t, []protocol.ID{base}, ids)
}

func TestEitherProcessMayEndAMessageButOnlyOne(t *testing.T) {
	a, b := pair(t)
	batch := created(base, 1, storetest.Timed(5))
	storetest.Accept(batch.Changes[0].Message, 9)
	write(t, a, batch)
	var found [2][]store.Record
	for i, s := range []*Store{a, b} {
		var err error
		found[i], err = begin(t, s).Awaiting([]message.ReceiptKey{9})
		require.NoError(t, err)
		require.True(t, found[i][0].Brief)
	}
	write(t, b, moved(found[1], archived))
	require.ErrorIs(t, store.Write(t.Context(), a, moved(found[0], archived)), store.ErrConflict)
}

func TestDueAsksAgainSoonForOtherProcessesTimers(t *testing.T) {
	a, b := pair(t)
	next := func() message.Time {
		_, next, err := begin(t, a).Due(1000, 10)
		require.NoError(t, err)
		return next
	}
	write(t, b, created(base, 1, storetest.Timed(9000)))
	require.EqualValues(t, 1500, next())
	write(t, b, created(base+1, 1, storetest.Timed(1020)))
	require.EqualValues(t, 1020, next())
}

func TestClearingMayTakeLongerThanOtherStatements(t *testing.T) {
	t.Parallel()
	s := open(t, postgres.Database(t))
	write(t, s, &store.Batch{Entries: []store.EntryWrite{{Entry: store.Entry{Key: store.Key{Space: store.Search}}}}})
	require.NoError(t, s.data.exec(t.Context(), `CREATE FUNCTION unhurried() RETURNS trigger LANGUAGE plpgsql AS $$
		BEGIN ASSERT current_setting('statement_timeout') = '0'; RETURN old; END $$`))
	require.NoError(t, s.data.exec(t.Context(), `CREATE TRIGGER unhurried BEFORE DELETE ON entries FOR EACH ROW EXECUTE FUNCTION unhurried()`))
	write(t, s, &store.Batch{Cleared: []store.EntryRange{{Space: store.Search}}})
	require.Equal(t, "8s", value[string](t, s, `SHOW statement_timeout`))
}

func TestARecordThatStaysInFlightRemainsItsSenders(t *testing.T) {
	sender, other := pair(t)
	write(t, sender, created(base, 4, inFlight))
	before := read(t, sender, base)
	batch := moved(read(t, other, base, base+1), inFlight)
	batch.Changes = append(batch.Changes, moved(read(t, other, base+2), archived).Changes...)
	write(t, other, batch)
	require.ErrorIs(t, store.Write(t.Context(), sender, moved(before, archived)), store.ErrConflict)
	write(t, sender, moved(read(t, sender, base), archived))

	require.Empty(t, abandoned(t, other))
	require.NoError(t, sender.Renew(t.Context()))
	require.ElementsMatch(t, []int{1, 3}, offsets(abandoned(t, other)))
}
