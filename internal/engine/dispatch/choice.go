package dispatch

import (
	"slices"

	"github.com/shortwire-sms/shortwire/internal/model"
)

// choice is one channel that can serve a queue now, or one way to a tenant.
type choice[L any] struct {
	channel string
	weight  int
	demoted bool
	// pools are its accounts that are up on this node and may carry the queue.
	// With none, only another node can.
	pools    []*pool[L]
	rotation *rotation
}

// rotation is a channel's place in its route's smooth weighted round robin, shared
// by all the tenants' queues so that the shares hold overall.
type rotation struct {
	current, nextPool dryRunnable[int]
}

type rotationKey struct {
	route, zone, channel string
	class                model.Class
	except               ChannelSet
}

// Stream is one tenant's marketing on one route.
type Stream struct{ Route, Tenant string }

// choicesFor returns the best tier that is up for a queue.
func (d *Dispatcher[W, L]) choicesFor(q *Queue[W, L]) []choice[L] {
	if q.resolved == d.generation {
		return q.choices
	}
	q.resolved, q.choices = d.generation, q.choices[:0]
	switch q.Kind {
	case Send:
		tiers, ok := d.tiers(q.Route, q.Zone)
		// A removed or suspended tenant's messages wait for its return, and for its route's.
		t := d.config.Tenant(q.Tenant)
		served := t != nil && !t.Suspended
		if q.routeGone = served && !ok; served {
			q.choices = d.bestTier(q.choices, tiers, &q.Key)
		}
		// A node that can send none of it leaves it for the nodes that can.
		if !slices.ContainsFunc(q.choices, func(c choice[L]) bool { return len(c.pools) > 0 }) {
			q.choices = q.choices[:0]
		}
	case Outbox:
		if pools := d.waysTo(q.Tenant, q.Route); len(pools) > 0 {
			q.choices = append(q.choices, choice[L]{weight: 1, pools: pools, rotation: new(rotation)})
		}
	}
	return q.choices
}

// bestTier is the first with a healthy channel up or, failing that, with a demoted one.
func (d *Dispatcher[W, L]) bestTier(choices []choice[L], tiers [][]model.Share, key *Key) []choice[L] {
	var lastResort []choice[L]
	for _, tier := range tiers {
		if choices = d.upIn(choices[:0], tier, key); anyHealthy(choices) {
			return choices
		}
		if len(lastResort) == 0 {
			lastResort = slices.Clone(choices)
		}
	}
	return lastResort
}

func anyHealthy[L any](choices []choice[L]) bool {
	return slices.ContainsFunc(choices, func(c choice[L]) bool { return !c.demoted })
}

func (d *Dispatcher[W, L]) upIn(choices []choice[L], tier []model.Share, key *Key) []choice[L] {
	for _, share := range tier {
		channel := d.config.Channel(share.ID)
		if channel == nil || share.Weight <= 0 || key.Channel != "" && key.Channel != share.ID || key.Except.Has(share.ID) {
			continue
		}
		c, elsewhere := choice[L]{channel: share.ID, weight: share.Weight, demoted: share.Demoted}, false
		for i := range channel.Accounts {
			account := &channel.Accounts[i]
			if p := d.accounts[account.ID]; p != nil && account.Carries(key.Class, key.Tenant) && d.allowed(key, account.ID) {
				if p.up() {
					c.pools = append(c.pools, p)
				}
				elsewhere = elsewhere || p.elsewhere
			}
		}
		if len(c.pools) > 0 || elsewhere {
			c.rotation = d.rotationOf(rotationKey{key.Route, key.Zone, share.ID, key.Class, key.Except})
			choices = append(choices, c)
		}
	}
	return choices
}

func (d *Dispatcher[W, L]) allowed(key *Key, account string) bool {
	if key.Account != "" && key.Account != account {
		return false
	}
	only, confined := d.confined[Stream{key.Route, key.Tenant}]
	return key.Class != model.Marketing || !confined || only == account
}

func (d *Dispatcher[W, L]) rotationOf(key rotationKey) *rotation {
	t := d.rotations[key]
	if t == nil {
		t = new(rotation)
		d.rotations[key] = t
	}
	return t
}

func (d *Dispatcher[W, L]) waysTo(tenant, way string) []*pool[L] {
	var pools []*pool[L]
	if way == AnyWay {
		for _, p := range d.bound[tenant] {
			if p.up() {
				pools = append(pools, p)
			}
		}
		if t := d.config.Tenant(tenant); len(pools) > 0 || t == nil || t.Webhook == nil {
			return pools
		}
		way = Webhook
	}
	if p := d.ways[tenantWay{tenant, way}]; p != nil && p.up() {
		pools = append(pools, p)
	}
	return pools
}

// HasChannel reports whether a queue's route has a channel that may carry it, up or not.
func (d *Dispatcher[W, L]) HasChannel(key *Key) bool {
	route := d.config.Route(key.Route)
	if route == nil {
		return true // The message will be routed afresh.
	}
	// An operator may have given weight to a channel that has none in the file.
	tiers, _ := d.tiers(key.Route, key.Zone)
	return slices.ContainsFunc(slices.Concat(append(tiers, route.Channels)...), func(share model.Share) bool {
		channel := d.config.Channel(share.ID)
		return channel != nil && share.Weight > 0 && !key.Except.Has(share.ID) &&
			slices.ContainsFunc(channel.Accounts, func(a model.Account) bool { return a.Carries(key.Class, key.Tenant) })
	})
}

// RouteGone reports whether a queue's route is no longer configured.
func (d *Dispatcher[W, L]) RouteGone(q *Queue[W, L]) bool {
	d.choicesFor(q)
	return q.routeGone
}

// free returns a link of the channel that has room, taking its accounts in turn.
func (c *choice[L]) free(class model.Class, p pass) *Link[L] {
	next := c.rotation.nextPool.in(p.dryRun)
	for range c.pools {
		if *next++; *next >= len(c.pools) {
			*next = 0
		}
		if l := c.pools[*next].free(class, p); l != nil {
			return l
		}
	}
	return nil
}

func (c *choice[L]) stalled(p pass) bool {
	for _, pool := range c.pools {
		if p.now.Sub(pool.moved) < stallAfter {
			return false
		}
	}
	return true
}
