package pacer

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var start = time.Unix(1000, 0)

// Senders that always have work wake up to 3 ms late, and now and then much later.
func TestLateSendersShareTheRateAndNeverExceedIt(t *testing.T) {
	const seconds = 20
	for _, limit := range []int{1, 7, 100, 1000, 20_000} {
		var p Pacer
		p.SetShare(start.Add(-span), Whole(float64(limit)), 0)
		random := rand.New(rand.NewPCG(uint64(limit), 0))
		var waiters [4]Waiter
		var shares [4]int
		var times []time.Time
		wakes := slices.Repeat([]time.Time{start}, len(waiters))
		for now := start; now.Sub(start) < seconds*time.Second; now = slices.MinFunc(wakes, time.Time.Compare) {
			i := slices.Index(wakes, now)
			granted, retry := p.Take(now, 1000, &waiters[i])
			times, shares[i] = append(times, slices.Repeat([]time.Time{now}, granted)...), shares[i]+granted
			lateness := time.Duration(random.Int64N(int64(3 * time.Millisecond)))
			if limit > 100 && random.IntN(500) == 0 {
				lateness *= 10
			}
			wakes[i] = retry.Add(lateness)
		}
		for i := limit; i < len(times); i++ {
			if times[i].Sub(times[i-limit]) < span {
				t.Fatalf("rate %d is exceeded at part %d", limit, i)
			}
		}
		require.GreaterOrEqual(t, float64(len(times)), 0.98*seconds*float64(limit), "rate %d", limit)
		require.Greater(t, slices.Min(shares[:]), len(times)/8, "rate %d", limit)
	}
}

func TestAQuickRestartDoesNotExceedTheRate(t *testing.T) {
	var p Pacer
	var waiter Waiter
	p.SetShare(start, Whole(2), 0)
	granted, retry := p.Take(start, 1, &waiter)
	require.Zero(t, granted)
	require.Equal(t, span/2, retry.Sub(start))
	granted, _ = p.Take(retry, 1, &waiter)
	require.Equal(t, 1, granted)
}

func TestASenderThatLeavesFreesItsPlace(t *testing.T) {
	var p Pacer
	var first, second Waiter
	p.SetShare(start, Whole(1), 0)
	_, retry := p.Take(start, 2, &first)
	granted, _ := p.Take(retry, 1, &second)
	require.Zero(t, granted)
	p.Leave(&first)
	granted, _ = p.Take(retry, 1, &second)
	require.Equal(t, 1, granted)
}

func TestAThrottlePausesCutsOnceAndWearsOff(t *testing.T) {
	var p Pacer
	var waiter Waiter
	p.SetShare(start, Whole(Unlimited), 0)
	p.Take(start, 500, &waiter)
	now := start.Add(time.Millisecond)
	p.Throttled(now, start)
	require.EqualValues(t, 400, p.Rate(now))
	granted, retry := p.Take(now, 1, &waiter)
	require.Zero(t, granted)
	require.Equal(t, now.Add(Pause), retry)

	p.Throttled(now.Add(time.Second), start)
	require.EqualValues(t, 800, p.Rate(now.Add(doubling)))
	require.Equal(t, Unlimited, p.Rate(now.Add(recovery)))
}
