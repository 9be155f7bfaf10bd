package node

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/shortwire-sms/shortwire/cluster"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/secret"
	"github.com/shortwire-sms/shortwire/internal/policy/settings"
)

// keysOf says where the key to the stored secrets is. A cluster's node keeps a copy of
// Consul's, so that it can start while Consul is away, and give the key back if Consul loses it.
func keysOf(cfg *model.Config, own settings.KeyHolder) settings.Keys {
	keys := settings.Keys{Given: secret.Key(cfg.Store.SecretKey), Previous: secret.Key(cfg.Store.PreviousSecretKey)}
	if cfg.Cluster.Consul != "" {
		keys.Holders = append(keys.Holders, cluster.KeyInConsul{Settings: cfg.Cluster})
	}
	keys.Holders = append(keys.Holders, own)
	return keys
}

// folderKey is the key file in a data folder. A backup leaves it out.
type folderKey string

func (dir folderKey) String() string { return filepath.Join(string(dir), secret.KeyFile) }

func (dir folderKey) Load(context.Context) (secret.Key, error) {
	text, err := os.ReadFile(dir.String())
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return secret.KeyIn(text), err
}

// Keep links a finished file into place, so that the key is never seen in part and never replaced.
func (dir folderKey) Keep(ctx context.Context, key secret.Key) (secret.Key, error) {
	if held, err := dir.Load(ctx); held != "" || err != nil {
		return held, err
	}
	if err := os.MkdirAll(string(dir), 0o700); err != nil {
		return "", err
	}
	file, err := os.CreateTemp(string(dir), secret.KeyFile)
	if err != nil {
		return "", err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(string(key) + "\n")
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return "", err
	}
	if err := os.Link(file.Name(), dir.String()); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	if err := syncFolder(string(dir)); err != nil {
		return "", err
	}
	return dir.Load(ctx)
}

// readOnly is a holder that is given no key.
type readOnly struct{ settings.KeyHolder }

func (r readOnly) Keep(ctx context.Context, _ secret.Key) (secret.Key, error) { return r.Load(ctx) }
