package pgstore

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

//go:embed migrations/*.sql
var migrations embed.FS

const (
	migrationTimeout = 5 * time.Minute
	migrationLock    = 0x73686f7274776972 // "shortwir"
)

// migrate brings the schema up to date, one node at a time.
func migrate(ctx context.Context, settings *pgx.ConnConfig) error {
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
	_, err = provider.Up(ctx)
	return err
}
