package routing

import (
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/model/phone"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/policy/rewriting"
)

// Status is a route as it stands now.
type Status struct {
	Name     string          `json:"name"`
	Media    []medium.Medium `json:"media"`
	Strategy model.Strategy  `json:"strategy"`
	Channels []Standing      `json:"channels"`
}

// Routes lists the routes in order. Those that choose the cheapest are shown
// for a destination that has only the price with no prefix.
func (r *Router) Routes(now time.Time) []Status {
	routes := r.table.Load().routes
	statuses := make([]Status, len(routes))
	for i, route := range routes {
		statuses[i] = r.status(route, route.quote(Target{Medium: route.Match.Media()[0]}, now), now)
	}
	return statuses
}

func (r *Router) status(route *Route, q *quote, now time.Time) Status {
	all := r.standings(route, q.fullZone, now)
	arrange(route.Strategy, all)
	totals := map[int]int{}
	for _, s := range all {
		totals[s.ConfiguredTier] += s.ConfiguredWeight
	}
	for i, s := range all {
		all[i].ConfiguredShare = float64(s.ConfiguredWeight) / float64(max(1, totals[s.ConfiguredTier]))
		if cost := q.costs[i]; cost >= 0 {
			all[i].Cost, all[i].Currency = &cost, route.Members[i].Currency
		}
	}
	return Status{route.Name, route.Match.Media(), route.Strategy, all}
}

// MaxSkipped is the most routes that an Explanation lists as passed over.
const MaxSkipped = 50

// Outcome is what would become of a message that was sent now.
type Outcome string

// The outcomes.
const (
	Leaves  Outcome = "leaves"
	Waits   Outcome = "waits"
	Refused Outcome = "refused"
)

// The conditions that a channel has only in an Explanation.
const (
	// Down has no connection that may carry the message.
	Down Condition = "down"
	// Standby is behind a tier that is up.
	Standby Condition = "standby"
	// Reserved has no account that is open to the class, tenant and sender.
	Reserved Condition = "reserved"
	// Held is kept from this marketing, because another channel's account was banned.
	Held Condition = "held"
	// TooDear costs more than the price of a tenant that is refused below cost.
	TooDear Condition = "too_dear"
)

// Refusal is what the sender would be told.
type Refusal struct {
	Code   string `json:"code"`
	Field  string `json:"field,omitempty"`
	Detail string `json:"detail"`
}

// Wait is why an accepted message would not leave yet.
type Wait struct {
	Cause string    `json:"cause"`
	Until time.Time `json:"until,omitzero"`
}

// The causes of a wait that lie in the route. The others are admission's reasons for a hold.
const (
	NoConnection  = "no_connection"
	RouteClosed   = "route_closed"
	MarketingHeld = "marketing_held"
)

// Explanation is what would become of a message, and why.
type Explanation struct {
	Outcome Outcome  `json:"outcome"`
	Refusal *Refusal `json:"refusal,omitempty"`
	Wait    *Wait    `json:"wait,omitempty"`

	// Number is empty when it cannot be read.
	Number   string        `json:"number"`
	Country  string        `json:"country,omitempty"`
	Network  phone.Network `json:"network,omitzero"`
	Carrier  phone.Carrier `json:"carrier,omitzero"`
	Ported   bool          `json:"ported,omitempty"`
	Province string        `json:"province,omitempty"`

	// Skipped are the first routes that did not match; MoreSkipped counts the rest.
	Skipped     []Skip `json:"skipped,omitempty"`
	MoreSkipped int    `json:"more_skipped,omitempty"`
	// Route is nil when the message is refused. Its shares are of all such messages, now.
	Route *Status `json:"route,omitempty"`
	// Zone ranks all of its channels.
	Zone string `json:"zone,omitempty"`
	// Price is what the tenant pays for one part, unless that is nothing.
	Price    *model.Money `json:"price,omitempty"`
	Currency string       `json:"currency,omitempty"`
	// Accounts are those of the route's channels.
	Accounts []Eligibility `json:"accounts,omitempty"`
	// Rewrites are what the rules of the tenant, the route and each of its channels would do.
	Rewrites []rewriting.Change `json:"rewrites,omitempty"`
}

