package pgstore

import (
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

func TestTakenRecordsAreHiddenFromOthers(t *testing.T) {
	a, b := pair(t)
	write(t, a, created(base, 5, store.Place{Stage: store.Waiting, Queue: "q", Wake: 10}))
	first, second := begin(t, a), begin(t, b)
	require.Equal(t, []int{0, 1}, offsets(take(t, first, "q", 2)))
	due, err := second.Due(time.UnixMilli(10), 2)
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

	batch := moved(stale, claimed)
	batch.Records = append(batch.Records, created(base+1, 1, claimed).Records...)
	require.ErrorIs(t, store.Write(t.Context(), b, batch), store.ErrConflict)
	records := read(t, b, base, base+1)
	require.Equal(t, queued("other"), records[0].Place)
	require.Zero(t, records[1].Version)
}

func TestCreatingConflictsWithARecordInAnyStage(t *testing.T) {
	a, b := pair(t)
	places := []store.Place{queued("q"), claimed, history}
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
				batch := moved(heads[0], claimed)
				if round < rounds { // Falling ids land below the floors.
					batch.Records = append(batch.Records, created(base-protocol.ID((2*round+i)*each), each, queued("q")).Records...)
				}
				if err := errors.Join(tx.Commit(batch), s.raiseFloors(t.Context())); err != nil {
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
