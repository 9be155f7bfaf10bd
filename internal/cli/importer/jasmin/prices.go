package jasmin

import (
	"maps"
	"slices"
	"strconv"

	"github.com/shortwire-sms/shortwire/internal/cli/importer"
	"github.com/shortwire-sms/shortwire/internal/model"
)

// money takes an amount, which Jasmin keeps as a float.
func money(line *importer.Line) (amount model.Money, ok bool) {
	if line == nil {
		return 0, false
	}
	n, err := strconv.ParseFloat(line.Take(), 64)
	if err == nil && n >= 0 {
		amount, err = model.ParseMoney(strconv.FormatFloat(n, 'f', 6, 64))
	}
	if ok = err == nil && n >= 0; !ok {
		line.LeaveOut("it must be an amount like 0.05")
	}
	return amount, ok
}

// setPrices turns routes' rates into each tenant's prices, and balances into credit limits.
func (c *conversion) setPrices(routes []*mtRoute) {
	for _, r := range routes {
		if r.Match.Sender != nil && slices.ContainsFunc(routes, func(other *mtRoute) bool { return other.rate != r.rate }) {
			r.rateLine.LeaveOut("a price goes by the tenant and the recipient, and not by the sender")
		}
	}
	priced := false
	// Tenants that the same routes serve share one list.
	lists := map[string][]importer.Price{}
	for _, user := range c.objects["user"] {
		t := c.tenants[user.id]
		if t == nil {
			continue
		}
		own, key := routesOf(t.Name, routes)
		if _, known := lists[key]; !known {
			lists[key] = pricesOf(own)
		}
		t.Prices = lists[key]
		priced = priced || t.Prices != nil
		line := user.setting(quota + "balance")
		if balance, given := money(line); given && t.Prices == nil {
			line.LeaveOut("none of the user's routes has a rate, so nothing would spend it")
		} else if given && balance == 0 {
			t.Prepaid = true
			line.Note("the user becomes prepaid, and can send after a top-up")
		} else if given {
			// A file cannot hold a top-up, and the user must be able to send as soon as the file is served.
			t.CreditLimit = balance.String()
			line.Note("it becomes credit_limit; put in what the user has left on the day that you move, or write prepaid: true in its place and top up")
		}
	}
	if priced {
		c.source.Note("Jasmin's rates have no currency; set billing.currency, which is otherwise CNY")
	}
}

// routesOf returns the routes that set a tenant's prices, and a key that is the same for the same routes.
func routesOf(tenant string, routes []*mtRoute) (own []*mtRoute, key string) {
	taken := make([]byte, len(routes))
	for i, r := range routes {
		if r.Match.Sender == nil && (r.Match.Tenant == nil || slices.Contains(r.Match.Tenant, tenant)) {
			own, taken[i] = append(own, r), 1
		}
	}
	return own, string(taken)
}

// pricesOf returns nil for routes that charge nothing.
func pricesOf(routes []*mtRoute) (prices []importer.Price) {
	if !slices.ContainsFunc(routes, func(r *mtRoute) bool { return r.rate > 0 }) {
		return nil
	}
	rateOf := func(digits string) model.Money {
		if i := slices.IndexFunc(routes, func(r *mtRoute) bool { return r.reaches(digits) }); i >= 0 {
			return routes[i].rate
		}
		return 0
	}
	edges := importer.Prefixes{"": true}
	for _, r := range routes {
		for _, prefix := range r.Match.Prefix {
			edges[prefix] = true
		}
	}
	for _, prefix := range slices.Sorted(maps.Keys(edges)) {
		if rate := rateOf(prefix); prefix == "" || rate != rateOf(prefix[:len(prefix)-1]) {
			prices = append(prices, importer.Price{Prefix: prefix, Price: rate.String()})
		}
	}
	return prices
}
