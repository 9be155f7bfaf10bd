package tariff

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
)

// NoPrice is the price of a destination that a list takes away.
const NoPrice model.Money = -1

// Row is one price of an imported list.
type Row struct {
	model.Destination
	Price model.Money `json:"price"`
	// From holds the price back, if it is after the list's own date.
	From time.Time `json:"from,omitzero"`
}

// Heading describes a list.
type Heading struct {
	ID       string    `json:"id"`
	Name     string    `json:"name,omitzero"`
	From     time.Time `json:"from"`
	Currency string    `json:"currency"`
	// Partial changes only the destinations that it names. Any other list replaces those before it.
	Partial  bool      `json:"partial"`
	Imported time.Time `json:"imported"`
	By       string    `json:"by"`
	Size     int       `json:"prices"`
}

// List is an imported price list. Its rows are in the order of their dates.
type List struct {
	Heading
	Rows []Row `json:"rows"`
}

// Lists are one channel's or tenant's, in the order of their dates and then of their import.
type Lists []List

// With returns the lists and one more.
func (lists Lists) With(l List) Lists {
	all := append(slices.Clone(lists), l)
	slices.SortStableFunc(all, func(a, b List) int { return a.From.Compare(b.From) })
	return all
}

// keptLists is how many whole lists that have taken effect are kept, so that withdrawing one restores another.
const keptLists = 3

// Pruned leaves out the lists that were replaced long ago.
func (lists Lists) Pruned(now time.Time) Lists {
	settled := 0
	for i, l := range slices.Backward(lists) {
		if !l.Partial && !l.From.After(now) && !slices.ContainsFunc(l.Rows, func(r Row) bool { return r.From.After(now) }) {
			if settled++; settled == keptLists {
				return lists[i:]
			}
		}
	}
	return lists
}

// step is a price that holds from a Unix millisecond until the next step.
type step struct {
	from  int64
	price model.Money
}

const never = math.MaxInt64

// history is one destination's steps, in order.
type history []step

func (h history) at(moment int64) model.Money {
	for _, s := range slices.Backward(h) {
		if s.from <= moment {
			return s.price
		}
	}
	return NoPrice
}

// then adds a step, which cancels any that was announced for the same time or later.
func (h history) then(s step) history {
	kept, _ := slices.BinarySearchFunc(h, s.from, func(s step, from int64) int { return cmp.Compare(s.from, from) })
	if h = h[:kept]; h.at(never) == s.price {
		return h
	}
	return append(h, s)
}

// schedule is every destination's history.
type schedule map[model.Destination]history

// schedule combines the lists that are in a currency.
func (lists Lists) schedule(currency string) schedule {
	all := schedule{}
	for _, l := range lists {
		if l.Currency != currency {
			continue
		}
		from, named := l.From.UnixMilli(), make(map[model.Destination]bool, len(l.Rows))
		for _, row := range l.Rows {
			all[row.Destination] = all[row.Destination].then(step{max(from, row.From.UnixMilli()), row.Price})
			named[row.Destination] = true
		}
		if l.Partial {
			continue
		}
		for to, h := range all {
			if !named[to] {
				all[to] = h.then(step{from, NoPrice})
			}
		}
	}
	return all
}

// scheduleOf takes a list that is in the order of its dates for each destination, as a loaded one is.
func scheduleOf(configured model.PriceList) schedule {
	all := schedule{}
	for i := range configured {
		price := &configured[i]
		to := price.Destination()
		all[to] = all[to].then(step{price.From.UnixMilli(), price.Price})
	}
	return all
}
