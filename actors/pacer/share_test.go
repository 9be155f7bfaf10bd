package pacer

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// sendOnNodes returns when parts leave, if each node always has work and wakes up to 3 ms
// late. holders names the node of each connection.
func sendOnNodes(rate float64, holders []int, length time.Duration) (times []time.Time) {
	nodes := slices.Max(holders) + 1
	pacers, waiters := make([]Pacer, nodes), make([]Waiter, nodes)
	for node := range pacers {
		held := make([]bool, len(holders))
		for i, holder := range holders {
			held[i] = holder == node
		}
		pacers[node].SetShare(start.Add(-time.Hour), Divide(rate, held), 0)
	}
	random, wakes := rand.New(rand.NewPCG(1, 2)), slices.Repeat([]time.Time{start}, nodes)
	for now := start; now.Sub(start) < length; now = slices.MinFunc(wakes, time.Time.Compare) {
		node := slices.Index(wakes, now)
		granted, retry := pacers[node].Take(now, 1000, &waiters[node])
		times = append(times, slices.Repeat([]time.Time{now}, granted)...)
		wakes[node] = retry.Add(time.Duration(random.Int64N(int64(3 * time.Millisecond))))
	}
	return times
}

func TestNodesTogetherReachAnyRateAndNeverPassIt(t *testing.T) {
	const seconds = 600
	for _, rate := range []float64{0.1, 0.5, 1, 1.5, 2.5, 3, 5, 10.25} {
		for _, holders := range [][]int{{0}, {0, 0}, {0, 1}, {0, 0, 1}, {0, 1, 2, 0}} {
			t.Run(fmt.Sprint(rate, holders), func(t *testing.T) {
				times, most := sendOnNodes(rate, holders, seconds*time.Second), math.Ceil(rate)
				for i := int(most); i < len(times); i++ {
					require.GreaterOrEqual(t, times[i].Sub(times[i-int(most)]).Seconds(), most/rate, "part %d", i)
				}
				require.GreaterOrEqual(t, float64(len(times)), 0.97*seconds*rate)
			})
		}
	}
}

func TestANodeThatTakesTurnsShowsItsPartOfTheRate(t *testing.T) {
	var p Pacer
	p.SetShare(start, Divide(0.5, []bool{true, false}), 0)
	require.Equal(t, 0.25, p.Rate(start))
	p.SetShare(start, Divide(0.5, []bool{false, false}), 0)
	require.Zero(t, p.Rate(start))
}

func TestRaisingAVeryLowRateDoesNotWaitOutItsInterval(t *testing.T) {
	var p Pacer
	var waiter Waiter
	p.SetShare(start, Whole(0.001), 0)
	granted, now := p.Take(start, 1, &waiter)
	p.SetShare(start, Whole(100), time.Second)
	for retry := now; granted == 0; granted, retry = p.Take(now, 1, &waiter) {
		now = retry
	}
	require.Less(t, now.Sub(start), 2*time.Second)
}
