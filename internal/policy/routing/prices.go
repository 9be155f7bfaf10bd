package routing

import (
	"strings"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/model/phone"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/policy/tariff"
)

// Prices are a channel's or a tenant's: the imported lists, which it follows and which are for SMS, and the configuration's.
type Prices struct {
	catalog    *catalog.Catalog
	imported   *catalog.CurrentBook
	configured [medium.Count]*tariff.Index
	currency   string
	declared   bool
}

func newPrices(c *catalog.Catalog, owner catalog.PriceOwner, list model.PriceList, currency string, declared bool) *Prices {
	p := &Prices{catalog: c, imported: c.CurrentBook(owner), currency: currency, declared: declared}
	for _, in := range medium.All() {
		p.configured[in] = tariff.NewIndex(list.In(in))
	}
	return p
}

// TenantPrices returns what a tenant pays.
func TenantPrices(c *catalog.Catalog, t *model.Tenant) *Prices {
	return newPrices(c, catalog.PriceOwner{Kind: catalog.OfTenant, ID: t.ID}, t.Prices, t.Currency, t.IsPriced())
}

func channelPrices(c *catalog.Catalog, channel *model.Channel) *Prices {
	return newPrices(c, catalog.PriceOwner{Kind: catalog.OfChannel, ID: channel.ID}, channel.Prices, channel.Currency, channel.IsPriced())
}

func (p *Prices) indexes(in medium.Medium) tariff.Indexes {
	if in != medium.SMS {
		return tariff.Indexes{nil, p.configured[in]}
	}
	return tariff.Indexes{p.imported.Load().In(p.currency), p.configured[in]}
}

// At returns the price of a part. It is 0 for an owner that has no prices at all,
// and ok is false when it has some and none for this target.
func (p *Prices) At(to Target, at time.Time) (price model.Money, ok bool) {
	if !p.exist(at) {
		return 0, true
	}
	indexes := p.indexes(to.Medium)
	place := placeOf(p.catalog, to.Number, indexes.ByPrefixOnly())
	return indexes.At(&place, at)
}

func (p *Prices) exist(at time.Time) bool { return p.declared || p.imported.Load().Begun(at) }

// Target is what routes and prices know of an address.
type Target struct {
	Medium medium.Medium
	// Number is in phone's normal form, or empty in a medium that uses none.
	Number string
}

// TargetOf takes a message that has one step.
func TargetOf(m *message.Message) Target {
	if in := m.Medium(); !in.UsesPhone() {
		return Target{Medium: in}
	}
	return Target{m.Medium(), m.Routed()}
}

func placeOf(c *catalog.Catalog, number string, digitsOnly bool) tariff.Place {
	if digitsOnly || number == "" {
		return tariff.Place{Digits: strings.TrimPrefix(number, "+")}
	}
	operator := c.Operator(number)
	return tariff.Place{Digits: number[1:], Country: phone.Country(number), Network: operator.Network, Carrier: operator.Key}
}
