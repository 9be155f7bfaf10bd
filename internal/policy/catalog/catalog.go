// Package catalog holds what is changed at run time and read for every message:
// block lists, opt-outs, ported numbers, networks, price lists, templates, signatures,
// overrides, campaigns and API keys, with an audit log. A change is durable before it is acknowledged.
// Questions that take no context are answered from memory.
package catalog

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/rs/zerolog"
	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/telemetry"
)

// An error that wraps none of these comes from the store.
var (
	ErrInvalid  = errors.New("invalid")
	ErrNotFound = errors.New("not found")
	// ErrConflict means that the thing's present state forbids the change.
	ErrConflict = errors.New("conflict")
)

// Catalog is safe for concurrent use.
type Catalog struct {
	// Keys are the tenants' generated API keys.
	Keys *Keyring

	names atomic.Pointer[model.Identities]

	store  store.Store
	shared bool
	log    zerolog.Logger

	blocked, ported numberTable
	operators       *operatorCodes
	tariffs         tariffs
	tenants         sync.Map // of string to *Tenant
	overrides       sync.Map // of overrideKey to Override
	listChanges     atomic.Uint64
	audited         atomic.Uint32

	// turn is held to change the store or to follow it. Waiting for it ends with the context.
	turn *semaphore.Weighted
	// head is the last change in memory, and its entry's version.
	head head

	cancelled cancellations
	bound     atomic.Pointer[telemetry.Bound]

	// ctx ends with Close.
	ctx      context.Context
	stop     context.CancelFunc
	follower sync.WaitGroup
}

// Open loads the catalog and, if the store is shared, follows other nodes' changes.
func Open(ctx context.Context, s store.Store, log zerolog.Logger) (*Catalog, error) {
	c := &Catalog{store: s, shared: s.Shared(), log: log, turn: semaphore.NewWeighted(1), cancelled: cancellations{noted: make(chan struct{}, 1)}}
	c.operators = newOperatorCodes()
	if err := c.load(ctx); err != nil {
		return nil, fmt.Errorf("loading the catalog: %w", err)
	}
	var err error
	if c.Keys, err = openKeyring(ctx, c); err != nil {
		return nil, fmt.Errorf("loading the API keys: %w", err)
	}
	c.ctx, c.stop = context.WithCancel(context.WithoutCancel(ctx))
	if c.shared {
		c.follower.Go(func() { c.follow(c.ctx) })
		c.follower.Go(func() { c.Keys.follow(c.ctx) })
	}
	c.follower.Go(func() { c.Keys.keepUses(c.ctx) })
	return c, nil
}

// Close stops following. It leaves the store open.
func (c *Catalog) Close() {
	c.stop()
	c.follower.Wait()
}

// Tenant is one tenant's part of the catalog, in memory. It stays current, so
// it may be kept.
type Tenant struct {
	name                   string
	catalog                *Catalog
	blocked, optOuts, dead numberTable
	// removals has the opt-outs that the tenant is removing, and whether the phone has opted out since.
	removals sync.Map // of string to *atomic.Bool
	// changing lets one of the tenant's own changes at a time wait for the catalog's turn.
	changing *semaphore.Weighted
	changes  *rate.Limiter

	mu sync.RWMutex
	// templates has the names of all, approved or not.
	templates map[string]struct{}
	// patterns are the approved templates; specific has them longest first, and registered those that suppliers know.
	patterns             map[string]*Pattern
	specific, registered []*Pattern
	// signatures says of each whether it is approved.
	signatures map[string]bool
	campaigns  map[string]campaignStanding
}

// Tenant returns a tenant's part, which is empty for a new name.
func (c *Catalog) Tenant(name string) *Tenant {
	t, ok := c.tenants.Load(name)
	if !ok {
		t, _ = c.tenants.LoadOrStore(name, &Tenant{
			name: name, catalog: c, changing: semaphore.NewWeighted(1), changes: rate.NewLimiter(changesPerSecond, changesBurst),
			patterns: map[string]*Pattern{}, templates: map[string]struct{}{},
			signatures: map[string]bool{}, campaigns: map[string]campaignStanding{},
		})
	}
	return t.(*Tenant)
}
