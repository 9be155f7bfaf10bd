package tariff

import (
	"cmp"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
)

// MaxListed is the most changes that a preview lists. It counts them all.
const MaxListed = 1000

// Effect is what a list does to one price.
type Effect string

// The effects.
const (
	Removed Effect = "removed"
	Raised  Effect = "raised"
	Lowered Effect = "lowered"
	Added   Effect = "added"
)

// listedOrder puts first what an operator is most likely to regret.
var listedOrder = []Effect{Removed, Raised, Lowered, Added}

// Change is one price that a list changes, from some time on.
type Change struct {
	model.Destination
	// Name is the carrier of a network.
	Name   string    `json:"name,omitzero"`
	Effect Effect    `json:"effect"`
	Old    string    `json:"old,omitzero"`
	New    string    `json:"new,omitzero"`
	From   time.Time `json:"from"`
}

// Changes is what a list changes.
type Changes struct {
	Added   int `json:"added"`
	Raised  int `json:"raised"`
	Lowered int `json:"lowered"`
	Removed int `json:"removed"`
	// Unchanged counts the list's destinations whose prices stay as they are.
	Unchanged int `json:"unchanged"`
	// Changes are the first MaxListed.
	Changes []Change `json:"changes"`
}

// Total counts the changes.
func (c *Changes) Total() int { return c.Added + c.Raised + c.Lowered + c.Removed }

// Comparison is the prices of an owner without a list and with it.
type Comparison struct {
	list          *List
	before, after schedule
	now           int64
}

// Compare works out what a list would do from now on.
func (lists Lists) Compare(l *List, now time.Time) Comparison {
	return Comparison{l, lists.schedule(l.Currency), lists.With(*l).schedule(l.Currency), now.UnixMilli()}
}

// Differs reports whether the imported prices would ever differ.
func (c Comparison) Differs() bool {
	for to := range c.after {
		if len(c.changesOf(to, nil)) > 0 {
			return true
		}
	}
	return false
}

// Changes lists the differences. Where no list has a price for a destination, the configuration's own for it counts.
func (c Comparison) Changes(configured model.PriceList, networks *Networks) (all Changes) {
	fallback, listed := scheduleOf(configured), make(map[model.Destination]bool, len(c.list.Rows))
	for _, row := range c.list.Rows {
		listed[row.Destination] = true
	}
	counts := map[Effect]*int{Added: &all.Added, Raised: &all.Raised, Lowered: &all.Lowered, Removed: &all.Removed}
	for to := range c.after {
		changes := c.changesOf(to, fallback[to])
		if len(changes) == 0 && listed[to] {
			all.Unchanged++
		}
		for _, change := range changes {
			*counts[change.Effect]++
			change.Name = networks.NameOf(to.Network)
			all.Changes = append(all.Changes, change)
		}
	}
	slices.SortFunc(all.Changes, func(a, b Change) int {
		if a.Effect != b.Effect {
			return slices.Index(listedOrder, a.Effect) - slices.Index(listedOrder, b.Effect)
		}
		return cmp.Or(a.Compare(b.Destination), a.From.Compare(b.From))
	})
	all.Changes = slices.Clone(all.Changes[:min(len(all.Changes), MaxListed)])
	return all
}

func (c Comparison) changesOf(to model.Destination, fallback history) (changes []Change) {
	before, after, moments := c.before[to], c.after[to], []int64{c.now}
	for _, s := range slices.Concat(before, after, fallback) {
		if s.from > c.now {
			moments = append(moments, s.from)
		}
	}
	slices.Sort(moments)
	priceAt := func(h history, moment int64) model.Money {
		if price := h.at(moment); price != NoPrice {
			return price
		}
		return fallback.at(moment)
	}
	var last [2]model.Money
	for _, moment := range moments {
		old, next := priceAt(before, moment), priceAt(after, moment)
		if old != next && last != [2]model.Money{old, next} {
			changes = append(changes, Change{Destination: to, Effect: effectOf(old, next), Old: Written(old), New: Written(next), From: time.UnixMilli(moment).UTC()})
		}
		last = [2]model.Money{old, next}
	}
	return changes
}

func effectOf(old, next model.Money) Effect {
	switch {
	case old == NoPrice:
		return Added
	case next == NoPrice:
		return Removed
	case next > old:
		return Raised
	}
	return Lowered
}

// Written returns a price as a decimal, and NoPrice as nothing.
func Written(price model.Money) string {
	if price == NoPrice {
		return ""
	}
	return price.String()
}
