package node

import (
	"bytes"
	"context"

	"github.com/shortwire-sms/shortwire/cluster"
	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// overlay lays a shared configuration, unless it is nil, over the node's own.
func overlay(local *model.Config, shared []byte) (*model.Config, error) {
	if shared == nil {
		return local, nil
	}
	return config.WithShared(local, shared)
}

// loadShared settles the configuration to start with. A node that cannot read the
// shared one does not fall back on its file, which may name other carriers and tenants.
func (n *Node) loadShared(ctx context.Context, s store.Reader) (*model.Config, error) {
	cfg, err := runningConfig(ctx, s, n.local)
	if err == nil {
		n.config.Store(cfg)
	}
	return cfg, err
}

// sharedText returns the pushed text that the node runs, or nil.
func (n *Node) sharedText() []byte {
	if text := n.Config().Source.Shared; text != "" {
		return []byte(text)
	}
	return nil
}

// applyShared reads the pushed text again with the node locked, since a write to the admin API may have applied a later one.
func (n *Node) applyShared([]byte) error {
	n.changing.Lock()
	defer n.changing.Unlock()
	text, _, err := cluster.Shared(n.draining, n.Store)
	if err != nil || bytes.Equal(text, n.sharedText()) {
		return err
	}
	if err := n.declare(n.local, text); err != nil {
		return err
	}
	n.logApplied("the shared configuration")
	return nil
}
