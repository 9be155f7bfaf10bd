// Package node is one running gateway: it starts the parts in order, gives them
// each new configuration, and drains them in reverse.
package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"sync/atomic"

	"github.com/rs/zerolog"

	"github.com/shortwire-sms/shortwire/actors"
	"github.com/shortwire-sms/shortwire/internal/core"
	"github.com/shortwire-sms/shortwire/internal/edge"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/policy/settings"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/telemetry"
	"github.com/shortwire-sms/shortwire/internal/transport"
	"github.com/shortwire-sms/shortwire/internal/web/admin"
	"github.com/shortwire-sms/shortwire/internal/web/api"
	"github.com/shortwire-sms/shortwire/internal/web/compat"
	"github.com/shortwire-sms/shortwire/internal/web/webhook"
)

// Options are what a node starts with. Only Config is required.
type Options struct {
	Config *model.Config
	Log    zerolog.Logger
	// Network defaults to real sockets.
	Network transport.Network
	// Store, when set, is used in place of the configured one. The node closes it.
	Store store.Store
	// KeyHolder, when set, keeps the generated key to the stored secrets in place of the data folder.
	KeyHolder settings.KeyHolder
	// Machine defaults to the limits of the process.
	Machine telemetry.Limits
	// OwnsProcess lets a cluster's node have the process killed if it freezes.
	OwnsProcess bool
}

// Node is a running gateway.
type Node struct {
	*core.Core
	Gateway *actors.Gateway
	Metrics *telemetry.Metrics
	// Settings has what the admin API has stored.
	Settings *settings.Manager

	log         zerolog.Logger
	network     transport.Network
	bounds      *edge.Bounds
	webhooks    *webhook.Sender
	api         *api.Server
	admin       *admin.Server
	config      atomic.Pointer[model.Config]
	reloadError atomic.Pointer[error]
	// failure is why the node stopped itself.
	failure atomic.Pointer[error]

	// peers is nil unless the store is PostgreSQL.
	peers *peers

	// changing is held while a configuration is applied, and guards what follows.
	changing sync.Mutex
	// local is the node's own file.
	local *model.Config
	// stops undo the steps of starting, last first.
	stops    []func(context.Context) error
	draining context.Context
	drain    context.CancelFunc
}

// Start opens the store and every port. If any fails, nothing is left running.
func Start(ctx context.Context, o Options) (*Node, error) {
	n := &Node{log: o.Log, network: o.Network, Metrics: telemetry.NewMetrics(), local: o.Config.Declared()}
	if n.network == nil {
		n.network = transport.OS
	}
	n.bounds = edge.New(cmp.Or(o.Machine, telemetry.Machine()), n.Metrics, n.log)
	n.draining, n.drain = context.WithCancel(context.Background())
	n.config.Store(n.local)
	if err := n.start(ctx, o); err != nil {
		return nil, errors.Join(err, n.Stop(ctx))
	}
	return n, nil
}

func (n *Node) start(ctx context.Context, o Options) (err error) {
	cfg, s := n.local, o.Store
	if s == nil {
		if s, err = awaitStore(ctx, cfg, n.log); err != nil {
			return err
		}
	}
	n.onStop(func(context.Context) error { return s.Close() })
	if cfg, err = n.meetPeers(ctx, s); err != nil {
		return err
	}
	if cfg, err = n.loadSettings(ctx, s, cfg, o.KeyHolder); err != nil {
		return err
	}
	n.adopt(cfg)
	// The ports are taken before any carrier is dialled, so that a mistake costs no login.
	apiPort, err := n.listen("api.listen", cfg.API.Listen, model.Gate{TLS: cfg.API.TLS, TrustedProxies: cfg.API.TrustedProxies})
	if err != nil {
		return err
	}
	adminPort, err := n.listen("admin.listen", cfg.Admin.Listen, model.Gate{TLS: cfg.Admin.TLS})
	if err != nil {
		return err
	}
	if n.Core, err = core.Start(ctx, s, cfg, n.Metrics, n.log); err != nil {
		return err
	}
	n.onStop(n.stopCore)
	n.webhooks = webhook.Start(n.Committer, n.network, n.Metrics, cfg, compat.New(n.Admission, n.Committer).Answer)
	n.onStop(func(ctx context.Context) error { n.webhooks.Stop(ctx); return nil })
	n.Gateway, err = actors.Start(actors.Env{
		Committer: n.Committer, Admission: n.Admission, IDs: n.IDs, Network: n.network, Metrics: n.Metrics, Log: n.log,
		Bounds: n.bounds, Clustered: n.peers != nil, ReserveConnection: n.peers.connectionCounter(),
	}, cfg)
	if err != nil {
		return err
	}
	if err := n.joinPeers(ctx, o.OwnsProcess); err != nil {
		return errors.Join(err, n.Gateway.Drain(ctx))
	}
	n.api = api.New(api.Options{Config: cfg, Admission: n.Admission, Committer: n.Committer, Catalog: n.Catalog, Store: s, Log: n.log,
		Bounds: n.bounds, Gateway: n.Gateway, Eraser: n.Eraser, Webhooks: webhook.NewTester(n.webhooks, n.IDs), Others: compat.New(n.Admission, n.Committer).Serve})
	n.Eraser.Start(n.api.Holders())
	n.admin = admin.New(admin.Options{Node: n, Core: n.Core, Settings: n.Settings, Gateway: n.Gateway, Metrics: n.Metrics, Log: n.log, Bounds: n.bounds})
	// Starting is not done, so a write to the admin port waits.
	n.changing.Lock()
	defer n.changing.Unlock()
	// The admin port outlasts the others, so that an operator can watch the drain.
	n.serve("admin", n.admin, adminPort)
	n.onStop(n.Gateway.Drain)
	n.serve("api", n.api, apiPort)
	n.followSettings()
	n.followPeers()
	return nil
}

