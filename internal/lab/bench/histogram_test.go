package bench

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestPercentilesAreWithinTwoPercent(t *testing.T) {
	var h histogram
	require.Zero(t, h.latency())
	for i := range 1000 {
		h.add(time.Duration(i+1) * time.Millisecond)
	}
	for q, want := range map[float64]time.Duration{0.001: time.Millisecond, 0.5: 500 * time.Millisecond, 0.99: 990 * time.Millisecond, 1: time.Second} {
		require.GreaterOrEqual(t, h.quantile(q), want)
		require.InEpsilon(t, want, h.quantile(q), 0.02)
	}
}
