package node

import (
	"context"

	"github.com/rs/zerolog"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/pebblestore"
)

// OpenStore opens the store that a configuration names.
func OpenStore(_ context.Context, cfg *config.Config, log zerolog.Logger) (store.Store, error) {
	return pebblestore.Open(cfg.Node.DataDir, pebblestore.Options{Log: log})
}
