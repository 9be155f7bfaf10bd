package tariff

import (
	"cmp"
	"fmt"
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
	ID       string    `json:"id,omitzero"`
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

// Present is when a list takes effect that is to do so at once. It is never before a list that
// another node, whose clock is ahead, has imported to take effect at once.
func (lists Lists) Present(now time.Time) time.Time {
	for i := range lists {
		if l := &lists[i]; l.From.After(now) && !l.From.After(l.Imported) {
			now = l.From
		}
	}
	return now
}

// ReplacedError is a list that would change nothing, since a whole list of a later date is in effect.
type ReplacedError struct {
	From time.Time
	By   Heading
}

func (e *ReplacedError) Error() string {
	return fmt.Sprintf("the list is dated %s, and the list %s has replaced it since %s", e.From.Format(time.RFC3339), e.By.ID, e.By.From.Format(time.RFC3339))
}

// CheckCurrent returns a *ReplacedError for a list that is out of date.
func (lists Lists) CheckCurrent(l *List, now time.Time) error {
	for _, later := range slices.Backward(lists) {
		if !later.Partial && later.Currency == l.Currency && later.From.After(l.From) && !later.From.After(now) {
			return &ReplacedError{l.From, later.Heading}
		}
	}
	return nil
}

const (
	// keptLists is how many whole lists that have taken effect are kept, so that withdrawing one restores another.
	keptLists = 3
	// An owner's lists are stored, and indexed again, as one.
	maxLists, maxPrices = 1000, 1_000_000
)

// Pruned leaves out the lists that were replaced long ago, or whose room is needed. It fails if too many are left.
func (lists Lists) Pruned(now time.Time) (Lists, error) {
	settled, prices, fitting := 0, 0, Lists(nil)
	for i, l := range slices.Backward(lists) {
		if prices += len(l.Rows); prices > maxPrices || len(lists)-i > maxLists {
			break
		}
		if i == 0 {
			return lists, nil
		}
		if !l.Partial && !l.From.After(now) && !slices.ContainsFunc(l.Rows, func(r Row) bool { return r.From.After(now) }) {
			if settled, fitting = settled+1, lists[i:]; settled == keptLists {
				break
			}
		}
	}
	if fitting == nil {
		return nil, fmt.Errorf("the limit is %d lists with %d prices in all; import a whole list that takes effect now, or withdraw one", maxLists, maxPrices)
	}
	return fitting, nil
}

// Entry is a price that is in effect, or is announced for From. An empty Price announces its end.
type Entry struct {
	model.Destination
	// Name is the carrier of a network.
	Name  string    `json:"name,omitzero"`
	Price string    `json:"price"`
	From  time.Time `json:"from"`
}

// Entries lists the prices that are in a currency, from now on, by destination and date.
func (lists Lists) Entries(currency string, networks *Networks, now time.Time) (all []Entry) {
	moment := now.UnixMilli()
	for to, h := range lists.schedule(currency) {
		for i, s := range h {
			if s.from > moment || s.price != NoPrice && (i+1 == len(h) || h[i+1].from > moment) {
				all = append(all, Entry{to, networks.NameOf(to.Network), Written(s.price), time.UnixMilli(s.from).UTC()})
			}
		}
	}
	slices.SortFunc(all, func(a, b Entry) int { return cmp.Or(a.Compare(b.Destination), a.From.Compare(b.From)) })
	return all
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
