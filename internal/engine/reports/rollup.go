package reports

import (
	"hash/fnv"
	"strings"
)

// grain is the period that one row covers. The values are stored.
type grain byte

const (
	byMinute grain = 'm'
	byHour   grain = 'h'
	byDay    grain = 'd'
)

// rollup is the facts added up by some dimensions. A report reads the smallest that has all that it asks for.
type rollup struct {
	// id is stored, and the views of PostgreSQL name some.
	id byte
	by DimensionSet
	// grains has a byte for each grain that is kept.
	grains string
}

func (r *rollup) keeps(g grain) bool { return strings.IndexByte(r.grains, byte(g)) >= 0 }

// isWide reports whether a roll-up has too many rows to keep by the hour, or to keep a day in one part.
func (r *rollup) isWide() bool { return !r.keeps(byHour) }

// The first of the rollups has every dimension, and any two dimensions also share a smaller one.
// Each comes after those that it can be worked out from. Changing one needs a migration: a day without it reads as empty.
var rollups = []rollup{
	{'w', everything.by, "md"},
	{'t', SetOf(Tenant, Medium, Class, Channel, Country, Network, Reason), "d"},
	{'g', SetOf(Tenant, Medium, Country, Network, Province), "d"},
	{'c', SetOf(Tenant, Medium, Class, Template, Campaign, Channel, Account, Route, Reason), "d"},
	{'d', SetOf(Tenant, Medium, Class, Template, Campaign, Country, Network), "d"},
	{'e', SetOf(Tenant, Medium, Class, Template, Campaign, Province), "d"},
	{'x', SetOf(Medium, Class, Channel, Account, Route, Country, Network, Province, Reason), "hd"},
	{'p', SetOf(Medium, Channel, Country, Network, Province, Reason), "hd"},
	{'s', SetOf(Medium, Class, Channel, Account, Route, Country, Network, Reason), "hd"},
	{'a', SetOf(Tenant, Medium, Class, Channel, Account, Route), "hd"},
	{'m', SetOf(Tenant, Medium, Channel, Country, Network), "hd"},
	{'k', SetOf(Tenant, Medium, Class, Template, Campaign), "hd"},
	{'n', SetOf(Tenant, Medium, Country, Network), "hd"},
	{'r', SetOf(Tenant, Medium, Class, Reason), "hd"},
	{'u', SetOf(Tenant, Medium), "hd"},
	{'o', SetOf(Medium, Channel, Country, Network), "mhd"},
}

// A day of a wide roll-up is kept in tenantParts parts, so that one tenant's report reads one of them,
// and so that each is small enough to be merged.
const tenantParts = 16

func partOfTenant(id string) int {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(id)) // A hash takes anything.
	return int(hash.Sum32() % tenantParts)
}

// block is one part of one day of a roll-up. Its figures are the sum of its segments.
type block struct {
	rollup byte
	grain  grain
	// part is the hour within the day, or for a whole day its partOfTenant or 0.
	part int
}
