package node

import (
	"context"
	"errors"
	"time"

	"github.com/rs/zerolog"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/pause"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/pgstore"
)

const (
	storeRetry = 500 * time.Millisecond
	// storeReminder is how many tries pass between two lines in the log.
	storeReminder = 20
)

// OpenStore opens the store that a configuration names, and migrates one that an earlier version wrote.
func OpenStore(ctx context.Context, cfg *model.Config, log zerolog.Logger) (store.Store, error) {
	if cfg.Store.Postgres != "" {
		return openDatabase(ctx, cfg, log, func(s store.Reader) (*model.Config, error) { return runningConfig(ctx, s, cfg) })
	}
	if err := refuseCopiedFolder(cfg.Node.DataDir); err != nil {
		return nil, err
	}
	return openFolder(ctx, cfg, log)
}

// openPostgres is for a command that has the whole configuration, which any migration then goes by.
func openPostgres(ctx context.Context, cfg *model.Config, log zerolog.Logger) (*pgstore.Store, error) {
	return openDatabase(ctx, cfg, log, func(store.Reader) (*model.Config, error) { return cfg, nil })
}

func connectPostgres(ctx context.Context, cfg *model.Config, log zerolog.Logger) (*pgstore.Store, error) {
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
func awaitStore(ctx context.Context, cfg *model.Config, log zerolog.Logger) (store.Store, error) {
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
