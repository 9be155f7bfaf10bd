package routing

import (
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/tariff"
)

// routeOf returns the route that a message has, or nil if that has been removed.
func (r *Router) routeOf(m *message.Message) *Route {
	if channel, chosen := message.ChosenChannel(m.Route); chosen {
		return r.Chosen(channel)
	}
	return r.table.Load().byID[m.Route]
}

// tooDear takes a cost that is missing from a channel's prices, or cannot be compared, for one above the price.
func (r *Route) tooDear(q *quote, member int, m *message.Message) bool {
	cost := model.Amount{Money: q.costs[member], Currency: r.Members[member].Currency}
	if cost.Money < 0 {
		return cost.Money == tariff.NoPrice
	}
	return !r.billing.Compares(cost.Currency, m.Currency) || r.billing.Compare(cost, model.Amount{Money: m.Price, Currency: m.Currency}) > 0
}

// covers reports whether a message's price covers some channel that may carry it. One that is only paused or down counts. fits may be nil.
func (r *Route) covers(q *quote, m *message.Message, fits func(*model.Channel) bool) bool {
	for i, channel := range r.Members {
		if r.tooDear(q, i, m) || !channel.Carries(m.Class, m.Tenant) || fits != nil && !fits(channel.Channel) {
			continue
		}
		if r.Channels[i].Weight > 0 {
			return true
		}
		if weight, _ := r.catalog.Weight(r.ID, channel.ID); weight > 0 {
			return true
		}
	}
	return false
}

// BelowCost reports whether a message that has its route and price must be refused for what it would cost.
// fits says whether a channel can carry its sender and its extras.
func (r *Router) BelowCost(m *message.Message, fits func(*model.Channel) bool, now time.Time) bool {
	if !r.table.Load().refusingBelowCost[m.Tenant] {
		return false
	}
	route := r.routeOf(m)
	return route != nil && !route.covers(route.quote(TargetOf(m), now), m, fits)
}

// TooDear lists the channels that a message's queue must leave out for what they cost. It has none
// when all are too dear, so that the message reaches Clear, and fails. Nor has it any for a
// first try in a brief zone, which they would divide into many queues.
func (r *Router) TooDear(m *message.Message, now time.Time) (channels []string) {
	if !r.table.Load().refusingBelowCost[m.Tenant] || m.Zone != "" && !isFull(m.Zone) && len(m.Attempts) == 0 {
		return nil
	}
	route := r.routeOf(m)
	if route == nil {
		return nil
	}
	q := route.quote(TargetOf(m), now)
	for i, channel := range route.Members {
		if route.tooDear(q, i, m) {
			channels = append(channels, channel.ID)
		}
	}
	if channels != nil && !route.covers(q, m, nil) {
		return nil
	}
	return channels
}

// Clearance is whether a message may leave by a channel, at the prices of the moment.
type Clearance struct {
	// Cost is what the channel charges for one part; 0 if it has no price.
	Cost model.Money
	// Moves is set when the message belongs in another queue, under Zone.
	Moves bool
	Zone  string
	// BelowCost is set when its price no longer covers any channel.
	BelowCost bool
}

// Clear is asked as a message is about to leave, since prices may have changed while it waited.
func (r *Router) Clear(m *message.Message, channel string, now time.Time) Clearance {
	t := r.table.Load()
	if refusing := t.refusingBelowCost[m.Tenant]; refusing || m.Zone != "" {
		if route := r.routeOf(m); route != nil {
			if member := slices.IndexFunc(route.Members, func(c *Channel) bool { return c.ID == channel }); member >= 0 {
				return route.clear(m, member, refusing, now)
			}
		}
	}
	var cleared Clearance
	if c := t.channels[channel]; c != nil {
		cleared.Cost, _ = c.prices.At(TargetOf(m), now)
	}
	return cleared
}

func (r *Route) clear(m *message.Message, member int, refusing bool, now time.Time) Clearance {
	q := r.quote(TargetOf(m), now)
	c := Clearance{Cost: max(q.costs[member], 0), Zone: q.briefZone}
	tooDear := refusing && r.tooDear(q, member, m)
	if tooDear || isFull(m.Zone) || m.Zone == q.briefZone && r.rankIn(m.Zone, member) == unranked {
		c.Zone = q.fullZone
	}
	c.BelowCost = tooDear && !r.covers(q, m, nil)
	c.Moves = tooDear || c.Zone != m.Zone && r.Strategy == model.Cheapest
	return c
}

// LeastCost is what the cheapest channel of its route would charge for a message that has one step.
func (r *Router) LeastCost(m *message.Message, now time.Time) (least model.Amount) {
	route := r.routeOf(m)
	if route == nil {
		return least
	}
	for i, cost := range route.quote(TargetOf(m), now).costs {
		amount := model.Amount{Money: max(cost, 0) * model.Money(m.Parts), Currency: route.Members[i].Currency}
		if cost != tariff.NoPrice && (least.Currency == "" || route.billing.Compare(amount, least) < 0) {
			least = amount
		}
	}
	return least
}
