package actors

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/testkit"
)

func TestAnAccountsRateMayBeAFraction(t *testing.T) {
	const count = 12
	for _, rate := range []float64{0.05, 0.5, 2.5} {
		run(t, setup{account: fmt.Sprintf("connections: 3, rate: %v", rate)}, func(w *world) {
			require.Equal(w, rate, w.node("mobile/main").Rate)
			tenant := w.tenant()
			w.stream(tenant, count)
			testkit.Advance(time.Duration(count/rate) * time.Second)
			w.expectDelivered(tenant, count)
			times := w.submitTimes()
			require.Len(w, times, count)
			for i := 1; i < count; i++ {
				require.InDelta(w, 1.013, times[i].Sub(times[i-1]).Seconds()*rate, 0.03, "the wait for part %d at %v a second", i, rate)
			}
		})
	}
}

func TestANodeWithHalfOfTheConnectionsSendsHalfOfAFraction(t *testing.T) {
	run(t, clustered("connections: 2, rate: 0.5"), func(w *world) {
		w.Hold("mobile", "main", []int{1})
		tenant := w.tenant()
		w.stream(tenant, 5)
		w.expectDelivered(tenant, 5)
		require.Equal(w, 0.25, w.node("mobile/main").Rate)
		times := w.submitTimes()
		require.InDelta(w, 4*4*1.013, times[4].Sub(times[0]).Seconds(), 0.02)
	})
}
