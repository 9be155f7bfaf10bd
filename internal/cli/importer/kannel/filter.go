package kannel

import (
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/cli/importer"
)

// condition is a pair such as allowed-prefix and denied-prefix. A set is nil when it is not given.
type condition struct{ allowed, denied importer.Prefixes }

// holds follows Kannel, where the two together make allowed an exception to denied.
func (c condition) holds(digits string) bool {
	if c.denied != nil {
		return c.allowed.Has(digits) || !c.denied.Has(digits)
	}
	return c.allowed == nil || c.allowed.Has(digits)
}

// filter passes the numbers for which each of its conditions holds.
type filter []condition

func (f filter) passes(digits string) bool {
	return !slices.ContainsFunc(f, func(c condition) bool { return !c.holds(digits) })
}

func (f filter) sets() (sets []importer.Prefixes) {
	for _, c := range f {
		sets = append(sets, c.allowed, c.denied)
	}
	return sets
}

// only returns the conditions that deny some numbers, or else those that allow some.
func (f filter) only(denying bool) filter {
	return slices.DeleteFunc(slices.Clone(f), func(c condition) bool { return (c.denied != nil) != denying })
}

// denied returns the prefixes that the filter's denying conditions stop, or every.
func (f filter) denied() (prefixes []string, every bool) {
	f = f.only(true)
	return importer.Select(f.sets(), func(digits string) bool { return !f.passes(digits) })
}

// prefixFilter reads allowed-NAME and denied-NAME, and their forms with -regex.
func (c *conversion) prefixFilter(g *importer.Group, name string) (f filter) {
	for _, key := range []string{name, name + "-regex"} {
		allowed, denied := g.Line("allowed-"+key), g.Line("denied-"+key)
		pair := condition{c.prefixes(allowed), c.prefixes(denied)}
		if pair.allowed == nil && pair.denied[""] {
			denied.LeaveOut("it denies every number or a way of writing one, and here all numbers are compared in international form")
			continue
		}
		f = append(f, pair)
	}
	return f
}

// listFilter reads white-list and black-list with a suffix to their names, and their forms with -regex.
func (c *conversion) listFilter(g *importer.Group, suffix string) filter {
	list := func(line *importer.Line) importer.Prefixes {
		if numbers, fetched := c.lists.fetch(line); fetched {
			return importer.PrefixesOf(line, numbers, c.international)
		}
		return nil
	}
	return filter{
		{allowed: list(g.Line("white-list" + suffix))}, {allowed: c.prefixes(g.Line("white-list" + suffix + "-regex"))},
		{denied: list(g.Line("black-list" + suffix))}, {denied: c.prefixes(g.Line("black-list" + suffix + "-regex"))},
	}
}

// prefixes reads a list or a regular expression. It returns nil for one that is absent, empty or of no use.
func (c *conversion) prefixes(line *importer.Line) importer.Prefixes {
	written := entries(line)
	if len(written) == 0 {
		return nil
	}
	if isPattern(line) {
		var err error
		if written, err = importer.PatternPrefixes(line, false); err != nil {
			line.LeaveOut("%v", err)
			return nil
		}
	}
	return importer.PrefixesOf(line, written, c.international)
}

func isPattern(line *importer.Line) bool { return strings.HasSuffix(line.Key, "-regex") }
