package node

import (
	"context"
	"errors"
	"fmt"

	"github.com/rs/zerolog"

	"github.com/shortwire-sms/shortwire/cluster"
	"github.com/shortwire-sms/shortwire/internal/migration"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/pebblestore"
	"github.com/shortwire-sms/shortwire/internal/store/pgstore"
)

// Both kinds of store are opened again after a migration, which makes what was in flight abandoned.

func openFolder(ctx context.Context, cfg *model.Config, log zerolog.Logger) (*pebblestore.Store, error) {
	open := func() (*pebblestore.Store, error) {
		return pebblestore.Open(cfg.Node.DataDir, pebblestore.Options{Log: log})
	}
	s, err := open()
	if err != nil {
		return nil, err
	}
	migrated, err := migration.Folder(ctx, s, cfg, log)
	if err == nil && !migrated {
		return s, nil
	}
	if err = errors.Join(err, s.Close()); err != nil {
		return nil, err
	}
	return open()
}

// openDatabase calls whole for the configuration to migrate by, if there is anything to migrate.
func openDatabase(ctx context.Context, cfg *model.Config, log zerolog.Logger, whole func(store.Reader) (*model.Config, error)) (*pgstore.Store, error) {
	s, err := connectPostgres(ctx, cfg, log)
	if err != nil {
		return nil, err
	}
	stopKeeping := keepLease(ctx, s, cfg.Cluster.Lease)
	migrated, err := migration.Database(ctx, s, func() (*model.Config, error) { return whole(s) }, log)
	if stopKeeping(); err == nil && !migrated {
		return s, nil
	}
	if err = errors.Join(err, s.Close()); err != nil {
		return nil, err
	}
	return connectPostgres(ctx, cfg, log)
}

// runningConfig lays the configuration that was pushed, if any, over a node's own.
func runningConfig(ctx context.Context, s store.Reader, local *model.Config) (*model.Config, error) {
	if local.Cluster.Consul == "" {
		return local, nil
	}
	text, version, err := cluster.Shared(ctx, s)
	if err != nil {
		return nil, fmt.Errorf("reading the shared configuration: %w", err)
	}
	cfg, err := overlay(local, text)
	if err != nil {
		return nil, fmt.Errorf("this node cannot run version %s of the shared configuration; correct it and push it again:\n%w", version, err)
	}
	return cfg, nil
}