// Skip is a route that did not match.
type Skip struct {
	Route string `json:"route"`
	// Condition is the key of its match that failed.
	Condition string `json:"condition"`
}

// Eligibility says whether an account is open to a message's class, tenant and sender.
type Eligibility struct {
	Channel  string `json:"channel"`
	Account  string `json:"account"`
	Eligible bool   `json:"eligible"`
}

// Explain accounts for what Find and Tiers would answer.
func (r *Router) Explain(q *Query, now time.Time) Explanation {
	operator := r.catalog.Operator(q.Number)
	e := Explanation{
		Number: q.Number, Country: phone.Country(q.Number), Province: phone.ProvinceOf(q.Number).String(),
		Network: operator.Network, Carrier: operator.Carrier, Ported: r.catalog.Has(catalog.Ported(), q.Number),
	}
	t := r.table.Load()
	route, skipped := t.index.first(q, r.catalog), t.routes
	if route != nil {
		skipped = t.routes[:route.position]
		costs := route.quote(q.Target(), now)
		e.Route, e.Zone, e.Accounts = new(r.status(route, costs, now)), costs.fullZone, route.eligibility(q)
	}
	for _, passed := range skipped[:min(len(skipped), MaxSkipped)] {
		condition := "prefix"
		if prefixes := passed.Match.Prefix; len(prefixes) == 0 || !passed.Match.Has(q.Medium) || hasAnyPrefix(q.Number, prefixes) {
			condition = passed.matcher.mismatch(q, r.catalog)
		}
		e.Skipped = append(e.Skipped, Skip{passed.Name, condition})
	}
	e.MoreSkipped = len(skipped) - len(e.Skipped)
	return e
}

// Refuse makes it the explanation of a refusal.
func (e *Explanation) Refuse(r Refusal) {
	e.Outcome, e.Refusal, e.Route, e.Zone, e.Accounts = Refused, &r, nil, "", nil
}

// MarkTooDear takes the ids of the channels that the tenant's price does not cover.
func (e *Explanation) MarkTooDear(channels []string) {
	for i := range e.Route.Channels {
		if s := &e.Route.Channels[i]; slices.Contains(channels, s.channelID) {
			s.Condition = TooDear
		}
	}
}

// Share divides such messages by the weights of the channels that are up, by id.
// only is the channel that a ban has kept them to, if any.
func (e *Explanation) Share(weights map[string]int, only string) {
	total := 0
	for _, weight := range weights {
		total += weight
	}
	cause := RouteClosed
	for i := range e.Route.Channels {
		s := &e.Route.Channels[i]
		weight, isUp := weights[s.channelID]
		switch s.Share = float64(weight) / float64(max(total, 1)); {
		case weight > 0, s.Condition == Paused, s.Condition == Off, s.Condition == TooDear, isUp && s.Condition == Demoted:
		case isUp:
			s.Condition = Standby
		case !slices.ContainsFunc(e.Accounts, func(a Eligibility) bool { return a.Channel == s.Channel && a.Eligible }):
			s.Condition = Reserved
		case only != "" && only != s.channelID:
			s.Condition = Held
		default:
			s.Condition, cause = Down, NoConnection
		}
	}
	if only != "" {
		cause = MarketingHeld
	}
	if e.Outcome = Leaves; total == 0 {
		e.Delay(Wait{Cause: cause})
	}
}

// Delay makes it the explanation of a wait.
func (e *Explanation) Delay(w Wait) {
	e.Outcome, e.Wait = Waits, &w
	for i := range e.Route.Channels {
		e.Route.Channels[i].Share = 0
	}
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
