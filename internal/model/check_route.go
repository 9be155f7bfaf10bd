package model

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model/medium"

	"github.com/shortwire-sms/shortwire/internal/model/phone"
)

// DefaultRoute is the name of the implied route, and of an unnamed one that matches everything.
const DefaultRoute = "default"

// route completes a route by itself.
func (v *validator) route(at *Path, route *Route) {
	v.match(at.key("match"), &route.Match)
	v.rewrites(at, route.Rewrite, false)
	if route.Name == "" {
		route.Name = route.Match.Digest()
	}
	v.nameForm(at, route.Name)
}

func (v *validator) routeRelations(p *Path, c *Config) {
	names := owners{}
	for i := range c.Routes {
		route := &c.Routes[i]
		at := v.item(p, i, route.Name)
		v.tenantNames(at.key("match").key("tenant"), route.Match.Tenant, c)
		v.shares(at.key("channels"), route.Channels, c)
		v.routeMedia(at, route, c)
		v.rewriteTenants(at, route.Rewrite, c)
		if route.Strategy == Cheapest {
			v.comparablePrices(at.key("strategy"), route.Channels, c)
		}
		if first, taken := names[route.Name]; taken && !v.given(at.key("name")) {
			v.fault(at, fmt.Sprintf("the route %s has the same match or name", v.where(first)),
				"merge the two; a backup channel goes in the same route with tier: 2")
		} else {
			v.unique(names, at, at.key("name"), route.Name)
		}
	}
	// A match that was misread would be taken for a wider one.
	if !v.faultUnder(p) {
		v.routeOrder(p, c.Routes)
	}
}

// impliedRoute adds a last route to the only channel when there is no route, or else to the channel named fallback.
func (v *validator) impliedRoute(p *Path, c *Config, fallback string) {
	channel := c.ChannelNamed(fallback)
	if len(c.Routes) == 0 && len(c.Channels) == 1 {
		channel = &c.Channels[0]
	}
	if channel == nil {
		if len(c.Routes) == 0 && len(c.Channels) > 1 && !slices.ContainsFunc(c.Tenants, func(t *Tenant) bool { return len(t.Channels) > 0 }) {
			v.faultBeside(p, p.Parent.key("channels").item(1), "there are several channels and no routes",
				fmt.Sprintf("add routes: [{channels: [{name: %s}]}]", c.Channels[0].Name))
		}
		return
	}
	written := make([]*Route, len(c.Routes))
	for i := range written {
		written[i] = &c.Routes[i]
	}
	if implied := RouteImpliedTo(channel, written); implied != nil {
		c.Routes = append(c.Routes, *implied)
	}
}

// RouteImpliedTo returns a route to a channel for those of its media that no written route takes whole, or nil.
func RouteImpliedTo(channel *Channel, written []*Route) *Route {
	media := slices.DeleteFunc(slices.Clone(channel.Media()), func(in medium.Medium) bool {
		return slices.ContainsFunc(written, func(r *Route) bool { return r.Match.Has(in) && r.Match.TakesAll() })
	})
	if len(media) == 0 || slices.ContainsFunc(written, func(r *Route) bool { return r.Name == DefaultRoute }) {
		return nil
	}
	implied := &Route{Name: DefaultRoute, Implied: true, Channels: []Share{{Name: channel.Name, Weight: 1, Tier: 1}}}
	if channel.Supplier != nil {
		implied.Match.Medium = media
	}
	return implied
}

func (v *validator) match(p *Path, m *Match) {
	prefixes := p.key("prefix")
	for i := range m.Prefix {
		v.prefix(prefixes.item(i), &m.Prefix[i])
	}
	for i := range m.Country {
		v.country(p.key("country").item(i), &m.Country[i])
	}
	v.words(p.key("sender"), m.Sender)
}

// routeMedia checks that a route's conditions and channels suit its media.
func (v *validator) routeMedia(p *Path, route *Route, c *Config) {
	m := &route.Match
	byNumber := len(m.Prefix)+len(m.Country)+len(m.Network)+len(m.Carrier)+len(m.Province) > 0
	for _, in := range m.Media() {
		if byNumber && !in.UsesPhone() {
			v.fault(p.key("match"), fmt.Sprintf("an address for %s is no phone number, so the route is never used", in), "match by tenant or class alone")
		}
		for i, share := range route.Channels {
			if channel := c.ChannelNamed(share.Name); channel != nil && !slices.Contains(channel.Media(), in) {
				v.fault(p.key("channels").item(i), fmt.Sprintf("channel %s does not carry %s, which this route is for", channel.Name, in),
					fmt.Sprintf("put it in a route with match: {medium: %s}", channel.Media()[0]))
			}
		}
	}
}

func (v *validator) shares(p *Path, shares []Share, c *Config) {
	v.require(p, len(shares) > 0, "[{name: main}]")
	names := owners{}
	for i, share := range shares {
		at := p.item(i)
		if v.require(at.key("name"), share.Name != "", "main") {
			v.channelName(at.key("name"), share.Name, c)
		}
		v.unique(names, at, at.key("name"), share.Name)
	}
}

// comparablePrices refuses prices that cannot be compared. Only those within a tier ever are.
func (v *validator) comparablePrices(p *Path, shares []Share, c *Config) {
	firstOfTier := map[int]*Channel{}
	for _, share := range shares {
		switch channel, first := c.ChannelNamed(share.Name), firstOfTier[share.Tier]; {
		case channel == nil || !channel.IsPriced():
		case first == nil:
			firstOfTier[share.Tier] = channel
		case !c.Billing.Compares(first.Currency, channel.Currency):
			v.fault(p, fmt.Sprintf("the prices of %s are in %s and those of %s in %s, so neither is the cheaper", first.Name, first.Currency, channel.Name, channel.Currency),
				"state their billing.exchange_rates, write both in one currency, or put the channels in different tiers")
		}
	}
	if len(firstOfTier) == 0 && len(shares) > 1 {
		v.fault(p, "none of the route's channels has prices, so none is the cheapest", "give them prices or imported_prices: true, or remove the strategy")
	}
}

// Digest is the same for matches that differ only in the order of their values.
// Stored routes are known by it, so it must never change.
func (m *Match) Digest() string {
	var conditions []string
	add := func(key string, values []string) {
		for _, value := range values {
			conditions = append(conditions, key+"="+value)
		}
	}
	if !slices.Equal(m.Medium, []medium.Medium{medium.SMS}) {
		add("medium", namesOf(m.Medium, (*medium.Medium).String))
	}
	add("prefix", m.Prefix)
	add("country", m.Country)
	add("network", namesOf(m.Network, (*phone.Network).String))
	add("carrier", namesOf(m.Carrier, (*phone.Carrier).Key))
	add("province", namesOf(m.Province, (*phone.Province).String))
	add("tenant", m.Tenant)
	add("class", namesOf(m.Class, (*Class).String))
	add("sender", m.Sender)
	if len(conditions) == 0 {
		return DefaultRoute
	}
	slices.Sort(conditions)
	digest := sha256.Sum256([]byte(strings.Join(slices.Compact(conditions), "\x00")))
	return fmt.Sprintf("match-%x", digest[:6])
}
