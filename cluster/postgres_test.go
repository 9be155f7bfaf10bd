package cluster_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/cluster"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/pgstore"
)

// registries returns two processes' registries on one new database.
func registries(t *testing.T) (a, b cluster.Registry) {
	t.Parallel()
	url := postgres.Database(t)
	open := func() cluster.Registry {
		s, err := pgstore.Open(t.Context(), url, pgstore.Options{})
		require.NoError(t, err)
		t.Cleanup(func() { s.Close() })
		return cluster.NewRegistry(s)
	}
	return open(), open()
}

func read(t *testing.T, r cluster.Registry) cluster.Snapshot {
	t.Helper()
	snapshot, err := r.Read(t.Context())
	require.NoError(t, err)
	return snapshot
}

func TestAnExpiredLeaseNeitherBeatsNorSwapsUntilRenewed(t *testing.T) {
	a, b := registries(t)
	require.NoError(t, b.Expire(t.Context(), read(t, b).Leases[0]))
	_, err := a.Beat(t.Context())
	require.ErrorIs(t, err, store.ErrFenced)
	require.ErrorIs(t, a.Swap(t.Context(), []cluster.Change{{To: cluster.Tenure{Holder: 1}}}), store.ErrFenced)

	require.NoError(t, a.Renew(t.Context()))
	lease, err := a.Beat(t.Context())
	require.NoError(t, err)
	require.Equal(t, read(t, b).Leases[1].ID, lease)
}

func TestABeatWinsOverALateExpiry(t *testing.T) {
	a, b := registries(t)
	seen := read(t, b).Leases[0]
	_, err := a.Beat(t.Context())
	require.NoError(t, err)
	require.NoError(t, b.Expire(t.Context(), seen))
	require.Len(t, read(t, b).Leases, 2)
}

func TestSwapComparesAndAllowsOneMoveAnAccount(t *testing.T) {
	a, b := registries(t)
	first, second := cluster.Slot{Number: 0}, cluster.Slot{Number: 1}
	ofA, ofB := cluster.Tenure{Holder: read(t, a).Self}, cluster.Tenure{Holder: read(t, b).Self}
	leaving := cluster.Tenure{Holder: ofA.Holder, Phase: cluster.Leaving}
	require.NoError(t, a.Swap(t.Context(), []cluster.Change{{Slot: first, To: ofA}}))
	require.NoError(t, b.Swap(t.Context(), []cluster.Change{{Slot: first, To: ofB}, {Slot: second, To: ofB}}))
	require.NoError(t, a.Swap(t.Context(), []cluster.Change{{Slot: first, From: ofA, To: leaving}, {Slot: second, From: ofA}}))
	require.NoError(t, b.Swap(t.Context(), []cluster.Change{{Slot: second, From: ofB, To: cluster.Tenure{Holder: ofB.Holder, Phase: cluster.Leaving}}}))
	require.Equal(t, map[cluster.Slot]cluster.Tenure{first: leaving, second: ofB}, read(t, a).Slots)
}
