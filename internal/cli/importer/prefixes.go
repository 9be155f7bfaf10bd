package importer

import (
	"cmp"
	"slices"
	"strings"
)

// Prefixes is a set of beginnings of international numbers, with no plus. The empty one begins them all.
type Prefixes map[string]bool

// Has reports whether digits begin with any of the prefixes.
func (p Prefixes) Has(digits string) bool {
	for length := range len(digits) + 1 {
		if p[digits[:length]] {
			return true
		}
	}
	return false
}

// Range is the numbers that have one outcome.
type Range[T comparable] struct {
	// Prefixes is empty for every number.
	Prefixes []string
	Outcome  T
}

// Ranges turns a function of numbers into a list in which the first match wins. The outcome may
// change only at the prefixes in sets. No range matches a number whose outcome is the zero value.
func Ranges[T comparable](sets []Prefixes, outcome func(digits string) T) []Range[T] {
	var edges []string
	for _, set := range sets {
		for prefix := range set {
			edges = append(edges, prefix)
		}
	}
	slices.Sort(edges)
	c := cover[T]{outcome: outcome, places: map[layer[T]]int{}}
	c.add("", slices.Compact(edges), layer[T]{})
	slices.SortStableFunc(c.ranges, func(a, b layered[T]) int { return cmp.Compare(b.depth, a.depth) })
	ranges := make([]Range[T], len(c.ranges))
	for i, r := range c.ranges {
		ranges[i] = Range[T]{slices.DeleteFunc(r.prefixes, func(p string) bool { return p == "" }), r.outcome}
	}
	return ranges
}

// layer is an outcome, and how many ranges with shorter prefixes lie under it. Ranges of one depth never overlap.
type layer[T comparable] struct {
	depth   int
	outcome T
}

type layered[T comparable] struct {
	layer[T]
	prefixes []string
}

type cover[T comparable] struct {
	outcome func(digits string) T
	ranges  []layered[T]
	places  map[layer[T]]int
}

// add covers the numbers that begin with prefix. edges are sorted, and begin with it too.
func (c *cover[T]) add(prefix string, edges []string, under layer[T]) {
	var none T
	if len(edges) > 0 && edges[0] == prefix {
		edges = edges[1:]
	}
	// A list cannot say "none" of some numbers in a range, so such a range is split by its next digit.
	if own := c.outcome(prefix); own != none && own != under.outcome &&
		!slices.ContainsFunc(edges, func(edge string) bool { return c.outcome(edge) == none }) {
		under = layer[T]{under.depth + 1, own}
		if _, known := c.places[under]; !known {
			c.places[under], c.ranges = len(c.ranges), append(c.ranges, layered[T]{layer: under})
		}
		r := &c.ranges[c.places[under]]
		r.prefixes = append(r.prefixes, prefix)
	}
	if len(edges) == 0 {
		return
	}
	for _, digit := range "0123456789" {
		longer, end := prefix+string(digit), 0
		for end < len(edges) && strings.HasPrefix(edges[end], longer) {
			end++
		}
		if longer != "0" {
			c.add(longer, edges[:end], under)
		}
		edges = edges[end:]
	}
}

// Select returns the fewest prefixes of the numbers for which holds is true. It returns
// every for all numbers, and no prefix then.
func Select(sets []Prefixes, holds func(digits string) bool) (prefixes []string, every bool) {
	for _, r := range Ranges(sets, holds) {
		return r.Prefixes, len(r.Prefixes) == 0
	}
	return nil, false
}

// International returns a prefix without its plus or 00, unless it is not digits. A national
// one, which begins with a single 0, needs the calling code of its country.
func International(prefix, callingCode string) (digits string, ok bool) {
	const longest = 15
	digits, marked := strings.CutPrefix(prefix, "+")
	if !marked {
		digits, marked = strings.CutPrefix(digits, "00")
	}
	if national, hasTrunk := strings.CutPrefix(digits, "0"); hasTrunk && !marked && callingCode != "" {
		digits = callingCode + national
	}
	return digits, len(digits) <= longest && strings.Trim(digits, "0123456789") == "" && !strings.HasPrefix(digits, "0")
}

// PrefixesOf reads some of a line's prefixes with a function like International, and notes those that cannot be used.
func PrefixesOf(line *Line, written []string, read func(prefix string) (digits string, ok bool)) Prefixes {
	set := Prefixes{}
	var unusable []string
	for _, prefix := range written {
		if digits, ok := read(prefix); ok {
			set[digits] = true
		} else {
			unusable = append(unusable, prefix)
		}
	}
	if len(unusable) > 0 {
		line.Note("entries that do not begin an international number are left out: %d, such as %.20q; for national ones, give --country", len(unusable), unusable[0])
	}
	return set
}
