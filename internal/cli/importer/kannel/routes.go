package kannel

import (
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/cli/importer"
)

// ids are a setting such as allowed-smsc-id, with its form with -regex. They are compared with a
// message's smsc, which is a label: a link does not answer to its own smsc-id unless it lists that.
type ids struct {
	names   []string
	pattern *regexp.Regexp
}

func readIDs(g *importer.Group, key string) (set ids) {
	set.names = entries(g.Line(key))
	if line := g.Line(key + "-regex"); line.Take() != "" {
		var err error
		if set.pattern, err = regexp.Compile(line.Value); err != nil {
			line.LeaveOut("the pattern cannot be read: %v", err)
		}
	}
	return set
}

func (s ids) given() bool { return len(s.names) > 0 || s.pattern != nil }

func (s ids) has(label string) bool {
	return label != "" && (slices.Contains(s.names, label) || s.pattern != nil && s.pattern.MatchString(label))
}

// linkRules say which messages a link takes. The zero value takes none.
type linkRules struct {
	sends                      bool
	allowed, denied, preferred ids
	numbers                    filter
	preferredNumbers           []importer.Prefixes
}

func (c *conversion) readRules(g *importer.Group) linkRules {
	return linkRules{
		sends: true, allowed: readIDs(g, "allowed-smsc-id"), denied: readIDs(g, "denied-smsc-id"), preferred: readIDs(g, "preferred-smsc-id"),
		numbers:          c.prefixFilter(g, "prefix"),
		preferredNumbers: []importer.Prefixes{c.prefixes(g.Line("preferred-prefix")), c.prefixes(g.Line("preferred-prefix-regex"))},
	}
}

func (r *linkRules) admits(label string) bool {
	if r.allowed.given() {
		return r.allowed.has(label)
	}
	return r.sends && !r.denied.has(label)
}

// singlesOut reports whether the link treats a message with a label otherwise than one with none.
func (r *linkRules) singlesOut(label string) bool {
	return r.admits(label) != r.admits("") || r.preferred.has(label)
}

func (r *linkRules) goesByLabel() bool {
	return r.allowed.given() || r.denied.given() || r.preferred.given()
}

func (r *linkRules) sets() []importer.Prefixes {
	return append(r.numbers.sets(), r.preferredNumbers...)
}

func hasPrefixes(sets []importer.Prefixes) bool {
	return slices.ContainsFunc(sets, func(set importer.Prefixes) bool { return set != nil })
}

// A ranking has one of these for each link.
const (
	unusable  = '-'
	usable    = 'u'
	preferred = 'p'
)

// ranking says how each link stands to a message. It is empty when none takes it.
func (c *conversion) ranking(label, digits string) string {
	ranks := make([]byte, len(c.links))
	for i, l := range c.links {
		switch r := &l.rules; {
		case !r.admits(label) || !r.numbers.passes(digits):
			ranks[i] = unusable
		case r.preferred.has(label) || slices.ContainsFunc(r.preferredNumbers, func(p importer.Prefixes) bool { return p.Has(digits) }):
			ranks[i] = preferred
		default:
			ranks[i] = usable
		}
	}
	if strings.Count(string(ranks), string(unusable)) == len(ranks) {
		return ""
	}
	return string(ranks)
}

// routesOf returns the routes of the messages that have a label.
func (c *conversion) routesOf(label string) (routes []*importer.Route) {
	var sets []importer.Prefixes
	for _, l := range c.links {
		sets = append(sets, l.rules.sets()...)
	}
	for _, r := range importer.Ranges(sets, func(digits string) string { return c.ranking(label, digits) }) {
		route := new(importer.Route)
		route.Match.Prefix = r.Prefixes
		for i, rank := range r.Outcome {
			share := importer.Share{Name: c.links[i].Name}
			if rank == usable && strings.ContainsRune(r.Outcome, preferred) {
				share.Tier = 2
			}
			if rank != unusable {
				route.Channels = append(route.Channels, share)
			}
		}
		slices.SortStableFunc(route.Channels, func(a, b importer.Share) int { return a.Tier - b.Tier })
		routes = append(routes, route)
	}
	return routes
}

// route writes the routes of each forced-smsc or default-smsc, and then those of the tenants that have neither.
func (c *conversion) route(users []user) {
	choices, general := c.choices(), c.routesOf("")
	var labels, others []string
	tenants := map[string][]string{}
	for _, u := range users {
		if u.IgnoreChannel = true; !u.forced {
			u.Channels = choices
		}
		if tenants[u.label] == nil {
			labels = append(labels, u.label)
		}
		tenants[u.label] = append(tenants[u.label], u.Name)
	}
	exclusive := false
	for _, label := range labels {
		own := general
		if slices.ContainsFunc(c.links, func(l *link) bool { return l.rules.singlesOut(label) }) {
			own = c.routesOf(label)
		}
		if reflect.DeepEqual(own, general) {
			others = append(others, tenants[label]...)
			continue
		}
		for _, route := range own {
			route.Match.Tenant = tenants[label]
		}
		// What these routes leave must not fall through to the general ones.
		exclusive = exclusive || len(own) == 0 || len(own[len(own)-1].Match.Prefix) > 0
		c.Routes = append(c.Routes, own...)
	}
	if c.services != nil {
		c.services.Channels, c.services.IgnoreChannel = choices, true
		others = append(others, c.services.Name)
	}
	for _, route := range general {
		if exclusive {
			route.Match.Tenant = others
		}
		if !exclusive || len(others) > 0 {
			c.Routes = append(c.Routes, route)
		}
	}
	if len(c.Routes) == 0 && len(c.Channels) == 1 {
		c.source.Note("Kannel's rules sent nothing to %s unasked, but the only channel takes every message", c.Channels[0].Name)
	} else if len(c.Routes) == 0 && len(c.Channels) > 1 && !slices.ContainsFunc(c.Tenants, func(t *importer.Tenant) bool { return len(t.Channels) > 0 }) {
		c.source.Note("no user's messages reach any link, so write the routes yourself")
	}
}
