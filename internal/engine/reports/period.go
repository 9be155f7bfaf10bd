package reports

import (
	"fmt"
	"time"
)

// Step is the length of each period of a series.
type Step uint8

// NoStep asks for totals. Hours and days are those of the period's zone.
const (
	NoStep Step = iota
	EachMinute
	EachHour
	EachDay
)

// MaxSteps is the length of the longest series.
const MaxSteps = 1500

// ErrTooManySteps refuses a series that is longer than MaxSteps.
var ErrTooManySteps = fmt.Errorf("a series has at most %d steps; choose a longer step or a shorter period", MaxSteps)

// Period is the whole minutes in [Since, Until). Its zone is that of Since.
type Period struct{ Since, Until time.Time }

// PeriodOf returns the minutes that a span of time touches.
func PeriodOf(since, until time.Time) Period {
	return Period{since.Truncate(time.Minute), until.Add(time.Minute - 1).Truncate(time.Minute).In(since.Location())}
}

// Days is the period from the start of first's day to the end of last's.
func Days(first, last time.Time) Period { return Period{midnight(first, 0), midnight(last, 1)} }

// Previous is the period of the same length that ends where this begins. Of whole days, it has as many.
func (p Period) Previous() Period {
	length := p.Until.Sub(p.Since)
	if p.Since.Equal(midnight(p.Since, 0)) && p.Until.Equal(midnight(p.Until, 0)) {
		const day = 24 * time.Hour
		return Period{midnight(p.Since, -int(length.Round(day)/day)), p.Since}
	}
	return Period{p.Since.Add(-length), p.Since}
}

// Starts lists when each step begins. The first step and the last may be cut short by the period.
func (p Period) Starts(step Step) (starts []time.Time, _ error) {
	for t := p.Since; t.Before(p.Until); {
		if starts = append(starts, t); len(starts) > MaxSteps {
			return nil, ErrTooManySteps
		}
		switch step {
		case NoStep:
			t = p.Until
		case EachMinute:
			t = t.Add(time.Minute)
		case EachHour:
			t = t.Add(time.Duration(minutesInHour-t.Minute()) * time.Minute)
		case EachDay:
			t = midnight(t, 1)
		}
	}
	return starts, nil
}
