package bench

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestTheSteadyRateIsThatOfAWholeWave(t *testing.T) {
	// From its peak the backlog drains for 90 s, and fills again in 60: 900 messages in 150 s.
	var seen []progress
	for now := (progress{}); now.at < 3*time.Minute; now.at += time.Second {
		seen = append(seen, now)
		if now.at%(150*time.Second) < 90*time.Second {
			now.returned += 10
		} else {
			now.submitted += 15
		}
	}
	require.InDelta(t, 6, steadyRate(seen, 2*time.Minute), 0.001)
}

func TestTheSteadyRateCreditsTheSlowerFlow(t *testing.T) {
	require.InDelta(t, 2, steadyRate([]progress{{}, {2 * time.Minute, 1200, 240}}, time.Minute), 0.001)
}
