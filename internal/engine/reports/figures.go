package reports

import (
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model"
)

// Measure is one thing that is added up. The values are stored.
type Measure uint8

// Each fact counts in one measure up to RetriedUnknown. Those up to Unknown have the numbers of message.Status.
const (
	Pending Measure = iota
	// Unconfirmed was taken by a carrier, and no receipt is to come.
	Unconfirmed
	Delivered
	Failed
	Expired
	Cancelled
	Unknown
	// RetriedFailed and RetriedUnknown were followed by another attempt.
	RetriedFailed
	RetriedUnknown
	ChargedParts
	BillableParts
	// charge and cost mean nothing apart from their currencies.
	charge
	cost

	measures
)

type sums [measures]int64

// Counts holds a sum for each measure but money.
type Counts [charge]int64

// Add adds other to c.
func (c *Counts) Add(other *Counts) {
	for i := range c {
		c[i] += other[i]
	}
}

// Attempts counts the facts.
func (c *Counts) Attempts() int64 { return c.Settled() + c[Pending] + c[Unconfirmed] + c[Cancelled] }

// Settled counts the attempts that the delivery rate is a share of.
func (c *Counts) Settled() int64 {
	return c[Delivered] + c[Failed] + c[Expired] + c[Unknown] + c[RetriedFailed] + c[RetriedUnknown]
}

// Rate is the share of the settled attempts that were delivered. It is unknown if there are none.
func (c *Counts) Rate() (rate float64, known bool) {
	return share(c[Delivered], c.Settled()), c.Settled() > 0
}

func share(part, whole int64) float64 { return float64(part) / float64(max(whole, 1)) }

// Amounts are the money of one currency.
type Amounts struct {
	Currency     string
	Charge, Cost model.Money
	// Mixed is set when some of the traffic behind it is bought in one currency and sold in another,
	// so that the difference is no margin.
	Mixed bool
}

// Figures are all that is known of some attempts.
type Figures struct {
	Counts
	Delays Histogram
	// Money is in the order of the currencies.
	Money []Amounts
}

// Add adds other to f.
func (f *Figures) Add(other *Figures) {
	f.Counts.Add(&other.Counts)
	f.Delays = f.Delays.plus(other.Delays)
	for _, amounts := range other.Money {
		f.addMoney(amounts)
	}
}

func (f *Figures) addMoney(more Amounts) {
	if more.Charge == 0 && more.Cost == 0 {
		return
	}
	i, found := slices.BinarySearchFunc(f.Money, more.Currency, func(a Amounts, currency string) int { return strings.Compare(a.Currency, currency) })
	if !found {
		f.Money = slices.Insert(f.Money, i, Amounts{Currency: more.Currency})
	}
	a := &f.Money[i]
	a.Charge, a.Cost, a.Mixed = a.Charge+more.Charge, a.Cost+more.Cost, a.Mixed || more.Mixed
}
