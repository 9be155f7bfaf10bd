package beijing

import (
	"time"

	"github.com/shortwire-sms/shortwire/protocol/internal/digits"
)

const century = 2000

// AppendMinute writes YYMMDDhhmm, as reports have it.
func AppendMinute(dst []byte, t time.Time) []byte {
	year, stamp := split(t)
	return digits.Append(dst, uint64(year)*1e8+uint64(stamp/100), 10)
}

// AppendSecond writes YYYYMMDDhhmmss.
func AppendSecond(dst []byte, t time.Time) []byte {
	year, stamp := split(t)
	return digits.Append(dst, uint64(year)*1e10+uint64(stamp), 14)
}

// ParseMinute reads YYMMDDhhmm. It returns the zero time for anything else.
func ParseMinute(text []byte) time.Time {
	if n, ok := digits.Parse(text); ok && len(text) == 10 {
		if t, ok := Stamp(min(n%1e8, 13e6) * 100).in(century + int(n/1e8)); ok {
			return t
		}
	}
	return time.Time{}
}

// AppendSchedule writes a validity or sending time as YYMMDDhhmmss032+, and
// nothing for the zero time. It fails for a year that two digits cannot name.
func AppendSchedule(dst []byte, t time.Time) ([]byte, bool) {
	if t.IsZero() {
		return dst, true
	}
	year, stamp := split(t)
	dst = digits.Append(dst, uint64(year)*1e10+uint64(stamp), 12)
	return append(dst, "032+"...), year >= century && year < century+100
}

// ParseSchedule reads an SMPP time, absolute or relative to now, or twelve bare
// digits of Beijing time. An empty field or a date of zeros is the zero time.
func ParseSchedule(text []byte, now time.Time) (time.Time, bool) {
	n, ok := digits.Parse(text[:min(len(text), 12)])
	switch {
	case len(text) == 0 || ok && n == 0:
		return time.Time{}, true
	case !ok || len(text) != 12 && len(text) != 16:
		return time.Time{}, false
	case len(text) == 16 && text[15] == 'R':
		clock := time.Duration(n/1e4%100*3600+n/100%100*60+n%100) * time.Second
		return now.UTC().AddDate(int(n/1e10), int(n/1e8%100), int(n/1e6%100)).Add(clock), true
	}
	t, ok := Stamp(min(n%1e10, 13e8)).in(century + int(n/1e10))
	if len(text) == 12 {
		return t, ok
	}
	ahead, known := parseZone(text[13:])
	return t.Add(offset*time.Second - ahead), ok && known
}

// parseZone reads quarter hours from UTC and their sign, such as "32+".
func parseZone(text []byte) (time.Duration, bool) {
	quarters, ok := digits.Parse(text[:2])
	ahead := time.Duration(quarters) * 15 * time.Minute
	if text[2] == '-' {
		return -ahead, ok
	}
	return ahead, ok && text[2] == '+'
}
