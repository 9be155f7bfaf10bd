package model

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestQuietHoursEnd(t *testing.T) {
	for name, c := range map[string]struct{ until, now, end string }{
		"by day":             {"08:00", "2027-01-10T12:00:00-05:00", ""},
		"at the end":         {"08:00", "2027-01-10T08:00:00-05:00", ""},
		"at the beginning":   {"08:00", "2027-01-10T21:00:00-05:00", "2027-01-11T08:00:00-05:00"},
		"after midnight":     {"08:00", "2027-01-10T07:59:59-05:00", "2027-01-10T08:00:00-05:00"},
		"a short night":      {"08:00", "2027-03-13T22:00:00-05:00", "2027-03-14T08:00:00-04:00"},
		"a long night":       {"08:00", "2027-11-06T22:00:00-04:00", "2027-11-07T08:00:00-05:00"},
		"the end is skipped": {"02:30", "2027-03-13T22:00:00-05:00", "2027-03-14T03:00:00-04:00"},
		"the end repeats":    {"01:30", "2027-11-07T01:10:00-05:00", "2027-11-07T01:30:00-05:00"},
	} {
		hours := QuietHours{From: 21 * 60}
		require.NoError(t, hours.TimeZone.UnmarshalText([]byte("America/New_York")))
		require.NoError(t, hours.Until.UnmarshalText([]byte(c.until)))
		now, err := time.Parse(time.RFC3339, c.now)
		require.NoError(t, err)
		got := ""
		if end, quiet := hours.End(now.UTC()); quiet {
			got = end.Format(time.RFC3339)
		}
		assert.Equal(t, c.end, got, name)
	}
}
