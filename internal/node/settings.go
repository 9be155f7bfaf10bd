package node

import (
	"bytes"
	"context"
	"fmt"
	"sync"

	"github.com/shortwire-sms/shortwire/cluster"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/policy/settings"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// loadSettings returns the declared configuration with what the admin API has stored.
func (n *Node) loadSettings(ctx context.Context, s store.Store, declared *model.Config, key settings.KeyHolder) (_ *model.Config, err error) {
	if key == nil {
		key = folderKey(declared.Node.DataDir)
	}
	if n.Settings, err = settings.Open(ctx, s, keysOf(declared, key), n.log); err != nil {
		return nil, err
	}
	n.Settings.Attach(settingsHost{&n.changing, n})
	return n.Settings.Resolve(ctx, declared)
}

func (n *Node) followSettings() {
	var following sync.WaitGroup
	following.Go(func() { n.Settings.Follow(n.draining) })
	n.onStop(func(context.Context) error { following.Wait(); return nil })
}

// settingsHost is the node as settings.Host.
type settingsHost struct {
	sync.Locker
	node *Node
}

func (h settingsHost) Config() *model.Config { return h.node.Config() }

func (h settingsHost) Declared(ctx context.Context) (*model.Config, error) {
	n := h.node
	if n.draining.Err() != nil {
		return nil, errDraining
	}
	if n.local.Cluster.Consul == "" {
		return n.Config().Declared(), nil
	}
	text, version, err := cluster.Shared(ctx, n.Store)
	if err != nil || bytes.Equal(text, n.sharedText()) {
		return n.Config().Declared(), err
	}
	declared, err := overlay(n.local, text)
	if err != nil {
		return nil, fmt.Errorf("this node cannot run version %s of the shared configuration:\n%w", version, err)
	}
	return declared, nil
}

func (h settingsHost) LeftBehind(ctx context.Context, next *model.Config) ([]settings.Warning, error) {
	return h.node.LeftBehind(ctx, h.Config(), next)
}

func (h settingsHost) CheckPorts(next *model.Config) error { return h.node.Gateway.CheckPorts(next) }

func (h settingsHost) Run(next *model.Config) error { return h.node.run(next) }

func (h settingsHost) AuditWrite(act catalog.Act) store.EntryWrite {
	return h.node.Catalog.AuditWrite(act)
}
