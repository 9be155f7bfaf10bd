package breaker

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model"
)

var settings = model.Breaker{Period: 10 * time.Second, MinErrors: 20, ErrorPercent: 50, Pause: 5 * time.Second}

func at(seconds int64) time.Time { return time.Unix(1000+seconds, 0) }

func TestOnlySustainedErrorsOpenIt(t *testing.T) {
	var b Breaker
	require.False(t, b.Record(at(0), settings, 19, 19), "too few")
	require.False(t, b.Record(at(11), settings, 19, 19), "too far apart")
	require.False(t, b.Record(at(12), settings, 100, 10), "too small a share")
	require.True(t, b.Record(at(13), settings, 70, 70))
	allowed, until := b.Allow(at(17), 16)
	require.Zero(t, allowed)
	require.Equal(t, at(18), until)
}

func TestTrafficReturnsInSteps(t *testing.T) {
	var b Breaker
	require.True(t, b.Trip(at(0), settings))
	require.False(t, b.Trip(at(1), settings))
	for i, want := range []int{1, 4, 8, 16} {
		allowed, _ := b.Allow(at(5+int64(i)), 16)
		require.Equal(t, want, allowed)
		b.Record(at(6+int64(i)), settings, stepResults, 0)
	}
	require.Equal(t, Closed, b.State(at(9)))
}

func TestAStepThatFailsOpensItAgain(t *testing.T) {
	var b Breaker
	b.Trip(at(0), settings)
	require.True(t, b.Record(at(6), settings, stepResults, 3))
	require.Equal(t, Open, b.State(at(10)))
}
