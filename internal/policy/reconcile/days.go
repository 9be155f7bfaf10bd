package reconcile

import (
	"maps"
	"slices"

	"github.com/shortwire-sms/shortwire/internal/engine/usage"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/policy/pricefile"
)

// days compares daily totals.
type days map[usage.Day]dayTotals

type dayTotals struct {
	line         int
	theirs, ours bill
	// credited is set when some row is a credit.
	credited bool
}

// daysOf adds up a day's rows, since statements often have one for each country or price.
func daysOf(s *pricefile.Statement) days {
	all := days{}
	for _, c := range s.Charges {
		day := all[c.Day]
		if day.line == 0 {
			day.line = int(c.Line)
		}
		if day.credited = day.credited || c.IsCredit(); s.Columns.Count == "" {
			c.Parts = 0
		}
		day.theirs = day.theirs.plus(bill{c.Parts, c.Amount})
		all[c.Day] = day
	}
	return all
}

func (all days) addOurs(on usage.Day, b bill) {
	if b != (bill{}) {
		day := all[on]
		day.ours = day.ours.plus(b)
		all[on] = day
	}
}

func (all days) judge(c *Comparison) {
	for _, on := range slices.Sorted(maps.Keys(all)) {
		day, outcome := all[on], Matched
		if day.credited && c.statement.HasMoney() && roundsTo(day.ours.amount, day.theirs.amount) {
			day.theirs.parts = day.ours.parts // A credit may take back parts, or only correct their price.
		}
		switch {
		case day.line == 0:
			outcome = OnlyOurs
		case day.ours == bill{} && day.theirs != bill{}:
			outcome = OnlyTheirs
		case c.statement.Columns.Count != "" && day.theirs.parts != day.ours.parts:
			outcome = CountDiffers
		case c.statement.HasMoney() && !roundsTo(day.ours.amount, day.theirs.amount):
			outcome = PriceDiffers
		}
		c.count(Difference{Outcome: outcome, Day: on.String(), Line: day.line}, day.theirs, day.ours)
	}
}

// roundsTo allows for a day's amount that is written in whole cents.
func roundsTo(exact, written model.Money) bool {
	const cent = 10_000
	return exact == written || written%cent == 0 && max(exact-written, written-exact) <= cent/2
}
