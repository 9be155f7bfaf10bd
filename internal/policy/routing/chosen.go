package routing

import (
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
)

// Chosen returns the route of the messages whose tenants chose a channel, or nil if that has been removed.
func (r *Router) Chosen(channel string) *Route {
	c := r.table.Load().channels[channel]
	if c == nil {
		return nil
	}
	return c.chosen
}

func (r *Router) routeTo(c *Channel, billing *model.Billing) *Route {
	route := &model.Route{
		ID: message.ChosenRoute(c.ID), Name: message.ChosenRoute(c.Name), Match: model.Match{Medium: c.Media()},
		Channels: []model.Share{{ID: c.ID, Name: c.Name, Weight: 1, Tier: 1}},
	}
	return &Route{Route: route, Members: []*Channel{c}, Profile: c.Text(&c.Accounts[0]), catalog: r.catalog, billing: billing}
}

// ChosenTiers is Tiers for the route that Chosen returns.
func (r *Router) ChosenTiers(channel string) (tiers [][]model.Share, ok bool) {
	route := r.Chosen(channel)
	if route == nil || r.catalog.Paused(channel) {
		return nil, route != nil
	}
	return [][]model.Share{route.Channels}, true
}

// ExplainChosen is Explain for a message whose tenant chose a channel.
func (r *Router) ExplainChosen(q *Query, channel string, now time.Time) Explanation {
	e := r.Explain(q, now)
	e.Skipped, e.MoreSkipped, e.Route, e.Zone = nil, 0, nil, ""
	if route := r.Chosen(channel); route != nil {
		e.Route, e.Accounts = new(r.status(route, route.quote(q.Target(), now), now)), route.eligibility(q)
	}
	return e
}
