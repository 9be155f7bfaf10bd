package tariff

import (
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/phone"
)

// Place is what prices are chosen by.
type Place struct {
	// Digits begin the international number.
	Digits  string
	Country string
	Network phone.Network
	// Carrier is a phone.Operator's Key.
	Carrier string
}

// Index holds dated prices, so that their number does not slow a look-up. It is never
// changed, and nil is empty. Its large parts have no pointers for the collector to follow.
type Index struct {
	steps     history
	byPrefix  phone.Prefixes[span]
	byNetwork map[phone.Network]span
	// byName has countries, carriers, and carriers in countries.
	byName map[name]span
	// dates are the times at which some price changes, in order.
	dates []int64
}

// span is one destination's part of Index.steps.
type span struct{ start, end int32 }

type name struct{ country, carrier string }

// NewIndex indexes the prices of a configuration.
func NewIndex(configured model.PriceList) *Index { return scheduleOf(configured).index() }

func (s schedule) index() *Index {
	if len(s) == 0 {
		return nil
	}
	x := &Index{byNetwork: map[phone.Network]span{}, byName: map[name]span{}}
	for to, h := range s {
		at := span{int32(len(x.steps)), int32(len(x.steps) + len(h))}
		x.steps = append(x.steps, h...)
		switch {
		case to.Network != 0:
			x.byNetwork[to.Network] = at
		case to.Country != "" || to.Carrier != "":
			x.byName[name{to.Country, to.Carrier}] = at
		default:
			*x.byPrefix.Slot(to.Prefix) = at
		}
		for _, step := range h {
			x.dates = append(x.dates, step.from)
		}
	}
	slices.Sort(x.dates)
	x.dates = slices.Clone(slices.Compact(x.dates))
	return x
}

// ByPrefixOnly reports whether a Place needs only its Digits.
func (x *Index) ByPrefixOnly() bool { return x == nil || len(x.byNetwork)+len(x.byName) == 0 }

// LongestPrefix is how many of the digits matter to the prices.
func (x *Index) LongestPrefix(digits string) (length int) {
	if x != nil {
		length, _ = x.byPrefix.Longest(digits)
	}
	return length
}

// HasLongPrefixes reports whether any price is for a prefix, other than the price for every number.
func (x *Index) HasLongPrefixes() bool { return x != nil && x.byPrefix.Branches() }

// Steady returns the Unix milliseconds around a time, the first included, in which no price changes.
func (x *Index) Steady(at time.Time) (from, until int64) {
	from, until = -never, never
	if x == nil {
		return from, until
	}
	next, _ := slices.BinarySearch(x.dates, at.UnixMilli()+1)
	if next > 0 {
		from = x.dates[next-1]
	}
	if next < len(x.dates) {
		until = x.dates[next]
	}
	return from, until
}

// At returns the price of a part to a place. It takes the first in effect among those for: its
// network, its carrier, a prefix beyond its calling code, its MCC or its country, any other prefix.
func (x *Index) At(p *Place, at time.Time) (price model.Money, ok bool) {
	if x == nil {
		return 0, false
	}
	moment := at.UnixMilli()
	found := func(s span) bool {
		held := x.steps[s.start:s.end].at(moment)
		if held != NoPrice {
			price, ok = held, true
		}
		return held != NoPrice
	}
	if found(x.byNetwork[p.Network]) || p.Carrier != "" && (found(x.byName[name{p.Country, p.Carrier}]) || found(x.byName[name{"", p.Carrier}])) {
		return price, true
	}
	longest := 0
	for length, s := range x.byPrefix.Along(p.Digits) {
		if found(*s) {
			longest = length
		}
	}
	if x.ByPrefixOnly() || longest > len(phone.PlanOf(p.Country).Code()) {
		return price, ok
	}
	if !found(x.byNetwork[p.Network.Whole()]) && !found(x.byName[name{p.Country, ""}]) {
		for _, mcc := range phone.MCCsOf(p.Country) {
			if found(x.byNetwork[mcc]) {
				break
			}
		}
	}
	return price, ok
}

// Indexes are an owner's imported prices, and then those of the configuration.
type Indexes [2]*Index

// ByPrefixOnly reports whether a Place needs only its Digits.
func (x Indexes) ByPrefixOnly() bool { return x[0].ByPrefixOnly() && x[1].ByPrefixOnly() }

// At returns the first price that one of them has.
func (x Indexes) At(p *Place, at time.Time) (price model.Money, ok bool) {
	if price, ok = x[0].At(p, at); ok {
		return price, true
	}
	return x[1].At(p, at)
}

// Book is one channel's or tenant's imported lists, indexed. It is never changed.
type Book struct {
	Headings []Heading

	byCurrency map[string]*Index
}

// NewBook indexes lists.
func NewBook(lists Lists) *Book {
	b := &Book{byCurrency: map[string]*Index{}}
	for _, l := range lists {
		b.Headings = append(b.Headings, l.Heading)
		if b.byCurrency[l.Currency] == nil {
			b.byCurrency[l.Currency] = lists.schedule(l.Currency).index()
		}
	}
	return b
}

// In returns the prices of the lists that are in a currency. The book may be nil.
func (b *Book) In(currency string) *Index {
	if b == nil {
		return nil
	}
	return b.byCurrency[currency]
}

// Begun reports whether any list has taken effect. The book may be nil.
func (b *Book) Begun(at time.Time) bool { return b != nil && !b.Headings[0].From.After(at) }
