package model

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model/medium"

	"github.com/nyaruka/phonenumbers"

	"github.com/shortwire-sms/shortwire/internal/model/phone"
)

// routeOrder reports the routes that no message can reach. Their matches are valid.
func (v *validator) routeOrder(p *Path, routes []Route) {
	var earlier matchIndex
	pathOf := func(i *int) *Path { return v.item(p, *i, routes[*i].Name) }
	for i := range routes {
		match, at := &routes[i].Match, pathOf(&i)
		if match.Digest() == DefaultRoute && i+1 < len(routes) && len(routes[i+1].Match.Medium) == 0 {
			v.fault(at, fmt.Sprintf("this route matches every message, so the routes from %s on are never used", v.position(pathOf(new(i+1)))),
				"move it to the end, or give it a match")
			return
		}
		if places := match.destinations(); len(places) == 0 {
			v.fault(at.key("match"), "no number meets all of these conditions, so the route is never used",
				"make prefix and country agree, or write two routes (a province means China, as do mobile, unicom, telecom and broadnet)")
		} else if takers := earlier.takers(match, places); takers != nil {
			v.fault(at, "this route is never used, because all that it matches is taken first by "+v.routesAt(takers, pathOf),
				"move it up, or remove it (a backup channel goes in the same route with tier: 2)")
		}
		earlier.add(i, match)
	}
}

// routesAt names the routes at some positions.
func (v *validator) routesAt(positions []int, pathOf func(*int) *Path) string {
	first := pathOf(&positions[0])
	if len(positions) == 1 {
		return "the route " + v.where(first)
	}
	if v.input.Line(first) == 0 {
		return strings.Join(namesOf(positions, func(i *int) string { return pathOf(i).String() }), ", ")
	}
	return "the routes on lines " + strings.Join(namesOf(positions, func(i *int) string { return strconv.Itoa(v.input.Line(pathOf(i))) }), ", ")
}

// The keys of a match.
const (
	byPrefix = iota
	byCountry
	byNetwork
	byCarrier
	byProvince
	byTenant
	byClass
	bySender
	byMedium
	matchKeys
)

// conditions holds the values under each key of a match.
type conditions [matchKeys][]string

// anyValue stands for a key that has no condition.
const anyValue = ""

func (m *Match) conditions() conditions {
	all := conditions{
		byPrefix: m.Prefix, byCountry: m.Country, byTenant: m.Tenant,
		byNetwork:  namesOf(m.Network, (*phone.Network).String),
		byCarrier:  namesOf(m.Carrier, (*phone.Carrier).Key),
		byProvince: namesOf(m.Province, (*phone.Province).String),
		byMedium:   namesOf(m.Media(), (*medium.Medium).String),
		byClass:    namesOf(m.Class, (*Class).String),
		bySender:   namesOf(m.Sender, func(sender *string) string { return strings.TrimPrefix(*sender, "+") }),
	}
	if len(m.Class) == 0 {
		for class := range Class(ClassCount) {
			all[byClass] = append(all[byClass], class.String())
		}
	}
	for key := range all {
		if len(all[key]) == 0 {
			all[key] = []string{anyValue}
		}
	}
	return all
}

// destination is the numbers that have both a prefix and a country. Either may be anyValue.
type destination struct{ prefix, country string }

// destinations returns where a match's numbers can be, with what a prefix says of
// the country and a country of the prefix.
func (m *Match) destinations() (found []destination) {
	const china = "CN"
	all := m.conditions()
	abroad := slices.ContainsFunc(m.Carrier, func(c phone.Carrier) bool { return !c.IsChinese() })
	if len(m.Province) > 0 || len(m.Carrier) > 0 && !abroad {
		if len(m.Country) > 0 && !slices.Contains(m.Country, china) {
			return nil
		}
		all[byCountry] = []string{china}
	}
	for _, prefix := range all[byPrefix] {
		for _, country := range all[byCountry] {
			switch code := strconv.Itoa(phonenumbers.GetCountryCodeForRegion(country)); {
			case country == anyValue:
				found = append(found, destination{prefix, soleCountry(prefix)})
			case strings.HasPrefix(prefix, code):
				found = append(found, destination{prefix, country})
			case strings.HasPrefix(code, prefix):
				found = append(found, destination{code, country})
			}
		}
	}
	return found
}

// soleCountry returns the country of a prefix whose calling code no other shares, or anyValue.
func soleCountry(prefix string) string {
	const longestCode = 3
	for length := range min(len(prefix), longestCode) {
		code, _ := strconv.Atoi(prefix[:length+1]) // A prefix is digits.
		if countries := phonenumbers.GetRegionCodesForCountryCode(code); len(countries) == 1 {
			return countries[0]
		}
	}
	return anyValue
}

// matchIndex has, for each key and value, the positions of the routes that name it, in order.
type matchIndex [matchKeys]map[string][]int

func (x *matchIndex) add(position int, m *Match) {
	for key, values := range m.conditions() {
		if x[key] == nil {
			x[key] = map[string][]int{}
		}
		for _, value := range values {
			x[key][value] = append(x[key][value], position)
		}
	}
}

// takers returns the routes that between them match all that m does, or nil if something is left for m.
func (x *matchIndex) takers(m *Match, places []destination) []int {
	wanted, takers := m.conditions(), map[int]bool{}
	for _, place := range places {
		wanted[byPrefix], wanted[byCountry] = []string{place.prefix}, []string{place.country}
		if !x.covers(&wanted, nil, takers) {
			return nil
		}
	}
	return slices.Sorted(maps.Keys(takers))
}

// covers tries each combination of the wanted values. settled has the routes that
// accept the value chosen for each key so far.
func (x *matchIndex) covers(wanted *conditions, settled []routeSet, takers map[int]bool) bool {
	key := len(settled)
	if key == matchKeys {
		position, found := inAll(settled)
		takers[position] = true
		return found
	}
	return !slices.ContainsFunc(wanted[key], func(value string) bool {
		return !x.covers(wanted, append(settled, x.accepting(key, value)), takers)
	})
}

func (x *matchIndex) accepting(key int, value string) routeSet {
	if key == byNetwork {
		mcc, _, _ := strings.Cut(value, "-")
		return routeSet{x[key][anyValue], x[key][mcc], x[key][value]}
	}
	if key != byPrefix && key != bySender {
		return routeSet{x[key][anyValue], x[key][value]}
	}
	var routes routeSet
	for length := range len(value) + 1 {
		routes = append(routes, x[key][value[:length]])
	}
	return routes
}

// routeSet is the union of sorted lists of positions.
type routeSet [][]int

func (s routeSet) size() (n int) {
	for _, list := range s {
		n += len(list)
	}
	return n
}

func (s routeSet) has(position int) bool {
	return slices.ContainsFunc(s, func(list []int) bool {
		_, found := slices.BinarySearch(list, position)
		return found
	})
}

// inAll finds a route that is in every set. It goes through the smallest, so that
// thousands of routes are not compared in pairs.
func inAll(sets []routeSet) (position int, found bool) {
	for _, list := range slices.MinFunc(sets, func(a, b routeSet) int { return cmp.Compare(a.size(), b.size()) }) {
		for _, position := range list {
			if !slices.ContainsFunc(sets, func(s routeSet) bool { return !s.has(position) }) {
				return position, true
			}
		}
	}
	return 0, false
}
