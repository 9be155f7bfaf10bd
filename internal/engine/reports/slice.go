// Package reports keeps delivery reports. Each attempt is one fact, counted under the minute in which it
// began. A commit stores what it changes in those facts as one journal entry, so the figures are exact after
// a crash. The journal is folded into roll-ups later, and before every report.
package reports

import (
	"iter"
	"math/bits"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model/message"
)

// Dimension is something that reports can be divided by. The values are stored.
type Dimension uint8

// Tenant, Channel, Account and Route hold ids, so a rename keeps its history.
const (
	Tenant Dimension = iota
	Medium
	Channel
	Account
	Route
	Country
	Network
	Province
	Class
	Template
	Campaign
	Reason
	// Dimensions counts those that can be asked for. Every roll-up has the rest.
	Dimensions
)

const (
	chargeCurrency = Dimensions + iota
	costCurrency
	// when holds a row's Unix minute, in decimal. It is empty in a block of a whole hour or day.
	when
	columns
)

var dimensionNames = [Dimensions]string{
	"tenant", "medium", "channel", "account", "route", "country", "network", "province", "class", "template", "campaign", "reason",
}

func (d Dimension) String() string { return dimensionNames[d] }

// DimensionNamed is the reverse of Dimension.String.
func DimensionNamed(name string) (Dimension, bool) {
	i := slices.Index(dimensionNames[:], name)
	return Dimension(i), i >= 0
}

// DimensionSet holds dimensions.
type DimensionSet uint16

// SetOf returns the set of some dimensions.
func SetOf(dimensions ...Dimension) (set DimensionSet) {
	for _, d := range dimensions {
		set |= 1 << d
	}
	return set
}

// Has reports whether a dimension is in the set.
func (s DimensionSet) Has(d Dimension) bool { return s&(1<<d) != 0 }

func (s DimensionSet) size() int { return bits.OnesCount16(uint16(s)) }

func (s DimensionSet) covers(other DimensionSet) bool { return other&^s == 0 }

// Slice has a value for each dimension. One that does not apply, or is not known, is empty.
type Slice [Dimensions]string

// only empties the values of the other dimensions.
func (s *Slice) only(set DimensionSet) (kept Slice) {
	for d := range Dimensions {
		if set.Has(d) {
			kept[d] = s[d]
		}
	}
	return kept
}

// Filter asks for one value in each of some dimensions. The zero value admits everything.
type Filter struct {
	On     DimensionSet
	Values Slice
}

// Set asks for a value, which may be the empty one.
func (f *Filter) Set(d Dimension, value string) { f.On, f.Values[d] = f.On|SetOf(d), value }

// Fact is what reports have counted of one attempt. A message that ended before any
// carrier saw it has one too, with no channel.
type Fact struct {
	Slice
	At time.Time
	message.Standing
}

// Facts yields those of a stored message.
func Facts(m *message.Message) iter.Seq[Fact] {
	return func(yield func(Fact) bool) {
		for _, attempt := range append(slices.Clip(m.Attempts), unattempted(m)) {
			if attempt.Counted == nil {
				continue
			}
			fact := Fact{At: attempt.Started.Time(), Standing: attempt.Counted.Standing}
			if fact.set(m, &attempt); !yield(fact) {
				return
			}
		}
	}
}

// unattempted stands for the attempt that an ended message never had.
func unattempted(m *message.Message) message.Attempt {
	return message.Attempt{Step: m.Step, Started: m.Done, Counted: m.Unattempted}
}

// set makes it the slice of an attempt that has been counted.
func (s *Slice) set(m *message.Message, attempt *message.Attempt) {
	c := attempt.Counted
	s[Tenant], s[Medium], s[Channel], s[Account] = m.Tenant, m.MediumAt(attempt.Step).String(), attempt.Channel, attempt.Account
	s[Route], s[Country], s[Network], s[Province] = c.Route, c.Country, c.Network, c.Province.String()
	s[Class], s[Template], s[Campaign], s[Reason] = m.Class.String(), c.Template, m.Campaign, string(c.Reason)
}

// Selection picks the messages behind a figure of a report.
type Selection struct {
	Filter Filter
	// Since and Until bound the attempt's beginning, unless they are zero.
	Since, Until time.Time
	// Outcome is nil for any.
	Outcome *message.Status
	// SkipRetried leaves out the attempts that a tenant's own report does.
	SkipRetried bool
}

// IsZero reports whether it asks for nothing.
func (s *Selection) IsZero() bool {
	return s.Filter.On == 0 && s.Since.IsZero() && s.Until.IsZero() && s.Outcome == nil
}

// Matches reports whether one of a message's facts is all that is asked for.
func (s *Selection) Matches(m *message.Message) bool {
	if s.IsZero() {
		return true
	}
	for fact := range Facts(m) {
		inTime := !fact.At.Before(s.Since) && (s.Until.IsZero() || fact.At.Before(s.Until))
		standsSo := (s.Outcome == nil || *s.Outcome == fact.Status) && (!s.SkipRetried || !fact.Retried)
		if inTime && standsSo && fact.only(s.Filter.On) == s.Filter.Values {
			return true
		}
	}
	return false
}
