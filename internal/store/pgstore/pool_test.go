package pgstore

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
	"github.com/shortwire-sms/shortwire/protocol"
)

func TestABrokenURLIsNotQuoted(t *testing.T) {
	_, err := Open(t.Context(), "postgres://user:hunter/2@127.0.0.1:port/sms", Options{})
	require.ErrorContains(t, err, "store.postgres is not a valid URL")
	require.NotContains(t, err.Error(), "hunter")
}

func TestAwayIsOnlyWhatWaitingMends(t *testing.T) {
	const startingUp, wrongPassword, noSuchDatabase = "57P03", "28P01", "3D000"
	for code, away := range map[string]bool{startingUp: true, tooManyConnections: true, wrongPassword: false, noSuchDatabase: false} {
		require.Equal(t, away, Away(&pgconn.PgError{Code: code}), code)
	}
	for message, away := range map[string]bool{"client_login_timeout (server down)": true, "password authentication failed": false} {
		require.Equal(t, away, Away(&pgconn.PgError{Code: poolerRefusal, Message: message}), message)
	}
}

func TestSynchronousCommitIsNeverOff(t *testing.T) {
	t.Parallel()
	for asked, used := range map[string]string{"off": "on", "remote_apply": "remote_apply"} {
		s := open(t, postgres.Database(t)+"&synchronous_commit="+asked)
		setting, err := query(t.Context(), s.data, pgx.RowTo[string], "SHOW synchronous_commit")
		require.NoError(t, err)
		require.Equal(t, []string{used}, setting)
	}
}

func TestItRecoversFromARestart(t *testing.T) {
	t.Parallel()
	server := testenv.Postgres(t)
	a, b := open(t, server.URL()), open(t, server.URL())
	write(t, a, created(base, 1, inFlight))
	server.Stop()
	require.Error(t, store.Write(t.Context(), a, created(base+1, 1, inFlight)))
	require.NoError(t, server.Start())

	next := base
	require.Eventually(t, func() bool {
		next++
		return store.Write(t.Context(), a, created(next, 1, queued("q"))) == nil && len(b.Wakeups()) > 0
	}, patience, poll)
	require.Equal(t, inFlight, read(t, a, base)[0].Place)
}

func TestWhatWasReadFromOneServerIsNotConfirmedByTheNext(t *testing.T) {
	t.Parallel()
	server := testenv.Postgres(t)
	s := open(t, server.URL())
	tx := begin(t, s)
	server.Stop()
	require.NoError(t, server.Start())
	require.Eventually(t, func() bool { return store.Write(t.Context(), s, new(store.Batch)) == nil }, patience, poll)
	require.ErrorIs(t, tx.Commit(new(store.Batch)), store.ErrConflict)
}

func TestPromotingAStandbyUnderLoadLosesNothing(t *testing.T) {
	t.Parallel()
	primary := testenv.Postgres(t)
	standby := testenv.Standby(t, primary)
	s := open(t, "postgres://shortwire@"+standby.Address()+","+primary.Address()+"/postgres?sslmode=disable&target_session_attrs=read-write")

	var commits atomic.Int64
	var stop atomic.Bool
	defer stop.Store(true)
	result := make(chan []protocol.ID, 1)
	go func() {
		var acknowledged []protocol.ID
		for id := base; !stop.Load(); id++ {
			if store.Write(t.Context(), s, created(id, 1, queued("q"))) == nil {
				acknowledged = append(acknowledged, id)
				commits.Add(1)
			} else {
				time.Sleep(poll)
			}
		}
		result <- acknowledged
	}()
	commitMore := func() {
		goal := commits.Load() + 50
		require.Eventually(t, func() bool { return commits.Load() >= goal }, patience, poll)
	}
	commitMore()
	primary.Stop()
	require.NoError(t, standby.Promote())
	commitMore()
	stop.Store(true)

	acknowledged := <-result
	for _, record := range read(t, s, acknowledged...) {
		require.EqualValues(t, 1, record.Version, record.ID)
	}
}
