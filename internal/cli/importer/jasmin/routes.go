package jasmin

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/cli/importer"
	"github.com/shortwire-sms/shortwire/internal/model"
)

// mtRoute is a route that is carried, and what it charges.
type mtRoute struct {
	*importer.Route
	// recipients must all have a number.
	recipients []importer.Prefixes
	rate       model.Money
	rateLine   *importer.Line
}

func (r *mtRoute) reaches(digits string) bool {
	return !slices.ContainsFunc(r.recipients, func(p importer.Prefixes) bool { return !p.Has(digits) })
}

// inOrder returns a router's routes as Jasmin tries them: from the highest order down.
func (c *conversion) inOrder(router string) []*object {
	order := func(o *object) int { n, _ := strconv.Atoi(o.id); return n }
	return slices.SortedStableFunc(slices.Values(c.objects[router]), func(a, b *object) int { return cmp.Compare(order(b), order(a)) })
}

func list(line *importer.Line) []string {
	return strings.FieldsFunc(line.Take(), func(r rune) bool { return r == ';' || r == ' ' })
}

// applyFilters gives each of a route's filters to apply, and marks them as used if all can be carried.
func (c *conversion) applyFilters(route *object, apply func(filter *object) error) error {
	var filters []*object
	for _, id := range list(route.Line("filters")) {
		filter := c.find("filter", id)
		if filter == nil {
			return fmt.Errorf("the script has not added the filter %.30q", id)
		}
		if filter.kind() != "transparentfilter" {
			if err := apply(filter); err != nil {
				return fmt.Errorf("the filter %s: %w; its messages take the next route", id, err)
			}
		}
		filters = append(filters, filter)
	}
	for _, filter := range filters {
		filter.used = true
	}
	return nil
}

var typedID = regexp.MustCompile(`^(\w+)\((.+)\)$`)

// connectorsOf yields the kind and id of each, as in smppc(id).
func connectorsOf(route *object) (connectors [][2]string) {
	for _, written := range list(route.Line("connector", "connectors")) {
		if match := typedID.FindStringSubmatch(written); match != nil {
			connectors = append(connectors, [2]string{strings.ToLower(match[1]), match[2]})
		} else { // Early releases name no kind.
			connectors = append(connectors, [2]string{"", written})
		}
	}
	return connectors
}

func (c *conversion) readMTRoutes() (routes []*mtRoute) {
	for _, o := range c.inOrder("mtrouter") {
		r := &mtRoute{Route: &importer.Route{Source: o.Head}, rateLine: o.Line("rate")}
		if err := c.readMTRoute(r, o); err != nil {
			o.LeaveOut("%v", err)
			continue
		}
		routes, c.Routes = append(routes, r), append(c.Routes, r.Route)
	}
	if len(c.Routes) == 0 && len(c.Channels) > 0 {
		c.source.Note("no MT route is carried, so every message goes to %s", c.Channels[0].Name)
		c.Routes = []*importer.Route{{Channels: []importer.Share{{Name: c.Channels[0].Name}}}}
	}
	return routes
}

func (c *conversion) readMTRoute(r *mtRoute, o *object) error {
	for _, connector := range connectorsOf(o) {
		channel := c.channels[connector[1]]
		if channel == nil {
			return fmt.Errorf("the script has not added the connector %.30q", connector[1])
		}
		share := importer.Share{Name: channel.Name}
		if o.kind() == "failovermtroute" {
			share.Tier = len(r.Channels) + 1
		}
		if !slices.ContainsFunc(r.Channels, func(s importer.Share) bool { return s.Name == share.Name }) {
			r.Channels = append(r.Channels, share)
		}
	}
	if len(r.Channels) == 0 {
		return errors.New("it has no connector")
	}
	if err := c.applyFilters(o, func(filter *object) error { return c.narrow(r, filter) }); err != nil {
		return err
	}
	var every bool
	if r.Match.Prefix, every = importer.Select(r.recipients, r.reaches); !every && len(r.Match.Prefix) == 0 {
		return errors.New("no number passes all its filters")
	}
	r.rate, _ = money(r.rateLine)
	return nil
}

func (c *conversion) narrow(r *mtRoute, filter *object) error {
	switch kind := filter.kind(); {
	case kind == "userfilter" || kind == "groupfilter":
		var names []string
		for _, user := range c.objects["user"] {
			matches := kind == "userfilter" && user.id == filter.Take("uid") || kind == "groupfilter" && user.Take("gid") == filter.Take("gid")
			if t := c.tenants[user.id]; t != nil && matches && (r.Match.Tenant == nil || slices.Contains(r.Match.Tenant, t.Name)) {
				names = append(names, t.Name)
			}
		}
		if r.Match.Tenant = names; names == nil {
			return errors.New("no user passes it")
		}
		return nil
	case kind == "destinationaddrfilter" && filter.Line("destination_addr") != nil:
		set, err := c.prefixes(filter.Line("destination_addr"))
		r.recipients = append(r.recipients, set)
		return err
	case kind == "sourceaddrfilter" && filter.Line("source_addr") != nil && r.Match.Sender == nil:
		senders, err := importer.PatternPrefixes(filter.Line("source_addr"), true)
		if !slices.Contains(senders, "") {
			r.Match.Sender = senders
		}
		return err
	}
	return errors.New("a route matches only tenants, recipients and senders")
}
