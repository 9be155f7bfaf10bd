package routing

import (
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/phone"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/policy/tariff"
)

// Prices are a channel's or a tenant's: the imported lists, which it follows, and the configuration's.
type Prices struct {
	catalog    *catalog.Catalog
	imported   *catalog.Shelf
	configured *tariff.Index
	currency   string
	declared   bool
}

// TenantPrices returns what a tenant pays.
func TenantPrices(c *catalog.Catalog, t *model.Tenant) *Prices {
	return &Prices{c, c.Shelf(catalog.PriceOwner{Kind: catalog.OfTenant, ID: t.ID}), tariff.NewIndex(t.Prices), t.Currency, t.IsPriced()}
}

func channelPrices(c *catalog.Catalog, channel *model.Channel) *Prices {
	shelf := c.Shelf(catalog.PriceOwner{Kind: catalog.OfChannel, ID: channel.ID})
	return &Prices{c, shelf, tariff.NewIndex(channel.Prices), channel.Currency, channel.IsPriced()}
}

func (p *Prices) indexes() tariff.Indexes {
	return tariff.Indexes{p.imported.Load().In(p.currency), p.configured}
}

// At returns the price of a part to a normal number. It is 0 for an owner that has no
// prices at all, and ok is false when it has some and none for this number.
func (p *Prices) At(number string, at time.Time) (price model.Money, ok bool) {
	if !p.exist(at) {
		return 0, true
	}
	indexes := p.indexes()
	place := placeOf(p.catalog, number, indexes.ByPrefixOnly())
	return indexes.At(&place, at)
}

func (p *Prices) exist(at time.Time) bool { return p.declared || p.imported.Load().Begun(at) }

func placeOf(c *catalog.Catalog, number string, digitsOnly bool) tariff.Place {
	if digitsOnly {
		return tariff.Place{Digits: number[1:]}
	}
	operator := c.Operator(number)
	return tariff.Place{Digits: number[1:], Country: phone.Country(number), Network: operator.Network, Carrier: operator.Key}
}
