package smpp

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestTimesAreAbsoluteRelativeOrUnset(t *testing.T) {
	for text, want := range map[string]time.Time{
		"":                 {},
		"000000000000000R": {},
		"000001120000000R": now.Add(36 * time.Hour),
		"260314150926532+": time.Date(2026, 3, 14, 7, 9, 26, int(500*time.Millisecond), time.UTC),
		"260314150926004-": time.Date(2026, 3, 14, 16, 9, 26, 0, time.UTC),
		"260314150926":     time.Date(2026, 3, 14, 15, 9, 26, 0, time.UTC),
	} {
		got, ok := ParseTime([]byte(text), now)
		assert.True(t, ok, text)
		assert.Equal(t, want, got, text)
	}
	for _, text := range []string{"tomorrow", "260230150926000+", "260314150926057+", "260314150926000Z"} {
		_, ok := ParseTime([]byte(text), now)
		assert.False(t, ok, text)
	}
}
