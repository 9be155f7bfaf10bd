// Package admission decides, without I/O, whether a message is accepted and
// what it is: its class, sender, parts, price and route. It also answers the
// committer's questions about messages that are on their way.
package admission

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/VictoriaMetrics/metrics"
	"github.com/rs/zerolog"

	"github.com/shortwire-sms/shortwire/internal/engine/refusals"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/policy/routing"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/telemetry"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Options are all required.
type Options struct {
	Config  *model.Config
	Catalog *catalog.Catalog
	IDs     *protocol.IDSource
	// Store, if it is shared, makes tenants' rates and channels' measured
	// delivery hold for the whole cluster.
	Store   store.Store
	Metrics *telemetry.Metrics
	Log     zerolog.Logger
}

// Admission is safe for concurrent use, except that calls of Apply must not overlap.
type Admission struct {
	catalog  *catalog.Catalog
	ids      *protocol.IDSource
	router   *routing.Router
	policy   atomic.Pointer[policy]
	overload atomic.Pointer[Overload]

	metrics *telemetry.Scope
	refused sync.Map // of a refusal's code to *metrics.Counter

	refusals *refusals.Log

	// peers is nil on a single node.
	peers   *peers
	stop    context.CancelFunc
	running sync.WaitGroup
}

// New returns an Admission that must be closed.
func New(o Options) *Admission {
	a := &Admission{catalog: o.Catalog, ids: o.IDs, router: routing.New(o.Config, o.Catalog), metrics: o.Metrics.Scope()}
	a.refusals = refusals.Start(o.Store, o.Config.Store.Retention, a.metrics, o.Log)
	if o.Store.Shared() {
		a.peers = newPeers(o.Store, a.router, o.Log)
	}
	a.policy.Store(a.compile(o.Config, new(policy)))
	ctx, stop := context.WithCancel(context.Background())
	a.stop = stop
	if a.peers != nil {
		a.running.Go(func() { a.peers.leaseRates(ctx, &a.policy) })
		a.running.Go(func() { a.peers.shareCounts(ctx) })
	}
	return a
}

// Apply replaces the configuration. A rate that is unchanged keeps its balance.
func (a *Admission) Apply(cfg *model.Config) {
	next := a.compile(cfg, a.policy.Load())
	a.router.Apply(cfg)
	a.refusals.SetRetention(cfg.Store.Retention)
	a.policy.Store(next)
}

// Overload returns a refusal when no more of a class is to be accepted from the tenant with an id.
type Overload func(tenant string, class model.Class) *message.Refusal

// SetOverload sets a check that is made once for each request.
func (a *Admission) SetOverload(check Overload) { a.overload.Store(&check) }

// Router explains and lists the routes.
func (a *Admission) Router() *routing.Router { return a.router }

// Number returns, as lists and searches hold it, a number or another address that a tenant or an operator typed.
func (a *Admission) Number(typed string) (string, *message.Refusal) { return a.listed(typed, false) }

// ListedNumber is Number for a row of a file or a list, where a number must also have a length that its country has.
func (a *Admission) ListedNumber(typed string) (string, *message.Refusal) {
	return a.listed(typed, true)
}

func (a *Admission) listed(typed string, checkLength bool) (string, *message.Refusal) {
	in, typed := medium.OfListed(typed)
	if in.UsesPhone() {
		return a.policy.Load().number(typed, checkLength)
	}
	address, refusal := readAddress(in, typed)
	if refusal != nil {
		return "", refusal
	}
	return in.Listed(address), nil
}

// Close ends the background work and removes the metrics.
func (a *Admission) Close() {
	a.stop()
	a.running.Wait()
	a.refusals.Close()
	a.metrics.Close()
}

func (a *Admission) count(refusal *message.Refusal) {
	counter, ok := a.refused.Load(refusal.Code)
	if !ok {
		counter = a.metrics.Counter("admission_refused_total", "code", refusal.Code)
		a.refused.Store(refusal.Code, counter)
	}
	counter.(*metrics.Counter).Inc()
}
