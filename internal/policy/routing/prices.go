package routing

import (
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/phone"
)

// Prices is a price list indexed so that its length does not slow a look-up.
type Prices struct {
	byPrefix phone.Prefixes[model.PriceList]
}

// NewPrices indexes a list that is in the order of its dates, as a loaded one is.
func NewPrices(list model.PriceList) *Prices {
	p := new(Prices)
	for _, price := range list {
		dated := p.byPrefix.Slot(price.Prefix)
		*dated = append(*dated, price)
	}
	return p
}

// At returns the price of a part to the numbers that begin with digits.
func (p *Prices) At(digits string, at time.Time) (price model.Money, ok bool) {
	for _, dated := range p.byPrefix.Along(digits) {
		for i := range *dated {
			if each := &(*dated)[i]; !each.From.After(at) {
				price, ok = each.Price, true
			}
		}
	}
	return price, ok
}
