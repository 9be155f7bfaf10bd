package pgstore

import (
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/shortwire-sms/shortwire/internal/store"
)

func allow(t *testing.T, tx store.Tx, amount, has int64) int64 {
	t.Helper()
	allowed, err := tx.Allow([]store.Allowance{{Name: "spent", Ceiling: 10, Amount: amount, Has: has}})
	require.NoError(t, err)
	return allowed[0]
}

func spend(amount int64) *store.Batch {
	return &store.Batch{Counters: []store.Addition{{Name: "spent", Delta: amount}}}
}

func TestAnAllowanceIsKeptFromOthersUntilItsCommit(t *testing.T) {
	a, b := pair(t)
	first, second := begin(t, a), begin(t, b)
	require.EqualValues(t, 4, allow(t, first, 4, 0))
	require.EqualValues(t, 7, allow(t, first, 7, 4))
	require.EqualValues(t, 3, allow(t, second, 5, 0))
	require.NoError(t, second.Commit(spend(3)))
	require.NoError(t, first.Commit(spend(2)))
	require.EqualValues(t, 5, allow(t, begin(t, b), 9, 0), "what was not used is free again")
	require.EqualValues(t, 5, allow(t, begin(t, b), 9, 0), "and so is that of the process's last try")
}

func TestAStalledProcessLosesItsAllowanceAndCannotUseIt(t *testing.T) {
	a, b := pair(t)
	stalled, other := begin(t, a), begin(t, b)
	require.EqualValues(t, 10, allow(t, stalled, 10, 0))
	require.NoError(t, a.data.exec(t.Context(), `UPDATE allowances SET expires = expires - $1::interval`, allowanceLife))
	require.EqualValues(t, 10, allow(t, other, 10, 0))
	require.ErrorIs(t, stalled.Commit(spend(10)), store.ErrConflict)
	require.NoError(t, other.Commit(spend(10)))
}

func TestProcessesThatRaceForTheLastRoomUseItAllAndNoneConflicts(t *testing.T) {
	const ceiling = 100
	t.Parallel()
	url := postgres.Database(t)
	var group errgroup.Group
	var s *Store
	for range 3 {
		s = open(t, url)
		own := s
		group.Go(func() error {
			var draft store.Draft
			for fits := true; fits; {
				tx, batch := own.Begin(t.Context()), new(store.Batch)
				draft.Reset(t.Context(), own, tx, 0)
				// It foresees less than it draws, so that it has to ask again.
				draft.WantRoom("spent", 2, ceiling)
				for range 3 {
					var sum *store.Sum
					if sum, fits = draft.Room("spent", 1, ceiling); fits {
						sum.Add(1)
					}
				}
				draft.Sum("a neighbour's").Add(1)
				if draft.AddTo(batch); draft.Err() != nil {
					return draft.Err()
				}
				if err := tx.Commit(batch); err != nil {
					return err
				}
			}
			return nil
		})
	}
	require.NoError(t, group.Wait())
	spent, err := s.Counters(t.Context(), []string{"spent"})
	require.NoError(t, err)
	require.EqualValues(t, ceiling, spent[0])
	require.Zero(t, value[int64](t, s, `SELECT count(*) FROM allowances`))
}
