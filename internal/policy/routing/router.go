// Package routing finds a message's route, and orders each route's channels by
// its strategy, the operators' overrides and the channels' measured delivery.
package routing

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/model/phone"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// Router is safe for concurrent use, and does no I/O.
type Router struct {
	catalog *catalog.Catalog
	table   atomic.Pointer[table]
}

// table is one configuration, compiled. It is never changed.
type table struct {
	routes   []*Route
	byID     map[string]*Route
	channels map[string]*Channel
	index    index
	// refusingBelowCost has the ids of the tenants that are refused there.
	refusingBelowCost map[string]bool
}

// Route is a configured route, compiled.
type Route struct {
	*model.Route
	// Members are the channels, in the order of Route.Channels.
	Members []*Channel
	// Profile is that of the first channel. It decides a message's count of parts.
	Profile text.Profile

	position int
	matcher  matcher

	catalog *catalog.Catalog
	billing *model.Billing
	digest  string
	quotes  [medium.Count]atomic.Pointer[quotes]
}

// Channel is a configured channel, compiled.
type Channel struct {
	*model.Channel
	prices  *Prices
	quality *meter
	// chosen is the route of the messages whose tenants chose it.
	chosen *Route
	// open marks the classes that some account carries for every tenant.
	open [model.ClassCount]bool
}

// New returns a router for a configuration.
func New(cfg *model.Config, c *catalog.Catalog) *Router {
	r := &Router{catalog: c}
	r.table.Store(new(table))
	r.Apply(cfg)
	return r
}

// Apply replaces the configuration. Channels that remain keep their measurements.
func (r *Router) Apply(cfg *model.Config) {
	old := r.table.Load()
	t := &table{byID: make(map[string]*Route, len(cfg.Routes)), channels: map[string]*Channel{}, refusingBelowCost: map[string]bool{}}
	for i := range cfg.Tenants {
		if cfg.Tenants[i].RefuseBelowCost {
			t.refusingBelowCost[cfg.Tenants[i].ID] = true
		}
	}
	for i := range cfg.Channels {
		channel := r.newChannel(&cfg.Channels[i], &cfg.Billing)
		if was := old.channels[channel.ID]; was != nil {
			channel.quality = was.quality
		}
		t.channels[channel.ID] = channel
	}
	for i := range cfg.Routes {
		route := &Route{Route: &cfg.Routes[i], position: i, matcher: newMatcher(&cfg.Routes[i].Match)}
		route.catalog, route.billing, route.digest = r.catalog, &cfg.Billing, digestOf(route.Channels)
		for _, share := range route.Channels {
			route.Members = append(route.Members, t.channels[share.ID])
		}
		first := route.Members[0]
		route.Profile = first.Text(&first.Accounts[0])
		t.routes = append(t.routes, route)
		t.byID[route.ID] = route
		t.index.add(route)
	}
	phone.ShareValues(&t.index.byPrefix)
	r.table.Store(t)
}

func (r *Router) newChannel(cfg *model.Channel, billing *model.Billing) *Channel {
	c := &Channel{Channel: cfg, prices: channelPrices(r.catalog, cfg), quality: new(meter)}
	c.chosen = r.routeTo(c, billing)
	for class := range c.open {
		c.open[class] = c.Carries(model.Class(class), "") // No account is reserved for a tenant with no id.
	}
	return c
}

// Query is what routes match on.
type Query struct {
	// Medium and Number are as in Target.
	Medium medium.Medium
	Number string
	// Tenant is an id.
	Tenant, Sender string
	Class          model.Class
}

// Target returns what prices are chosen by.
func (q *Query) Target() Target { return Target{q.Medium, q.Number} }

// Find returns the first route that matches, or nil.
func (r *Router) Find(q *Query) *Route { return r.table.Load().index.first(q, r.catalog) }

// Carries reports whether any of the channel's accounts is open to a class and tenant.
func (c *Channel) Carries(class model.Class, tenant string) bool {
	if c.open[class] {
		return true
	}
	for i := range c.Accounts {
		if c.Accounts[i].Carries(class, tenant) {
			return true
		}
	}
	return false
}

// Observe adds to a channel's measured delivery.
func (r *Router) Observe(channel string, counts Counts, now time.Time) {
	if c := r.table.Load().channels[channel]; c != nil {
		c.quality.observe(counts, now)
	}
}

// measure reads the channel's meter. Silence says nothing of delivery on a channel
// that has never reported and is not declared to.
func (c *Channel) measure(now time.Time) measurement {
	m := c.quality.read(now)
	if declared := c.Receipts == model.EachPart || c.Receipts == model.OneForAll; !m.reports && !declared {
		return measurement{}
	}
	return m
}

// Silent lists the channels that have let receipts fall overdue and never sent one.
func (r *Router) Silent(now time.Time) (names []string) {
	for _, c := range r.table.Load().channels {
		if c.Receipts != model.NoReceipts && c.quality.silent(now) {
			names = append(names, c.Name)
		}
	}
	slices.Sort(names)
	return names
}
