package pgstore

import (
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// holds waits until the table counts so many of the shop's connections.
func holds(t *testing.T, s *Store, want int) {
	t.Helper()
	require.Eventually(t, func() bool {
		var open int
		err := s.data.conns.QueryRow(t.Context(), "SELECT coalesce(sum(open), 0) FROM tenant_connections").Scan(&open)
		return err == nil && open == want
	}, patience, poll)
}

func TestRacingLoginsFillALimitExactly(t *testing.T) {
	a, b := pair(t)
	var granted atomic.Int32
	var logins sync.WaitGroup
	for range 10 {
		for _, s := range []*Store{a, b} {
			logins.Go(func() {
				if _, ok := s.ReserveConnection("shop", 5); ok {
					granted.Add(1)
				}
			})
		}
	}
	logins.Wait()
	require.EqualValues(t, 5, granted.Load())
	holds(t, a, 5)
}

func TestConnectionsAreCountedBeforeALimitAndAcrossLeases(t *testing.T) {
	a, b := pair(t)
	release, _ := a.ReserveConnection("shop", 0)
	a.ReserveConnection("shop", 0)
	holds(t, b, 2)
	require.NoError(t, a.Renew(t.Context()))
	holds(t, b, 2)
	_, ok := b.ReserveConnection("shop", 2)
	require.False(t, ok)

	release()
	holds(t, b, 1)
	require.NoError(t, a.Close())
	_, ok = b.ReserveConnection("shop", 1)
	require.True(t, ok)
}
