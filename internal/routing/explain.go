package routing

import (
	"time"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/catalog"
	"github.com/shortwire-sms/shortwire/internal/phone"
)

// Status is a route as it stands now.
type Status struct {
	Name     string          `json:"name"`
	Strategy config.Strategy `json:"strategy"`
	Channels []Standing      `json:"channels"`
}

// Routes lists the routes in order. Those that choose the cheapest are shown
// for a destination that has only the price with no prefix.
func (r *Router) Routes(now time.Time) []Status {
	routes := r.table.Load().routes
	statuses := make([]Status, len(routes))
	for i, route := range routes {
		statuses[i] = r.status(route, "", now)
	}
	return statuses
}

func (r *Router) status(route *Route, digits string, now time.Time) Status {
	all := r.standings(route, digits, now)
	arrange(route.Strategy, all)
	totals := map[int]int{}
	for _, s := range all {
		totals[s.ConfiguredTier] += s.ConfiguredWeight
	}
	for i, s := range all {
		all[i].ConfiguredShare = float64(s.ConfiguredWeight) / float64(max(1, totals[s.ConfiguredTier]))
	}
	return Status{route.Name, route.Strategy, all}
}

// MaxSkipped is the most routes that an Explanation lists as passed over.
const MaxSkipped = 50

// Explanation is where a message would go, and why.
type Explanation struct {
	Number   string        `json:"number"`
	Country  string        `json:"country,omitempty"`
	Carrier  phone.Carrier `json:"carrier,omitzero"`
	Ported   bool          `json:"ported,omitempty"`
	Province string        `json:"province,omitempty"`

	// Skipped are the first routes that did not match; MoreSkipped counts the rest.
	Skipped     []Skip `json:"skipped,omitempty"`
	MoreSkipped int    `json:"more_skipped,omitempty"`
	// Route is nil when none matches.
	Route *Status `json:"route,omitempty"`
	Zone  string  `json:"zone,omitempty"`
	// Accounts are those of the route's channels.
	Accounts []Eligibility `json:"accounts,omitempty"`
}

// Skip is a route that did not match.
type Skip struct {
	Route string `json:"route"`
	// Condition is the key of its match that failed.
	Condition string `json:"condition"`
}

// Eligibility says whether an account is open to a message's class and tenant.
type Eligibility struct {
	Channel  string `json:"channel"`
	Account  string `json:"account"`
	Eligible bool   `json:"eligible"`
}

// Explain accounts for what Find and Tiers would answer.
func (r *Router) Explain(q *Query, now time.Time) Explanation {
	e := Explanation{
		Number: q.Number, Country: phone.Country(q.Number), Province: phone.ProvinceOf(q.Number).String(),
		Carrier: r.catalog.Carrier(q.Number), Ported: r.catalog.Has(catalog.Ported(), q.Number),
	}
	t := r.table.Load()
	route, skipped := t.index.first(q, r.catalog), t.routes
	if route != nil {
		skipped = t.routes[:route.position]
		e.Route, e.Zone, e.Accounts = new(r.status(route, q.Number[1:], now)), route.Zone(q.Number), route.eligibility(q)
	}
	for _, passed := range skipped[:min(len(skipped), MaxSkipped)] {
		condition := "prefix"
		if prefixes := passed.Match.Prefix; len(prefixes) == 0 || hasAnyPrefix(q.Number, prefixes) {
			condition = passed.matcher.mismatch(q, r.catalog)
		}
		e.Skipped = append(e.Skipped, Skip{passed.Name, condition})
	}
	e.MoreSkipped = len(skipped) - len(e.Skipped)
	return e
}

func (r *Route) eligibility(q *Query) (accounts []Eligibility) {
	for _, channel := range r.Members {
		for i := range channel.Accounts {
			account := &channel.Accounts[i]
			accounts = append(accounts, Eligibility{channel.Name, account.Name, account.Carries(q.Class, q.Tenant)})
		}
	}
	return accounts
}
