package beijing

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

var now = time.Date(2026, 12, 31, 16, 30, 5, 0, time.UTC)

func TestTimesAreWrittenOnBeijingsClock(t *testing.T) {
	assert.Equal(t, Stamp(101003005), StampOf(now))
	assert.Equal(t, "2701010030", string(AppendMinute(nil, now)))
	assert.Equal(t, "20270101003005", string(AppendSecond(nil, now)))
	schedule, ok := AppendSchedule(nil, now)
	assert.True(t, ok)
	assert.Equal(t, "270101003005032+", string(schedule))
}

func TestParseMinute(t *testing.T) {
	assert.Equal(t, now.Truncate(time.Minute), ParseMinute([]byte("2701010030")))
	for _, text := range []string{"", "0000000000", "2702300000", "2744010000", "2701012400", "27010100"} {
		assert.Zero(t, ParseMinute([]byte(text)), text)
	}
}

func TestParseSchedule(t *testing.T) {
	for text, want := range map[string]time.Time{
		"": {}, "0000000000000000": {},
		"270101003005032+": now, "261231163005000+": now, "261231113005020-": now, "270101003005": now,
		"000001020304000R": now.Add(26*time.Hour + 3*time.Minute + 4*time.Second),
	} {
		got, ok := ParseSchedule([]byte(text), now)
		assert.True(t, ok, text)
		assert.Equal(t, want, got, text)
	}
	for _, text := range []string{"tomorrow", "2701010030", "270230003005032+", "270101003005032?", "2701010030050xx+"} {
		_, ok := ParseSchedule([]byte(text), now)
		assert.False(t, ok, text)
	}
}

func TestLeapDayBelongsToTheLastLeapYear(t *testing.T) {
	got, ok := Stamp(229080000).Before(now)
	assert.True(t, ok)
	assert.Equal(t, time.Date(2024, 2, 29, 0, 0, 0, 0, time.UTC), got)
}
