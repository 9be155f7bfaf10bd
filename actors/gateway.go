// Package actors runs every connection, to a carrier or from a tenant, as an
// actor in the tree gateway > channel > account > session. One session engine
// serves all dialects and both roles.
//
// A session that fails is replaced by a fresh one. The store holds the only copy
// of a message that counts, so no failure here loses one.
package actors

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/rs/zerolog"

	"github.com/shortwire-sms/shortwire/internal/edge"
	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/policy/admission"
	"github.com/shortwire-sms/shortwire/internal/telemetry"
	"github.com/shortwire-sms/shortwire/internal/transport"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Env is what the actors need from the rest of the program.
type Env struct {
	Committer *committer.Committer
	Admission *admission.Admission
	IDs       *protocol.IDSource
	Network   transport.Network
	Metrics   *telemetry.Metrics
	Log       zerolog.Logger
	// Bounds default to those of the machine.
	Bounds *edge.Bounds
	// Clustered makes each carrier account wait to be given slots by Hold.
	Clustered bool
	// ReserveConnection counts a tenant's connection against its limit, where 0 is
	// none. It and release may block. When it is nil, this node alone counts.
	ReserveConnection func(tenant string, limit int) (release func(), ok bool)
}

// ErrDraining means that the gateway is shutting down.
var ErrDraining = errors.New("the gateway is draining")

// abortGrace is how long sessions get to let go of their deliveries when a drain runs out of time.
const abortGrace = time.Second

// Gateway is the root of the tree. It is safe for concurrent use.
type Gateway struct {
	env    Env
	system *actor.ActorSystem
	root   *root
	pid    *actor.PID
	slots  slotTable
	// tenantConnections is used when Env.ReserveConnection is nil.
	tenantConnections connectionCounts
	// unsettled counts the committer links whose last outcomes are not yet stored.
	unsettled sync.WaitGroup
	draining  atomic.Bool
	// awaited is the last change that Start or Apply has waited for.
	awaited atomic.Pointer[change]

	// mu is never held while waiting for an actor.
	mu       sync.Mutex
	config   *model.Config
	channels map[channelKey]*channel
	ports    map[string]*port
}

// Start opens every port and begins to connect. Drain ends it.
func Start(env Env, cfg *model.Config) (*Gateway, error) {
	if env.Bounds == nil {
		env.Bounds = edge.Default()
	}
	g := &Gateway{
		env:      env,
		channels: map[channelKey]*channel{},
		ports:    map[string]*port{},
	}
	g.root = newRoot(env.Log)
	first, err := g.beginChange(cfg)
	if err != nil {
		return nil, err
	}
	g.system = newSystem()
	g.pid = g.system.Root.WithGuardian(g.root).Spawn(propsOf(g.root))
	g.await(first)
	return g, nil
}

// Ready reports whether every port is open.
func (g *Gateway) Ready() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return !g.draining.Load() && len(g.ports) == len(portsOf(g.config))
}

// Drain stops accepting, answers what is in flight, waits for the windows to
// empty and logs every session out. When ctx ends first, it cuts the connections
// that remain and returns ctx's error. Close the committer afterwards.
func (g *Gateway) Drain(ctx context.Context) error {
	g.retire()
	settled := make(chan struct{})
	go func() {
		<-g.root.stopped
		g.unsettled.Wait()
		close(settled)
	}()
	select {
	case <-settled:
		return nil
	case <-ctx.Done():
	}
	g.system.Root.Stop(g.pid)
	select {
	case <-settled:
	case <-time.After(abortGrace):
	}
	return ctx.Err()
}

func (g *Gateway) retire() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.draining.Swap(true) {
		return
	}
	for _, p := range g.ports {
		p.close()
	}
	for _, c := range g.channels {
		c.post(retire{shutdown})
	}
	g.root.post(retire{shutdown})
}

// Address returns the address on which a listener is open, or "".
func (g *Gateway) Address(listener string) string {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, p := range g.ports {
		if p.config.Load().channel == (channelKey{listener, protocol.Server}) {
			return p.listener.Addr().String()
		}
	}
	return ""
}
