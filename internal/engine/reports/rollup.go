package reports

import "hash/fnv"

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

// whole has every dimension. Its hours would be nearly as many rows as its minutes, so it keeps none.
var whole = rollup{'w', everything.by, "md"}

// rollups are the narrower ones. Each comes after those that it can be worked out from.
var rollups = []rollup{
	{'t', SetOf(Tenant, Medium, Class, Channel, Country, Network, Reason), "hd"},
	{'g', SetOf(Tenant, Medium, Class, Country, Network, Province), "hd"},
	{'p', SetOf(Medium, Class, Channel, Country, Network, Province, Reason), "hd"},
	{'c', SetOf(Tenant, Medium, Class, Channel, Template, Campaign, Reason), "hd"},
	{'n', SetOf(Tenant, Medium, Class, Country, Network, Template, Campaign), "hd"},
	{'s', SetOf(Medium, Class, Channel, Account, Route, Country, Network, Reason), "hd"},
	{'a', SetOf(Tenant, Medium, Class, Channel, Account, Route), "hd"},
	{'o', SetOf(Medium, Channel, Country, Network), "mhd"},
	{'u', SetOf(Tenant, Medium), "hd"},
}

// A day of the whole roll-up is kept in tenantParts parts, so that one tenant's report reads one of them.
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
