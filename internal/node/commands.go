package node

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/rs/zerolog"

	"github.com/shortwire-sms/shortwire/cluster"
	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/policy/settings"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/pebblestore"
	"github.com/shortwire-sms/shortwire/internal/store/pgstore"
	"github.com/shortwire-sms/shortwire/internal/telemetry"
)

// ErrStoreClosed means that a command could not open the embedded store, as when its node is running.
var ErrStoreClosed = errors.New("the embedded store cannot be opened, as when its node is running")

// withSettings opens a configuration's store for a command. It makes no embedded store where there is none.
func withSettings(ctx context.Context, cfg *model.Config, key settings.KeyHolder, use func(store.Store, *settings.Manager) error) (err error) {
	log := telemetry.NewLogger(os.Stderr, cfg.Log)
	var s store.Store
	switch {
	case cfg.Store.Postgres != "":
		s, err = openPostgres(ctx, cfg, log)
	case !hasStore(cfg.Node.DataDir):
		s, err = pebblestore.OpenInMemory()
	default:
		if s, err = OpenStore(ctx, cfg, log); err != nil {
			err = fmt.Errorf("%w: %w", ErrStoreClosed, err)
		}
	}
	if err != nil {
		return err
	}
	work := func() error {
		stored, err := settings.Open(ctx, s, keysOf(cfg, key), log)
		if err != nil {
			return err
		}
		return use(s, stored)
	}
	if shared, ok := s.(*pgstore.Store); ok {
		return underLease(ctx, shared, cfg, work)
	}
	return errors.Join(work(), s.Close())
}

// Export returns a node's file, or its cluster's, together with what its store holds.
func Export(ctx context.Context, local *model.Config) (exported settings.Exported, _ error) {
	err := withSettings(ctx, local, folderKey(local.Node.DataDir), func(s store.Store, stored *settings.Manager) error {
		declared, err := runningConfig(ctx, s, local)
		if err == nil {
			exported, err = stored.Export(ctx, declared)
		}
		return err
	})
	return exported, err
}

// Push validates a file and publishes its text, with the references unexpanded, to
// the cluster that the file names.
func Push(ctx context.Context, path string) (version string, _ error) {
	cfg, err := config.Load(path)
	if err != nil {
		return "", fmt.Errorf("nothing was pushed, because %s is not valid:\n%w", path, err)
	}
	if cfg.Cluster.Consul == "" {
		return "", fmt.Errorf("%s names no cluster: add cluster.consul and store.postgres", path)
	}
	if _, err := publish(ctx, cfg, false); err != nil {
		return "", fmt.Errorf("nothing was pushed: %w", err)
	}
	return cluster.Announce(ctx, cfg.Cluster, []byte(cfg.Source.Own))
}

// Adopt has a file's items take the place of the stored ones of their names, and returns
// those. In a cluster it pushes the file in the same step.
func Adopt(ctx context.Context, cfg *model.Config) (adopted []string, err error) {
	if adopted, err = publish(ctx, cfg, true); err == nil && cfg.Cluster.Consul != "" {
		_, err = cluster.Announce(ctx, cfg.Cluster, []byte(cfg.Source.Own))
	}
	return adopted, err
}

func publish(ctx context.Context, cfg *model.Config, adopt bool) (adopted []string, _ error) {
	d := &settings.Declaration{Config: cfg, Adopt: adopt}
	if cfg.Cluster.Consul != "" {
		if !config.DeclarationsOf(cfg).HasSharedSections() {
			return nil, errors.New("the file has no tenant and no channel, nor anything else that nodes share: give the full file, not a node's own")
		}
		d.Writes = []store.EntryWrite{cluster.SharedWrite([]byte(cfg.Source.Own))}
	}
	// The machine may be no node, so it is given no copy of the key.
	err := withSettings(ctx, cfg, readOnly{folderKey(cfg.Node.DataDir)}, func(s store.Store, stored *settings.Manager) (err error) {
		if adopt {
			lists, err := catalog.Open(ctx, s, zerolog.Nop())
			if err != nil {
				return err
			}
			defer lists.Close()
			d.AuditWrite = lists.AuditWrite
		}
		adopted, err = stored.Publish(ctx, d)
		return err
	})
	return adopted, err
}

// underLease keeps a store's lease while a command uses it, and then closes it.
func underLease(ctx context.Context, s *pgstore.Store, cfg *model.Config, use func() error) error {
	stopKeeping := keepLease(ctx, s, cfg.Cluster.Lease)
	err := use()
	stopKeeping()
	return errors.Join(err, s.Close())
}
