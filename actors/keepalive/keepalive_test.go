package keepalive

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model"
)

var (
	start    = time.Unix(1000, 0)
	settings = model.Session{Keepalive: model.Keepalive{
		Interval: 30 * time.Second, BusyInterval: 15 * time.Second, BusyRate: 100, Timeout: 10 * time.Second, Misses: 2,
	}}
)

func at(seconds int) time.Time { return start.Add(time.Duration(seconds) * time.Second) }

func requireJustBefore(t *testing.T, want, got time.Time) {
	t.Helper()
	require.WithinRange(t, got, want.Add(-time.Second), want)
}

func TestASilentLinkIsProbedTwiceAndThenDead(t *testing.T) {
	k := New(start, 0)
	actions := map[int]Action{}
	for second := range 51 {
		if action := k.Check(at(second), &settings); action != Wait {
			actions[second] = action
		}
	}
	require.Equal(t, map[int]Action{30: Probe, 40: ProbeAgain, 50: Dead}, actions)
}

func TestALinkThatWasBusyIsProbedSooner(t *testing.T) {
	k := New(start, 0)
	k.Heard(at(0), 101)
	k.Heard(at(1), 1)
	requireJustBefore(t, at(16), k.Deadline(&settings))
	k.Heard(at(16), 1)
	requireJustBefore(t, at(46), k.Deadline(&settings))
}

func TestRefusalsLengthenTheIntervalUpToThePeersIdleTimeout(t *testing.T) {
	k := New(start, 0)
	for range 5 {
		k.Answered(true)
	}
	requireJustBefore(t, at(120), k.Deadline(&settings))
	limited := settings
	limited.IdleTimeout = 90 * time.Second
	requireJustBefore(t, at(60), k.Deadline(&limited))
}

func TestLinksThatCameUpTogetherProbeInAFewEvenGroups(t *testing.T) {
	groups := map[time.Time]int{}
	for i := range 1000 {
		k := New(start, float64(i)/1000)
		groups[k.Deadline(&settings)]++
	}
	require.InDelta(t, spread*steps, len(groups), 2)
	for deadline, links := range groups {
		require.WithinRange(t, deadline, at(25), at(30))
		require.LessOrEqual(t, links, 110)
	}
}
