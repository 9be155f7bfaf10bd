package pgstore

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/storetest"
	"github.com/shortwire-sms/shortwire/protocol"
)

// expire has one process end the lease of another, which has never beaten.
func expire(t *testing.T, by, silent *Store) {
	t.Helper()
	require.NoError(t, by.control.exec(t.Context(), "SELECT expire_lease($1, 0)", silent.LeaseID()))
}

func TestCloseAbandonsWhatIsInFlightAtOnce(t *testing.T) {
	a, b := pair(t)
	write(t, a, created(base, 2, inFlight))
	write(t, b, created(base+2, 1, inFlight))
	require.Empty(t, abandoned(t, b))

	require.NoError(t, a.Close())
	records := abandoned(t, b)
	require.Equal(t, []int{0, 1}, offsets(records))
	write(t, b, moved(records, storetest.ClaimedAgain))
	require.Empty(t, abandoned(t, b))
}

func TestAnExpiredLeaseIsFencedUntilRenewed(t *testing.T) {
	a, b := pair(t)
	write(t, a, created(base, 1, inFlight))
	code, started := a.Code(), begin(t, a)
	expire(t, b, a)

	require.ErrorIs(t, store.Write(t.Context(), a, created(base+1, 1, inFlight)), store.ErrFenced)

	require.NoError(t, a.Renew(t.Context()))
	require.NotContains(t, []uint16{code, b.Code()}, a.Code())
	require.ErrorIs(t, started.Commit(created(base+1, 1, inFlight)), store.ErrFenced)
	write(t, a, created(base+1, 1, inFlight))
	require.Equal(t, []int{0}, offsets(abandoned(t, a)))
}

func TestExpiryFreesWhatAStalledProcessHadTaken(t *testing.T) {
	a, b := pair(t)
	write(t, a, created(base, 1, queued("q")))
	require.Len(t, take(t, begin(t, a), "q", 1), 1)
	expire(t, b, a)
	tx := begin(t, b)
	require.Eventually(t, func() bool { return len(take(t, tx, "q", 1)) == 1 }, statementTimeout/2, poll)
}

func TestACodeInUseIsSkipped(t *testing.T) {
	a, b := pair(t)
	require.NoError(t, b.data.exec(t.Context(), "SELECT setval('lease_ids', $1)", protocol.Codes+int(a.Code())-1))
	require.NoError(t, b.Renew(t.Context()))
	require.Equal(t, a.Code()+1, b.Code())
}
