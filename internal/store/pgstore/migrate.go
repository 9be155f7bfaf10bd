package pgstore

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"github.com/shortwire-sms/shortwire/internal/pause"
)

//go:embed migrations/*.sql
var migrations embed.FS

const (
	migrationTimeout = 5 * time.Minute
	// leasePoll is long enough for every running node to have beaten, by default.
	leasePoll     = 1500 * time.Millisecond
	migrationLock = 0x73686f7274776972 // "shortwir"
)

// migrate brings the schema up to date, one node at a time.
func migrate(ctx context.Context, settings *pgx.ConnConfig, takeover time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, migrationTimeout)
	defer cancel()
	// goose's own lock polls by the second, and is taken only after goose has
	// made its table.
	lock, err := pgx.ConnectConfig(ctx, settings)
	if err != nil {
		return err
	}
	defer lock.Close(ctx)
	if _, err := lock.Exec(ctx, "SELECT pg_advisory_lock($1)", int64(migrationLock)); err != nil {
		return err
	}

	db := stdlib.OpenDB(*settings)
	defer db.Close()
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectPostgres, db, files, goose.WithTableName("schema_versions"))
	if err != nil {
		return err
	}
	found, known, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if found > known {
		return fmt.Errorf("the schema has version %d, newer than this program's %d: upgrade Shortwire", found, known)
	}
	if found == releasedSchema {
		if err := endReleasedLeases(ctx, lock, takeover); err != nil {
			return err
		}
	}
	_, err = provider.Up(ctx)
	if refusal, answered := errors.AsType[*pgconn.PgError](err); answered && refusal.Code == conditionFailed {
		return ErrReleasedNode
	}
	return err
}

// releasedSchema is the one whose processes cannot run beside later ones.
const releasedSchema = 1

// ErrReleasedNode refuses the one upgrade that is not rolling.
var ErrReleasedNode = errors.New("a node of the previous release is still running on this database, " +
	"and this upgrade is not rolling: stop every node before you start an upgraded one")

// endReleasedLeases watches the leases for as long as a node waits before it takes over. It
// fails once one beats, and otherwise ends them all.
func endReleasedLeases(ctx context.Context, conn *pgx.Conn, takeover time.Duration) error {
	type beat struct {
		ID, Beats int64
		Node      string
	}
	var first []beat
	for deadline := time.Now().Add(takeover); ; {
		rows, _ := conn.Query(ctx, `SELECT id, beats, node FROM leases ORDER BY id`) // CollectRows has the error.
		leases, err := pgx.CollectRows(rows, pgx.RowToStructByPos[beat])
		if err != nil || len(leases) == 0 {
			return err
		}
		if first == nil {
			first = leases
		}
		var running []string
		for _, lease := range leases {
			if !slices.Contains(first, lease) {
				running = append(running, lease.Node)
			}
		}
		if len(running) > 0 {
			return fmt.Errorf("%w (running: %q)", ErrReleasedNode, running)
		}
		if !time.Now().Before(deadline) {
			break
		}
		if err := pause.For(ctx, min(leasePoll, takeover)); err != nil {
			return err
		}
	}
	var statements pgx.Batch
	for _, lease := range first {
		statements.Queue(`SELECT expire_lease($1, $2)`, lease.ID, lease.Beats)
	}
	return conn.SendBatch(ctx, &statements).Close()
}
