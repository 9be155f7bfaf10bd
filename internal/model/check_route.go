package model

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model/medium"

	"github.com/shortwire-sms/shortwire/internal/model/phone"
)

const defaultRoute = "default"

func (v *validator) routes(p *Path, c *Config) {
	v.margins(p.Parent, c)
	if len(c.Routes) == 0 {
		v.impliedRoute(p, c)
		return
	}
	names := owners{}
	for i := range c.Routes {
		route, at := &c.Routes[i], p.item(i)
		v.match(at.key("match"), &route.Match, c)
		v.shares(at.key("channels"), route.Channels, c)
		v.routeMedia(at, route, c)
		v.rewrites(at, route.Rewrite, false, c)
		if route.Strategy == Cheapest {
			v.comparablePrices(at.key("strategy"), route.Channels, c)
		}
		if route.Name == "" {
			route.Name = route.Match.Digest()
			if first, taken := names[route.Name]; taken {
				v.fault(at, fmt.Sprintf("the route %s has the same match or name", v.where(first)),
					"merge the two; a backup channel goes in the same route with tier: 2")
				continue
			}
		}
		v.name(names, at, route.Name)
	}
	// A match that was misread would be taken for a wider one.
	if !slices.ContainsFunc(v.report.faults, func(f Fault) bool { return strings.HasPrefix(f.Path, p.String()) }) {
		v.routeOrder(p, c.Routes)
	}
}

func (v *validator) impliedRoute(p *Path, c *Config) {
	if len(c.Channels) == 1 {
		c.Routes = []Route{{Name: defaultRoute, Channels: []Share{{Name: c.Channels[0].Name, Weight: 1, Tier: 1}}}}
		if c.Channels[0].Supplier != nil {
			c.Routes[0].Match.Medium = c.Channels[0].Media()
		}
	} else if len(c.Channels) > 1 && !slices.ContainsFunc(c.Tenants, func(t Tenant) bool { return len(t.Channels) > 0 }) {
		v.faultBeside(p, p.Parent.key("channels").item(1), "there are several channels and no routes",
			fmt.Sprintf("add routes: [{channels: [{name: %s}]}]", c.Channels[0].Name))
	}
}

func (v *validator) match(p *Path, m *Match, c *Config) {
	prefixes := p.key("prefix")
	for i := range m.Prefix {
		v.prefix(prefixes.item(i), &m.Prefix[i])
	}
	for i := range m.Country {
		v.country(p.key("country").item(i), &m.Country[i])
	}
	v.words(p.key("sender"), m.Sender)
	v.tenantNames(p.key("tenant"), m.Tenant, c)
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
		if v.require(at.key("name"), share.Name != "", "main") && c.ChannelNamed(share.Name) == nil {
			v.undefined(at.key("name"), "channel", share.Name, namesOf(c.Channels, func(c *Channel) string { return c.Name }))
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
		return defaultRoute
	}
	slices.Sort(conditions)
	digest := sha256.Sum256([]byte(strings.Join(slices.Compact(conditions), "\x00")))
	return fmt.Sprintf("match-%x", digest[:6])
}
