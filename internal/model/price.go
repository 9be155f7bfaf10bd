package model

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// PriceList holds prices for one part. The longest prefix wins, and among
// equal prefixes the latest that is in effect. Loading sorts it by prefix and date.
type PriceList []Price

// Price is the price of a part to the numbers that begin with Prefix.
type Price struct {
	Prefix string `key:"prefix"`
	Price  Money  `key:"price"`
	// From is when it takes effect; a bare date is midnight in the billing time zone.
	From time.Time `key:"from"`
}

// Billing says how usage is counted.
type Billing struct {
	TimeZone Zone   `key:"time_zone"` // default UTC
	Currency string `key:"currency"`  // default CNY
}

// prices validates a list and sorts it.
func (v *validator) prices(p *Path, list PriceList) {
	type start struct {
		prefix string
		from   int64
	}
	seen := make(map[start]*Path, len(list))
	for i := range list {
		price, at := &list[i], p.item(i)
		if price.Prefix != "" {
			v.prefix(at.key("prefix"), &price.Prefix)
		}
		v.require(at.key("price"), v.given(at.key("price")), "0.045")
		key := start{price.Prefix, price.From.Unix()}
		if first, ok := seen[key]; ok {
			v.fault(at.key("prefix"), v.position(first)+" has a price for the same prefix and date", "remove one, or give one a later from")
		}
		seen[key] = at
	}
	slices.SortFunc(list, func(a, b Price) int {
		return cmp.Or(strings.Compare(a.Prefix, b.Prefix), a.From.Compare(b.From))
	})
}
