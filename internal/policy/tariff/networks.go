// Package tariff says which network a number is on and what a part to it costs: the
// table of networks, dated price lists, and what a new list changes. It does no I/O.
package tariff

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/phone"
)

// Ranges gives each prefix its operator.
type Ranges map[string]phone.Operator

// Table is a table of networks as it is stored.
type Table struct {
	Imported time.Time `json:"imported"`
	By       string    `json:"by"`
	Holders  []Holder  `json:"holders"`
}

// Holder is an operator with its prefixes.
type Holder struct {
	Network  phone.Network `json:"network,omitzero"`
	Carrier  phone.Carrier `json:"carrier,omitzero"`
	Prefixes []string      `json:"prefixes"`
}

// With returns the ranges, with others in place of those that have the same prefixes.
func (r Ranges) With(others Ranges) Ranges {
	all := maps.Clone(r)
	maps.Copy(all, others)
	return all
}

// Holders groups the prefixes by operator, in order.
func (r Ranges) Holders() (holders []Holder) {
	grouped := map[phone.Operator][]string{}
	for prefix, operator := range r {
		grouped[operator] = append(grouped[operator], prefix)
	}
	for operator, prefixes := range grouped {
		slices.Sort(prefixes)
		holders = append(holders, Holder{operator.Network, operator.Carrier, prefixes})
	}
	slices.SortFunc(holders, func(a, b Holder) int {
		return cmp.Or(cmp.Compare(a.Network, b.Network), cmp.Compare(a.Carrier, b.Carrier))
	})
	return holders
}

// Ranges is the reverse of Ranges.Holders.
func (t *Table) Ranges() Ranges {
	ranges := Ranges{}
	for _, holder := range t.Holders {
		operator := phone.NewOperator(holder.Network, holder.Carrier)
		for _, prefix := range holder.Prefixes {
			ranges[prefix] = operator
		}
	}
	return ranges
}

// Networks is a Table, indexed. It is never changed. The zero value is empty.
type Networks struct {
	Summary NetworksSummary

	// byPrefix has positions in operators, so that the collector need not look through it.
	byPrefix  phone.Prefixes[int32]
	operators []phone.Operator
	byNetwork map[phone.Network]phone.Operator
	byCarrier map[string][]phone.Operator
}

// NetworksSummary describes a table without its prefixes.
type NetworksSummary struct {
	Imported time.Time      `json:"imported,omitzero"`
	By       string         `json:"by,omitzero"`
	Prefixes int            `json:"prefixes"`
	Items    []HolderCounts `json:"items"`
}

// HolderCounts is a Holder with its prefixes counted.
type HolderCounts struct {
	Network  phone.Network `json:"network,omitzero"`
	Carrier  phone.Carrier `json:"carrier,omitzero"`
	Prefixes int           `json:"prefixes"`
}

// NewNetworks indexes a table.
func NewNetworks(t *Table) *Networks {
	n := &Networks{
		Summary:   NetworksSummary{Imported: t.Imported, By: t.By},
		byNetwork: map[phone.Network]phone.Operator{}, byCarrier: map[string][]phone.Operator{},
	}
	// Of the carriers that share a network, the one with the most prefixes is taken for its owner.
	most := map[phone.Network]int{}
	for i, holder := range t.Holders {
		operator, count := phone.NewOperator(holder.Network, holder.Carrier), len(holder.Prefixes)
		n.operators = append(n.operators, operator)
		n.byCarrier[operator.Key] = append(n.byCarrier[operator.Key], operator)
		if operator.Carrier != phone.NoCarrier && count > most[operator.Network] || most[operator.Network] == 0 {
			n.byNetwork[operator.Network] = operator
			if operator.Carrier != phone.NoCarrier {
				most[operator.Network] = count
			}
		}
		for _, prefix := range holder.Prefixes {
			*n.byPrefix.Slot(prefix) = int32(i)
		}
		n.Summary.Prefixes += count
		n.Summary.Items = append(n.Summary.Items, HolderCounts{holder.Network, holder.Carrier, count})
	}
	for i := range n.operators {
		n.operators[i] = n.Named(n.operators[i])
	}
	phone.ShareValues(&n.byPrefix)
	return n
}

