package node

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/shortwire-sms/shortwire/cluster"
	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/policy/identity"
	"github.com/shortwire-sms/shortwire/internal/store/pgstore"
	"github.com/shortwire-sms/shortwire/internal/telemetry"
)

// underLease keeps a store's lease while a command uses it, and then closes it.
func underLease(ctx context.Context, s *pgstore.Store, cfg *model.Config, use func() error) error {
	stopKeeping := keepLease(ctx, s, cfg.Cluster.Lease)
	err := use()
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
	s, err := openPostgres(ctx, cfg, telemetry.NewLogger(os.Stderr, cfg.Log))
	if err != nil {
		return "", err
	}
	err = underLease(ctx, s, cfg, func() (err error) {
		// It is recorded here, since nodes may never see a version that the next soon replaces.
		if _, err := identity.NewAssigner(s).Assign(ctx, cfg); err != nil {
			return fmt.Errorf("nothing was pushed: %w", err)
		}
		version, err = cluster.Push(ctx, s, cfg.Cluster, text)
		return err
	})
	return version, err
}
