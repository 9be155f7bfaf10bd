package node

import (
	"context"
	"errors"
	"time"

	"github.com/rs/zerolog"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/pause"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/pebblestore"
	"github.com/shortwire-sms/shortwire/internal/store/pgstore"
)

const (
	storeRetry = 500 * time.Millisecond
	// storeReminder is how many tries pass between two lines in the log.
	storeReminder = 20
)

// OpenStore opens the store that a configuration names.
func OpenStore(ctx context.Context, cfg *config.Config, log zerolog.Logger) (store.Store, error) {
	if cfg.Store.Postgres != "" {
		return openPostgres(ctx, cfg, log)
	}
	if err := refuseCopiedFolder(cfg.Node.DataDir); err != nil {
		return nil, err
	}
	return pebblestore.Open(cfg.Node.DataDir, pebblestore.Options{Log: log})
}

func openPostgres(ctx context.Context, cfg *config.Config, log zerolog.Logger) (*pgstore.Store, error) {
	s, err := pgstore.Open(ctx, string(cfg.Store.Postgres), pgstore.Options{Node: cfg.Node.Name, Lease: cfg.Cluster.Lease, Log: log})
	if err != nil {
		return nil, err
	}
	if err := refuseIncompleteDatabase(ctx, s, cfg.Node.DataDir); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// awaitStore waits for a server that is away, but not for one that refuses us.
func awaitStore(ctx context.Context, cfg *config.Config, log zerolog.Logger) (store.Store, error) {
	reminders := log.Sample(&zerolog.BasicSampler{N: storeReminder})
	for {
		s, err := OpenStore(ctx, cfg, log)
		if !pgstore.Away(err) {
			return s, err
		}
		reminders.Warn().Err(err).Msg("PostgreSQL is away; the node starts when it answers")
		if pause.For(ctx, storeRetry) != nil {
			return nil, err
		}
	}
}