// Of returns the operator of the longest prefix of a normal number, and that prefix; "" if there is none.
func (n *Networks) Of(number string) (_ phone.Operator, prefix string) {
	length, position := n.byPrefix.Longest(number[1:])
	if position == nil {
		return phone.Operator{}, ""
	}
	return n.operators[*position], number[1 : 1+length]
}

// Named gives an operator that has no carrier the one that the table has for its network.
func (n *Networks) Named(o phone.Operator) phone.Operator {
	if o.Carrier != phone.NoCarrier || o.Network == 0 {
		return o
	}
	return cmp.Or(n.byNetwork[o.Network], o)
}

// NameOf returns the carrier of a network; "" if it is not known.
func (n *Networks) NameOf(network phone.Network) string {
	return n.Named(phone.NewOperator(network, phone.NoCarrier)).Carrier.String()
}

// Reaches reports whether any number that has not been ported can be in a destination.
func (n *Networks) Reaches(to model.Destination) bool {
	if to.Network == 0 || to.Network.IsWhole() {
		return to.Carrier == "" || n.HasCarrier(to.Carrier)
	}
	_, listed := n.byNetwork[to.Network]
	return listed || slices.ContainsFunc(phone.ChineseOperators, func(o phone.Operator) bool { return o.Network == to.Network })
}

// Unknown lists the networks and carriers of a route's match that no prefix has.
func (n *Networks) Unknown(match *model.Match) (names []string) {
	for _, network := range match.Network {
		if !n.Reaches(model.Destination{Network: network}) {
			names = append(names, network.String())
		}
	}
	for _, carrier := range match.Carrier {
		if !n.HasCarrier(carrier.Key()) {
			names = append(names, carrier.String())
		}
	}
	return names
}

// HasCarrier reports whether the table, or China, has a carrier with a key.
func (n *Networks) HasCarrier(key string) bool {
	return len(n.byCarrier[key]) > 0 || phone.Carrier(key).IsChinese()
}

// Find returns the one operator that has a name in the country of a normal number.
func (n *Networks) Find(carrier phone.Carrier, number string) (phone.Operator, error) {
	country := phone.Country(number)
	if carrier.IsChinese() && country == "CN" {
		return phone.NewOperator(0, carrier), nil
	}
	found := map[string]phone.Operator{}
	for _, o := range n.byCarrier[carrier.Key()] {
		if o.Network == 0 || slices.Contains(o.Network.Countries(), country) {
			found[o.Network.String()] = o
		}
	}
	if len(found) > 1 {
		delete(found, "")
	}
	switch networks := slices.Sorted(maps.Keys(found)); len(networks) {
	case 0:
		return phone.Operator{}, fmt.Errorf("%q is not a carrier that is known in %s; give its network, like 234-15, or import a table of networks that has it", carrier, country)
	case 1:
		return found[networks[0]], nil
	default:
		return phone.Operator{}, fmt.Errorf("%q has the networks %s; give one of them", carrier, strings.Join(networks, ", "))
	}
}

// Move is a prefix whose operator a new table changes. Old or New is empty when it is added or removed.
type Move struct {
	Prefix string `json:"prefix"`
	Old    string `json:"old,omitzero"`
	New    string `json:"new,omitzero"`
}

// Moves is what a new table changes.
type Moves struct {
	Added     int `json:"added"`
	Changed   int `json:"changed"`
	Removed   int `json:"removed"`
	Unchanged int `json:"unchanged"`
	// Changes are the first MaxListed, by prefix.
	Changes []Move `json:"changes"`
}

// Total counts the prefixes that change.
func (m *Moves) Total() int { return m.Added + m.Changed + m.Removed }

// MovesBetween compares two tables.
func MovesBetween(old, next Ranges) (m Moves) {
	var moved []string
	for prefix, operator := range next {
		switch was, had := old[prefix]; {
		case !had:
			m.Added++
		case was != operator:
			m.Changed++
		default:
			m.Unchanged++
			continue
		}
		moved = append(moved, prefix)
	}
	for prefix := range old {
		if _, kept := next[prefix]; !kept {
			m.Removed, moved = m.Removed+1, append(moved, prefix)
		}
	}
	slices.Sort(moved)
	describe := func(o phone.Operator) string { return strings.TrimSpace(o.Network.String() + " " + o.Carrier.String()) }
	for _, prefix := range moved[:min(len(moved), MaxListed)] {
		m.Changes = append(m.Changes, Move{prefix, describe(old[prefix]), describe(next[prefix])})
	}
	return m
}
