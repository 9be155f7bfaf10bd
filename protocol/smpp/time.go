package smpp

import "time"

const (
	timeSize = 17
	// The lengths of YYMMDDhhmm, YYMMDDhhmmss and YYMMDDhhmmsstnnp.
	minutesLen, secondsLen, timeLen = 10, 12, 16

	tenth       = 100 * time.Millisecond
	quarterHour = 15 * time.Minute
	// maxQuarters admits UTC+14, although the standard stops at 12 hours.
	maxQuarters = 56

	// noInterval counts as empty: as a validity it would end before the message could leave.
	noInterval = "000000000000000R"
)

// ParseTime reads an absolute or relative time. Empty gives the zero time, and
// the 12-digit form, which has no zone, is taken as UTC.
func ParseTime(s []byte, now time.Time) (time.Time, bool) {
	switch {
	case len(s) == 0, string(s) == noInterval:
		return time.Time{}, true
	case len(s) == secondsLen:
		return parseDate(s, now)
	case len(s) != timeLen || !isNumber(s[:timeLen-1]):
		return time.Time{}, false
	case s[timeLen-1] == 'R':
		seconds := pair(s[6:])*3600 + pair(s[8:])*60 + pair(s[10:])
		return now.UTC().AddDate(pair(s), pair(s[2:]), pair(s[4:])).Add(time.Duration(seconds) * time.Second), true
	}
	local, ok := parseDate(s[:secondsLen], now)
	sign, quarters := s[timeLen-1], pair(s[13:])
	if !ok || quarters > maxQuarters || sign != '+' && sign != '-' {
		return time.Time{}, false
	}
	if sign == '+' {
		quarters = -quarters
	}
	return local.Add(time.Duration(s[12]-'0')*tenth + time.Duration(quarters)*quarterHour), true
}

// parseDate reads YYMMDDhhmm, with or without seconds, in the nearest century.
func parseDate(s []byte, now time.Time) (time.Time, bool) {
	if len(s) != minutesLen && len(s) != secondsLen || !isNumber(s) {
		return time.Time{}, false
	}
	earliest := now.UTC().Year() - 50
	year := earliest + (pair(s)-earliest%100+100)%100
	month, day, hour, minute, second := pair(s[2:]), pair(s[4:]), pair(s[6:]), pair(s[8:]), 0
	if len(s) == secondsLen {
		second = pair(s[10:])
	}
	t := time.Date(year, time.Month(month), day, hour, minute, second, 0, time.UTC)
	if month < 1 || month > 12 || day < 1 || hour > 23 || minute > 59 || second > 59 || day > 28 && t.Day() != day {
		return time.Time{}, false
	}
	return t, true
}

// parseReceiptDate also takes a year of four digits, and gives zero for a bad date.
func parseReceiptDate(s []byte, now time.Time) time.Time {
	t, ok := parseDate(s, now)
	if !ok && len(s) >= secondsLen {
		t, _ = parseDate(s[2:], now)
	}
	return t
}

// appendDate writes YYMMDDhhmm in UTC.
func appendDate(dst []byte, t time.Time) []byte {
	t = t.UTC()
	year, month, day := t.Date()
	hour, minute, _ := t.Clock()
	for _, n := range [...]int{year % 100, int(month), day, hour, minute} {
		dst = appendPair(dst, n)
	}
	return dst
}

// formatTime returns t as an absolute time in UTC, or nothing for the zero time.
func (c *codec) formatTime(t time.Time) []byte {
	if t.IsZero() {
		return nil
	}
	start := len(c.scratch)
	c.scratch = appendPair(appendDate(c.scratch, t), t.UTC().Second())
	c.scratch = append(c.scratch, byte('0'+t.Nanosecond()/int(tenth)), '0', '0', '+')
	return since(c.scratch, start)
}
