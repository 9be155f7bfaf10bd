package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/model/phone"
)

// PriceList holds prices for one part. The narrowest destination wins, and for one
// destination the latest price that is in effect. Loading sorts it by prefix and date.
type PriceList []Price

// Price is the price of a part to a Destination.
type Price struct {
	// Medium defaults to sms, or to the first that a channel carries.
	Medium  medium.Medium `key:"medium"`
	Prefix  string        `key:"prefix"`
	Network phone.Network `key:"network"`
	Country string        `key:"country"`
	Carrier phone.Carrier `key:"carrier"`
	Price   Money         `key:"price"`
	// From is when it takes effect; a bare date is midnight in the billing time zone.
	From time.Time `key:"from"`
}

// In returns the prices of one medium.
func (l PriceList) In(in medium.Medium) PriceList {
	return slices.DeleteFunc(slices.Clone(l), func(p Price) bool { return p.Medium != in })
}

// Destination is the numbers that a price is for: those of a prefix, a network, a
// country, a carrier, or a carrier in a country. The zero value is every number.
type Destination struct {
	Prefix  string        `json:"prefix,omitzero"`
	Network phone.Network `json:"network,omitzero"`
	Country string        `json:"country,omitzero"`
	// Carrier is a phone.Carrier's Key.
	Carrier string `json:"carrier,omitzero"`
}

func (d Destination) String() string {
	if d.Prefix != "" {
		return "+" + d.Prefix
	}
	return cmp.Or(d.Network.String(), strings.TrimSpace(d.Country+" "+d.Carrier), "every number")
}

// Compare orders destinations for a listing.
func (d Destination) Compare(other Destination) int {
	return cmp.Or(cmp.Compare(d.Network, other.Network), cmp.Compare(d.Prefix, other.Prefix), cmp.Compare(d.Country, other.Country), cmp.Compare(d.Carrier, other.Carrier))
}

// Destination returns the numbers that the price is for.
func (p *Price) Destination() Destination {
	return Destination{p.Prefix, p.Network, p.Country, p.Carrier.Key()}
}

// IsPriced reports whether the configuration gives it prices, or says that they are imported.
func (c *Channel) IsPriced() bool { return len(c.Prices) > 0 || c.ImportedPrices }

// IsPriced reports whether the configuration gives it prices, or says that they are imported.
func (t *Tenant) IsPriced() bool { return len(t.Prices) > 0 || t.ImportedPrices }

// Billing says how usage is counted.
type Billing struct {
	TimeZone Zone   `key:"time_zone"` // default UTC
	Currency string `key:"currency"`  // default CNY
	// ExchangeRates are by currency. They compare prices, and never change what is charged.
	ExchangeRates map[string]ExchangeRate `key:"exchange_rates"`
}

// prices validates a list and sorts it.
func (v *validator) prices(p *Path, list PriceList, usual medium.Medium) {
	type start struct {
		in   medium.Medium
		to   Destination
		from int64
	}
	seen := make(map[start]*Path, len(list))
	for i := range list {
		price, at := &list[i], p.item(i)
		if !v.given(at.key("medium")) {
			price.Medium = usual
		}
		v.destination(at, price)
		v.require(at.key("price"), v.given(at.key("price")), "0.045")
		key := start{price.Medium, price.Destination(), price.From.Unix()}
		if first, ok := seen[key]; ok {
			v.fault(at.key("prefix"), v.position(first)+" has a price for the same prefix, or other destination, and date", "remove one, or give one a later from")
		}
		seen[key] = at
	}
	slices.SortFunc(list, func(a, b Price) int {
		return cmp.Or(strings.Compare(a.Prefix, b.Prefix), a.From.Compare(b.From))
	})
}

func (v *validator) destination(p *Path, price *Price) {
	if price.Prefix != "" {
		v.prefix(p.key("prefix"), &price.Prefix)
	}
	if price.Country != "" {
		v.country(p.key("country"), &price.Country)
	}
	if !price.Medium.UsesPhone() && price.Destination() != (Destination{}) {
		v.fault(p, fmt.Sprintf("an address for %s is no phone number, so this price is never used", price.Medium), "keep only the medium and the price")
	}
	named := price.Country != "" || price.Carrier != phone.NoCarrier
	if price.Prefix != "" && (named || price.Network != 0) || named && price.Network != 0 {
		v.fault(p, "this price names its destination in two ways", "keep the prefix, the network, or the country and carrier")
	}
}

// margins checks that the prices of each tenant with refuse_below_cost can be compared with the costs.
func (v *validator) margins(root *Path, c *Config) {
	for i, t := range c.Tenants {
		if !t.RefuseBelowCost {
			continue
		}
		at := v.item(root.key("tenants"), i, t.Name).key("refuse_below_cost")
		if !t.IsPriced() {
			v.fault(at, "the tenant has no prices, so every cost is above them", "add prices, or imported_prices: true")
		}
		for _, channel := range c.ChannelsOpenTo(t) {
			if channel.IsPriced() && !c.Billing.Compares(t.Currency, channel.Currency) {
				v.fault(at, fmt.Sprintf("the tenant's prices are in %s and those of %s in %s", t.Currency, channel.Name, channel.Currency), "state their billing.exchange_rates")
			}
		}
	}
}

// IncomparableWith finds a channel or a tenant whose prices would be compared with a channel's, and
// for whose currency there is no rate. hasLists tells which channels have imported prices that they do not declare.
func (c *Config) IncomparableWith(channel *Channel, hasLists func(*Channel) bool) (name, currency string) {
	for i := range c.Routes {
		route := &c.Routes[i]
		own := slices.IndexFunc(route.Channels, func(s Share) bool { return s.ID == channel.ID })
		if route.Strategy != Cheapest || own < 0 {
			continue
		}
		for _, share := range route.Channels {
			other := c.Channel(share.ID)
			if share.Tier == route.Channels[own].Tier && !c.Billing.Compares(channel.Currency, other.Currency) && (other.IsPriced() || hasLists(other)) {
				return other.Name, other.Currency
			}
		}
	}
	for _, t := range c.Tenants {
		if t.RefuseBelowCost && !c.Billing.Compares(channel.Currency, t.Currency) && slices.Contains(c.ChannelsOpenTo(t), channel) {
			return t.Name, t.Currency
		}
	}
	return "", ""
}

// ChannelsOpenTo returns the channels of the routes that a tenant's messages may take.
func (c *Config) ChannelsOpenTo(t *Tenant) (channels []*Channel) {
	if len(c.Routes) == 0 && len(c.Channels) == 1 {
		return []*Channel{&c.Channels[0]}
	}
	for i := range c.Routes {
		route := &c.Routes[i]
		if len(route.Match.Tenant) > 0 && !slices.Contains(route.Match.Tenant, t.Name) {
			continue
		}
		for _, share := range route.Channels {
			if channel := c.ChannelNamed(share.Name); channel != nil {
				channels = append(channels, channel)
			}
		}
	}
	return channels
}
