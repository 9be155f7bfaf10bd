package pgstore

import (
	"context"
	"io/fs"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/pause"
	"github.com/shortwire-sms/shortwire/internal/store"
)

func TestNodesStartTogether(t *testing.T) {
	t.Parallel()
	url, codes := postgres.Database(t), make([]uint16, 4)
	var group errgroup.Group
	for i := range codes {
		group.Go(func() error {
			s, err := Open(t.Context(), url, Options{})
			if err != nil {
				return err
			}
			codes[i] = s.Code()
			return s.Close()
		})
	}
	require.NoError(t, group.Wait())
	for i, code := range codes {
		require.NotContains(t, codes[:i], code)
	}
}

func TestANewerSchemaIsRefused(t *testing.T) {
	t.Parallel()
	url := postgres.Database(t)
	require.NoError(t, open(t, url).data.exec(t.Context(), "INSERT INTO schema_versions (version_id, is_applied) VALUES (999, true)"))
	_, err := Open(t.Context(), url, Options{})
	require.ErrorContains(t, err, "version 999, newer")
}

// releasedDatabase has schema 1, a record at each stage, and the lease of a node named old.
func releasedDatabase(t *testing.T) (url string, old *pgx.Conn) {
	t.Parallel()
	url = postgres.Database(t)
	old, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(func() { old.Close(context.Background()) })
	db := stdlib.OpenDB(*old.Config())
	defer db.Close()
	files, err := fs.Sub(migrations, "migrations")
	require.NoError(t, err)
	provider, err := goose.NewProvider(goose.DialectPostgres, db, files, goose.WithTableName("schema_versions"))
	require.NoError(t, err)
	_, err = provider.UpTo(t.Context(), releasedSchema)
	require.NoError(t, err)
	_, err = old.Exec(t.Context(), `SELECT take_lease('old', 'shortwire old', 4096), require_partitions('{16384}');
		INSERT INTO claimed VALUES (1, 1, 1, 'a'); INSERT INTO waiting VALUES (2, 1, 5, 'q', 'b'); INSERT INTO history VALUES (3, 1, 'c');
		INSERT INTO counters VALUES ('sent', 0, 7)`)
	require.NoError(t, err)
	return url, old
}

var briefLease = Options{Lease: model.Lease{Takeover: time.Second}}

func TestTheUpgradeIsRefusedWhileAReleasedNodeRuns(t *testing.T) {
	url, old := releasedDatabase(t)
	beating, stop := context.WithCancel(t.Context())
	var group errgroup.Group
	group.Go(func() (err error) {
		for err == nil && pause.For(beating, poll) == nil {
			_, err = old.Exec(t.Context(), `UPDATE leases SET beats = beats + 1`)
		}
		return err
	})
	_, err := Open(t.Context(), url, briefLease)
	stop()
	require.NoError(t, group.Wait())
	require.ErrorIs(t, err, ErrReleasedNode)
	require.ErrorContains(t, err, `"old"`)
	_, err = old.Exec(t.Context(), `SELECT require_lease(1); DELETE FROM waiting`)
	require.NoError(t, err, "the running node was disturbed")
}

func TestTheUpgradeWaitsOutADeadNodeAndShutsItOut(t *testing.T) {
	url, old := releasedDatabase(t)
	started := time.Now()
	s, err := Open(t.Context(), url, briefLease)
	require.NoError(t, err)
	defer s.Close()
	require.GreaterOrEqual(t, time.Since(started), briefLease.Lease.Takeover)
	for _, sql := range []string{`SELECT require_lease(1)`, `SELECT take_lease('old', 'shortwire old', 4096)`} {
		_, err = old.Exec(t.Context(), sql)
		require.Error(t, err, sql)
	}

	write(t, s, created(base, 1, archived))
	require.NoError(t, s.Sweep(t.Context(), time.Now(), time.Unix(1<<32-1, 0)))
	require.Equal(t, "abc", value[string](t, s,
		`SELECT encode(c.body || w.body || h.body, 'escape') FROM released_claimed c, released_waiting w, released_history h`))
	sums, err := s.Counters(t.Context(), []string{"sent"})
	require.NoError(t, err)
	require.Equal(t, []int64{7}, sums)
	require.NoError(t, s.data.exec(t.Context(), `DELETE FROM counters`))
	require.ErrorIs(t, s.BeginCopy(t.Context()), store.ErrNotEmpty)
}

// A later release reads this, to know when it may write a newer format.
func TestALeaseStatesTheFormatThatItsProcessReads(t *testing.T) {
	t.Parallel()
	s := open(t, postgres.Database(t))
	require.Equal(t, RecordFormat, value[int](t, s, `SELECT min(format) FROM leases`))
	require.NoError(t, s.Renew(t.Context()))
	require.Equal(t, RecordFormat, value[int](t, s, `SELECT min(format) FROM leases`))
}
