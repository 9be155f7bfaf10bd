// Package beijing reads and writes the times of the Chinese protocols, which
// are digits on a clock eight hours ahead of UTC.
package beijing

import "time"

// Offset is how far the clock is ahead of UTC.
const Offset = offset * time.Second

const offset = 8 * 60 * 60

// Stamp is a time without a year, as the decimal number MMDDHHMMSS.
type Stamp uint32

// NewStamp joins the parts of a stamp, each of which is below 100. A month that
// would overflow gives a stamp that is still no date.
func NewStamp(month, day, hour, minute, second uint32) Stamp {
	return Stamp((((min(month, 13)*100+day)*100+hour)*100+minute)*100 + second)
}

// StampOf returns t's stamp.
func StampOf(t time.Time) Stamp {
	_, stamp := split(t)
	return stamp
}

// Parts is the reverse of NewStamp.
func (s Stamp) Parts() (month, day, hour, minute, second uint32) {
	n := uint32(s)
	return n / 1e8, n / 1e6 % 100, n / 1e4 % 100, n / 100 % 100, n % 100
}

// Before returns the latest time with this stamp up to a day after now, which
// allows for clocks that differ.
func (s Stamp) Before(now time.Time) (time.Time, bool) {
	const leapCycle = 4
	limit := now.Add(24 * time.Hour)
	year, _ := split(limit)
	for back := range leapCycle + 1 {
		if t, ok := s.in(year - back); ok && !t.After(limit) {
			return t, true
		}
	}
	return time.Time{}, false
}

func split(t time.Time) (year int, stamp Stamp) {
	local := time.Unix(t.Unix()+offset, 0).UTC()
	year, month, day := local.Date()
	hour, minute, second := local.Clock()
	return year, NewStamp(uint32(month), uint32(day), uint32(hour), uint32(minute), uint32(second))
}

// in places s in a year, and reports whether that year has such a moment.
func (s Stamp) in(year int) (time.Time, bool) {
	month, day, hour, minute, second := s.Parts()
	local := time.Date(year, time.Month(month), int(day), int(hour), int(minute), int(second), 0, time.UTC)
	ok := month >= 1 && month <= 12 && hour < 24 && minute < 60 && second < 60 && local.Day() == int(day)
	return local.Add(-offset * time.Second), ok
}
