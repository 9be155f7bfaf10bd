package migration

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/rs/zerolog"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/pebblestore"
	"github.com/shortwire-sms/shortwire/internal/store/released"
)

// Folder migrates an embedded store if it needs that, and reports whether it did. What was in
// flight is then this process's: close the store and open it again, so that it counts as abandoned.
func Folder(ctx context.Context, s *pebblestore.Store, cfg *model.Config, log zerolog.Logger) (migrated bool, _ error) {
	from, err := released.OpenFolder(ctx, s)
	if from == nil {
		return false, err
	}
	return true, migrate(ctx, from, s, cfg, log)
}

// Postgres is a store that can give a connection of its own to its database.
type Postgres interface {
	store.Store
	Connect(ctx context.Context) (*pgx.Conn, error)
}

// Database is Folder for PostgreSQL. While another process migrates, it waits.
// It calls loadConfig only if there is work to do.
func Database(ctx context.Context, s Postgres, loadConfig func() (*model.Config, error), log zerolog.Logger) (migrated bool, _ error) {
	conn, err := s.Connect(ctx)
	if err != nil {
		return false, err
	}
	defer conn.Close(ctx)
	from, err := released.OpenDatabase(ctx, conn, func() { log.Info().Msg("another node is migrating the store; this one starts when that is done") })
	if from == nil {
		return false, err
	}
	cfg, err := loadConfig()
	if err != nil {
		return false, err
	}
	return true, migrate(ctx, from, s, cfg, log)
}
