package nodetest

import (
	"cmp"
	"context"
	"sync"

	"github.com/shortwire-sms/shortwire/internal/model/secret"
)

// keyHolder keeps the key to stored secrets in memory, as the node's disk is.
type keyHolder struct {
	mu  sync.Mutex
	key secret.Key
}

func (h *keyHolder) Load(ctx context.Context) (secret.Key, error) { return h.Keep(ctx, "") }

func (h *keyHolder) Keep(_ context.Context, key secret.Key) (secret.Key, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.key = cmp.Or(h.key, key)
	return h.key, nil
}

func (*keyHolder) String() string { return "the test's memory" }
