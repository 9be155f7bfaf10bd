package node

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/rs/zerolog"

	"github.com/shortwire-sms/shortwire/cluster"
	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/pebblestore"
	"github.com/shortwire-sms/shortwire/internal/store/pgstore"
)

// withPostgres lends a command the store, under a lease of its own.
func withPostgres(ctx context.Context, cfg *config.Config, use func(*pgstore.Store) error) error {
	s, err := openPostgres(ctx, cfg, zerolog.Nop())
	if err != nil {
		return err
	}
	stopKeeping := keepLease(ctx, s, cfg.Cluster.Lease)
	err = use(s)
	stopKeeping()
	return errors.Join(err, s.Close())
}

// Push validates a file and publishes its text, with the references unexpanded, to
// the cluster that the file names.
func Push(ctx context.Context, path string) (version string, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	cfg, err := config.Parse(text, "")
	if err != nil {
		return "", fmt.Errorf("nothing was pushed, because %s is not valid:\n%w", path, err)
	}
	if cfg.Cluster.Consul == "" {
		return "", fmt.Errorf("%s names no cluster: add cluster.consul and store.postgres", path)
	}
	if len(cfg.Tenants)+len(cfg.Channels) == 0 {
		return "", fmt.Errorf("%s has no tenant and no channel, so pushing it would stop all traffic: push the full file, not a node's own", path)
	}
	err = withPostgres(ctx, cfg, func(s *pgstore.Store) (err error) {
		version, err = cluster.Push(ctx, s, cfg.Cluster, text)
		return err
	})
	return version, err
}

// CopyStore copies the embedded store in cfg's data folder, whose node must have
// stopped, into cfg's PostgreSQL database. It returns the number of items copied.
func CopyStore(ctx context.Context, cfg *config.Config) (items int, err error) {
	if cfg.Store.Postgres == "" {
		return 0, errors.New("store.postgres is not set: give it the database to copy into")
	}
	// Opening would make an empty store, and copying that would look like success.
	if files, _ := os.ReadDir(cfg.Node.DataDir); len(files) == 0 {
		return 0, fmt.Errorf("there is no store in %s: set node.data_dir to the stopped node's folder", cfg.Node.DataDir)
	}
	from, err := pebblestore.Open(cfg.Node.DataDir, pebblestore.Options{Log: zerolog.Nop()})
	if err != nil {
		return 0, err
	}
	err = withPostgres(ctx, cfg, func(to *pgstore.Store) error {
		if err := store.Copy(ctx, from, to, func(n int) { items += n }); err != nil {
			return err
		}
		return to.SkipCodes(ctx, from.Code())
	})
	if errors.Is(err, store.ErrNotEmpty) || err != nil && items > 0 {
		err = fmt.Errorf("%w; copy into a new database, before any node or push has used it", err)
	}
	return items, errors.Join(err, from.Close())
}
