package pgstore

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/cluster"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

func survey(t *testing.T, s *Store) cluster.Survey {
	t.Helper()
	survey, err := s.Survey(t.Context())
	require.NoError(t, err)
	return survey
}

func TestCloseAbandonsClaimsAtOnce(t *testing.T) {
	a, b := pair(t)
	write(t, a, created(base, 2, claimed))
	write(t, b, created(base+2, 1, claimed))
	require.Empty(t, abandoned(t, b))

	require.NoError(t, a.Close())
	records := abandoned(t, b)
	require.Equal(t, []int{0, 1}, offsets(records))
	write(t, b, moved(records, claimed))
	require.Empty(t, abandoned(t, b))
}

func TestAnExpiredLeaseIsFencedUntilRenewed(t *testing.T) {
	a, b := pair(t)
	write(t, a, created(base, 1, claimed))
	code, started := a.Code(), begin(t, a)
	require.NoError(t, b.Expire(t.Context(), survey(t, b).Leases[0]))

	_, err := a.Beat(t.Context())
	require.ErrorIs(t, err, store.ErrFenced)
	require.ErrorIs(t, store.Write(t.Context(), a, created(base+1, 1, claimed)), store.ErrFenced)
	require.ErrorIs(t, a.Swap(t.Context(), []cluster.Change{{To: cluster.Tenure{Holder: 1}}}), store.ErrFenced)

	require.NoError(t, a.Renew(t.Context()))
	require.NotContains(t, []uint16{code, b.Code()}, a.Code())
	require.ErrorIs(t, started.Commit(created(base+1, 1, claimed)), store.ErrFenced)
	write(t, a, created(base+1, 1, claimed))
	require.Equal(t, []int{0}, offsets(abandoned(t, a)))
}

func TestABeatWinsOverALateExpiry(t *testing.T) {
	a, b := pair(t)
	seen := survey(t, b).Leases[0]
	_, err := a.Beat(t.Context())
	require.NoError(t, err)
	require.NoError(t, b.Expire(t.Context(), seen))
	require.Len(t, survey(t, b).Leases, 2)
}

func TestExpiryFreesWhatAStalledProcessHadTaken(t *testing.T) {
	a, b := pair(t)
	write(t, a, created(base, 1, queued("q")))
	require.Len(t, take(t, begin(t, a), "q", 1), 1)
	require.NoError(t, b.Expire(t.Context(), survey(t, b).Leases[0]))
	tx := begin(t, b)
	require.Eventually(t, func() bool { return len(take(t, tx, "q", 1)) == 1 }, statementTimeout/2, poll)
}

func TestACodeInUseIsSkipped(t *testing.T) {
	a, b := pair(t)
	require.NoError(t, b.data.exec(t.Context(), "SELECT setval('lease_ids', $1)", protocol.Codes+int(a.Code())-1))
	require.NoError(t, b.Renew(t.Context()))
	require.Equal(t, a.Code()+1, b.Code())
}

func TestSwapComparesAndAllowsOneMoveAnAccount(t *testing.T) {
	a, b := pair(t)
	first, second := cluster.Slot{Number: 0}, cluster.Slot{Number: 1}
	ofA, ofB := cluster.Tenure{Holder: survey(t, a).Self}, cluster.Tenure{Holder: survey(t, b).Self}
	leaving := cluster.Tenure{Holder: ofA.Holder, Phase: cluster.Leaving}
	require.NoError(t, a.Swap(t.Context(), []cluster.Change{{Slot: first, To: ofA}}))
	require.NoError(t, b.Swap(t.Context(), []cluster.Change{{Slot: first, To: ofB}, {Slot: second, To: ofB}}))
	require.NoError(t, a.Swap(t.Context(), []cluster.Change{{Slot: first, From: ofA, To: leaving}, {Slot: second, From: ofA}}))
	require.NoError(t, b.Swap(t.Context(), []cluster.Change{{Slot: second, From: ofB, To: cluster.Tenure{Holder: ofB.Holder, Phase: cluster.Leaving}}}))
	require.Equal(t, map[cluster.Slot]cluster.Tenure{first: leaving, second: ofB}, survey(t, a).Slots)
}
