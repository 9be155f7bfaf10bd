package routing

import (
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/model/phone"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
)

// matcher holds a route's conditions other than its prefixes, which are in the index.
type matcher struct {
	*model.Match
	media    [medium.Count]bool
	tenants  map[string]bool
	networks map[phone.Network]bool
	// carriers are keys.
	carriers []string
}

func newMatcher(match *model.Match) matcher {
	m := matcher{Match: match, networks: make(map[phone.Network]bool, len(match.Network))}
	for _, in := range match.Media() {
		m.media[in] = true
	}
	for _, network := range match.Network {
		m.networks[network] = true
	}
	for _, carrier := range match.Carrier {
		m.carriers = append(m.carriers, carrier.Key())
	}
	if len(match.TenantIDs) > 0 {
		m.tenants = make(map[string]bool, len(match.TenantIDs))
	}
	for _, tenant := range match.TenantIDs {
		m.tenants[tenant] = true
	}
	// The tables take a moment to load, which the first message should not wait for.
	const anyMobile = "+8613800138000"
	if len(m.Carrier)+len(m.Network) > 0 {
		phone.OperatorOf(anyMobile)
	}
	if len(m.Province) > 0 {
		phone.ProvinceOf(anyMobile)
	}
	return m
}

// mismatch names the first condition that fails, or is empty. The conditions
// that look a number up come last.
func (m *matcher) mismatch(q *Query, c *catalog.Catalog) string {
	switch {
	case !m.media[q.Medium]:
		return "medium"
	case len(m.Class) > 0 && !slices.Contains(m.Class, q.Class):
		return "class"
	case m.tenants != nil && !m.tenants[q.Tenant]:
		return "tenant"
	case len(m.Sender) > 0 && !hasAnyPrefix(q.Sender, m.Sender):
		return "sender"
	case len(m.Country) > 0 && !slices.Contains(m.Country, phone.Country(q.Number)):
		return "country"
	case len(m.Network) > 0 && !m.hasNetwork(c.Operator(q.Number).Network, q.Number):
		return "network"
	case len(m.Carrier) > 0 && !slices.Contains(m.carriers, c.Operator(q.Number).Key):
		return "carrier"
	case len(m.Province) > 0 && !slices.Contains(m.Province, phone.ProvinceOf(q.Number)):
		return "province"
	}
	return ""
}

// hasNetwork lets an MCC alone match a number of its country whose network is not known.
func (m *matcher) hasNetwork(network phone.Network, number string) bool {
	if network != 0 {
		return m.networks[network] || m.networks[network.Whole()]
	}
	return slices.ContainsFunc(phone.MCCsOf(phone.Country(number)), func(mcc phone.Network) bool { return m.networks[mcc] })
}

// hasAnyPrefix ignores a leading plus on either side.
func hasAnyPrefix(s string, prefixes []string) bool {
	s = strings.TrimPrefix(s, "+")
	return slices.ContainsFunc(prefixes, func(prefix string) bool {
		return strings.HasPrefix(s, strings.TrimPrefix(prefix, "+"))
	})
}

// index finds the few routes that can match a number and a tenant, so that a
// look-up does not grow with the count of routes.
type index struct {
	byPrefix phone.Prefixes[candidates]
}

// candidates are in the order of the configuration. Most prefixes have one route,
// which is kept apart so that reaching it costs no further cache miss.
type candidates struct {
	first *Route
	more  *moreCandidates
}

type moreCandidates struct {
	routes   []*Route
	byTenant map[string][]*Route
}

// A route that would take more entries than this is not indexed by tenant.
const maxTenantEntries = 4096

func (x *index) add(route *Route) {
	prefixes, tenants := indexedPrefixes(&route.Match), route.Match.TenantIDs
	if len(tenants)*len(prefixes) > maxTenantEntries {
		tenants = nil
	}
	for _, prefix := range prefixes {
		x.byPrefix.Slot(prefix).add(route, tenants)
	}
}

func (c *candidates) add(route *Route, tenants []string) {
	if c.first == nil {
		c.first = route
		return
	}
	if c.more == nil {
		c.more = &moreCandidates{byTenant: map[string][]*Route{}}
	}
	if len(tenants) == 0 {
		c.more.routes = append(c.more.routes, route)
	}
	for _, tenant := range tenants {
		c.more.byTenant[tenant] = append(c.more.byTenant[tenant], route)
	}
}

func indexedPrefixes(match *model.Match) (prefixes []string) {
	if len(match.Prefix) > 0 {
		return match.Prefix
	}
	if len(match.Country) == 0 {
		return []string{""}
	}
	for _, country := range match.Country {
		prefixes = append(prefixes, phone.PlanOf(country).Code())
	}
	return prefixes
}

func (x *index) first(q *Query, c *catalog.Catalog) (best *Route) {
	for _, found := range x.byPrefix.Along(strings.TrimPrefix(q.Number, "+")) {
		best = earliest(best, []*Route{found.first}, q, c)
		if more := found.more; more != nil {
			best = earliest(earliest(best, more.routes, q, c), more.byTenant[q.Tenant], q, c)
		}
	}
	return best
}

func earliest(best *Route, routes []*Route, q *Query, c *catalog.Catalog) *Route {
	for _, route := range routes {
		if best != nil && route.position >= best.position {
			break
		}
		if route.matcher.mismatch(q, c) == "" {
			return route
		}
	}
	return best
}