func (n *Node) onStop(stop func(context.Context) error) { n.stops = append(n.stops, stop) }

func (n *Node) listen(key, address string, gate model.Gate) (net.Listener, error) {
	listener, err := n.bounds.Connections.Listen(n.network, address, gate)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", key, err)
	}
	n.onStop(func(context.Context) error {
		listener.Close() // Its server has closed it already, if it got as far as serving.
		return nil
	})
	return listener, nil
}

type server interface {
	Serve(net.Listener) error
	Shutdown(context.Context) error
}

func (n *Node) serve(name string, s server, listener net.Listener) {
	n.log.Info().Str("port", name).Stringer("address", listener.Addr()).Msg("listening")
	go func() {
		if err := s.Serve(listener); n.draining.Err() == nil {
			n.fail(fmt.Errorf("the %s port has failed: %w", name, cmp.Or(err, net.ErrClosed)))
		}
	}()
	n.onStop(s.Shutdown)
}

// adopt makes cfg the running configuration, and keeps descriptors for the links that it asks for.
func (n *Node) adopt(cfg *model.Config) {
	links := 0
	for i := range cfg.Channels {
		for j := range cfg.Channels[i].Accounts {
			if a := &cfg.Channels[i].Accounts[j]; cfg.Channels[i].Supplier != nil {
				links += a.Connections * a.Window
			} else {
				links += a.Connections
			}
		}
	}
	for i := range cfg.Tenants {
		if cfg.Tenants[i].DialBack != nil {
			links++
		}
	}
	// A link has two sockets while it is replaced, or when its peer dials back.
	n.bounds.Connections.KeepForCarriers(2 * links)
	n.config.Store(cfg)
}

// Config returns the configuration that the node runs.
func (n *Node) Config() *model.Config { return n.config.Load() }

// Apply changes the node's own configuration as a difference. Once a shared one has
// been pushed, only the local sections count. After an error nothing has changed.
func (n *Node) Apply(local *model.Config) error {
	n.changing.Lock()
	defer n.changing.Unlock()
	return n.declare(local.Declared(), n.sharedText())
}

// declare runs a file, with the pushed text laid over it unless that is nil.
func (n *Node) declare(local *model.Config, shared []byte) error {
	if n.draining.Err() != nil {
		return errDraining
	}
	declared, err := overlay(local, shared)
	if err != nil {
		return err
	}
	if err := n.Config().CheckLiveChange(declared); err != nil {
		return err
	}
	if err := n.Settings.Declare(n.draining, declared); err != nil {
		return err
	}
	n.local = local
	return nil
}

// run gives each part a whole configuration.
func (n *Node) run(next *model.Config) error {
	if n.draining.Err() != nil {
		return errDraining
	}
	// Only this step can fail, when a new port is taken, so it goes first.
	if err := n.Gateway.Apply(next); err != nil {
		return err
	}
	n.Core.Apply(next)
	n.webhooks.Apply(next)
	n.api.Apply(next)
	if n.peers != nil {
		n.peers.coordinator.Apply(next)
	}
	n.adopt(next)
	return nil
}
