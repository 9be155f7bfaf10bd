// Package usage keeps the two ledgers, what tenants owe and what suppliers may
// bill, and the counts beside them. Each commit stores its own usage as one
// journal entry, so the figures are exact after a crash and no counter is hot.
// The journal is folded into counters later, and before every report.
package usage

import (
	"time"

	"github.com/shortwire-sms/shortwire/internal/model/medium"
)

// Measure is one thing that is counted.
type Measure uint8

// Counts of messages go under the day on which the message was accepted; parts
// and money under the day on which they were charged. The values are stored.
const (
	Accepted Measure = iota
	Sent
	Delivered
	Failed
	Expired
	Cancelled
	Unknown
	// Finished counts the messages that have a final status, whichever.
	Finished
	Replies
	// ChargedParts and Charge are the tenant's ledger; Charge is model.Money.
	ChargedParts
	Charge
	// BillableParts and Cost are the supplier's.
	BillableParts
	Cost
	// Unsent counts the finished messages that no carrier took whole.
	Unsent

	measures
)

// Values holds a sum for each measure.
type Values [measures]int64

// Add adds other to v.
func (v *Values) Add(other *Values) {
	for i := range v {
		v[i] += other[i]
	}
}

// Count adds one to each of some measures.
func (v *Values) Count(measures ...Measure) {
	for _, measure := range measures {
		v[measure]++
	}
}

// Pending counts the messages that have no final status yet.
func (v *Values) Pending() int64 { return v[Accepted] - v[Finished] }

// Unconfirmed counts the messages that ended as sent, as no receipt was asked for.
func (v *Values) Unconfirmed() int64 {
	return v[Finished] - v[Delivered] - v[Failed] - v[Expired] - v[Cancelled] - v[Unknown]
}

// Day is a date as the number YYYYMMDD.
type Day int32

// DayOf returns the date of t in its own zone.
func DayOf(t time.Time) Day {
	year, month, day := t.Date()
	return Day(year*10000 + int(month)*100 + day)
}

// Start returns the day's first moment in a zone.
func (d Day) Start(zone *time.Location) time.Time {
	return time.Date(int(d/10000), time.Month(d/100%100), int(d%100), 0, 0, 0, 0, zone)
}

func (d Day) next() Day { return DayOf(d.Start(time.UTC).AddDate(0, 0, 1)) }

func (d Day) String() string { return d.Start(time.UTC).Format(time.DateOnly) }

// Key is what a row of usage is about. A campaign's row has only Tenant and
// Campaign, and a service's only Day, Tenant and Service; other rows have neither.
// Channel is empty for what happened before any channel was chosen.
type Key struct {
	Day                    Day
	Tenant, Label, Channel string
	Medium                 medium.Medium
	// Currency is that of Charge, and CostCurrency that of Cost.
	Currency, CostCurrency string
	Campaign, Service      string
}

// Row is the usage under one key.
type Row struct {
	Key
	Values
}

// Tally gathers usage. The zero value is ready.
type Tally struct {
	rows  []Row
	index map[Key]int
	last  int
}

// At returns the sums for a key. The pointer is good until the next call.
func (t *Tally) At(key *Key) *Values {
	if t.last < len(t.rows) && t.rows[t.last].Key == *key {
		return &t.rows[t.last].Values
	}
	i, ok := t.index[*key]
	if !ok {
		if t.index == nil {
			t.index = map[Key]int{}
		}
		i = len(t.rows)
		t.index[*key] = i
		t.rows = append(t.rows, Row{Key: *key})
	}
	t.last = i
	return &t.rows[i].Values
}

// Rows returns the rows in the order of their first use.
func (t *Tally) Rows() []Row { return t.rows }

// Reset empties the tally.
func (t *Tally) Reset() {
	clear(t.index)
	t.rows = t.rows[:0]
}
