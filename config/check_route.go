package config

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model/phone"
)

const defaultRoute = "default"

func (l *loader) routes(p *place, c *Config) {
	if len(c.Routes) == 0 {
		l.impliedRoute(p, c)
		return
	}
	names := owners{}
	for i := range c.Routes {
		route, at := &c.Routes[i], p.item(i)
		l.match(at.key("match"), &route.Match, c)
		l.shares(at.key("channels"), route.Channels, c)
		if route.Strategy == Cheapest {
			l.comparablePrices(at.key("strategy"), route.Channels, c)
		}
		if route.Name == "" {
			route.Name = route.Match.Digest()
			if first, taken := names[route.Name]; taken {
				l.fault(at, fmt.Sprintf("the route on line %d has the same match or name", first.line),
					"merge the two; a backup channel goes in the same route with tier: 2")
				continue
			}
		}
		l.name(names, at, route.Name)
	}
	// A match that was misread would be taken for a wider one.
	if !slices.ContainsFunc(l.faults, func(f Fault) bool { return strings.HasPrefix(f.Path, p.path()) }) {
		l.routeOrder(p, c.Routes)
	}
}

func (l *loader) impliedRoute(p *place, c *Config) {
	if len(c.Channels) == 1 {
		c.Routes = []Route{{Name: defaultRoute, Channels: []Share{{Name: c.Channels[0].Name, Weight: 1, Tier: 1}}}}
	} else if len(c.Channels) > 1 {
		p.line = p.parent.key("channels").item(1).line
		l.fault(p, "there are several channels and no routes", fmt.Sprintf("add routes: [{channels: [{name: %s}]}]", c.Channels[0].Name))
	}
}

func (l *loader) match(p *place, m *Match, c *Config) {
	prefixes := p.key("prefix")
	for i := range m.Prefix {
		l.prefix(prefixes.item(i), &m.Prefix[i])
	}
	for i := range m.Country {
		l.country(p.key("country").item(i), &m.Country[i])
	}
	l.words(p.key("sender"), m.Sender)
	l.tenantNames(p.key("tenant"), m.Tenant, c)
}

func (l *loader) shares(p *place, shares []Share, c *Config) {
	l.require(p, len(shares) > 0, "[{name: main}]")
	names := owners{}
	for i, share := range shares {
		at := p.item(i)
		if l.require(at.key("name"), share.Name != "", "main") && c.ChannelNamed(share.Name) == nil {
			l.undefined(at.key("name"), "channel", share.Name, namesOf(c.Channels, func(c *Channel) string { return c.Name }))
		}
		l.unique(names, at, at.key("name"), share.Name)
	}
}

// comparablePrices refuses prices that cannot be compared. Only those within a tier ever are.
func (l *loader) comparablePrices(p *place, shares []Share, c *Config) {
	firstOfTier := map[int]*Channel{}
	for _, share := range shares {
		switch channel, first := c.ChannelNamed(share.Name), firstOfTier[share.Tier]; {
		case channel == nil || len(channel.Prices) == 0:
		case first == nil:
			firstOfTier[share.Tier] = channel
		case first.Currency != channel.Currency:
			l.fault(p, fmt.Sprintf("the prices of %s are in %s and those of %s in %s, so neither is the cheaper", first.Name, first.Currency, channel.Name, channel.Currency),
				"write both in one currency, or put the channels in different tiers")
		}
	}
	if len(firstOfTier) == 0 && len(shares) > 1 {
		l.fault(p, "none of the route's channels has prices, so none is the cheapest", "give them prices, or remove the strategy")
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
	add("prefix", m.Prefix)
	add("country", m.Country)
	add("carrier", namesOf(m.Carrier, (*phone.Carrier).String))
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
