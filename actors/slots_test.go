package actors

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/testkit"
)

func clustered(account string) setup {
	return setup{account: account, prepare: func(_ *world, env *Env) { env.Clustered = true }}
}

func TestASlotLeavesOnlyOnceItsSocketIsClosed(t *testing.T) {
	run(t, clustered("connections: 4"), func(w *world) {
		require.Equal(w, stateStandby, w.node("mobile").State)
		w.Hold("mobile", "main", []int{1, 3})
		w.awaitState("mobile", stateUp)
		require.Equal(w, 2, w.Bound("mobile", "main"))

		w.carrier.OnSubmit(func(testkit.Part) testkit.Outcome { return testkit.Outcome{Delay: 3 * time.Second} })
		w.stream(w.tenant(), 100)
		w.Hold("mobile", "main", []int{1})
		testkit.Advance(2 * time.Second)
		require.Equal(w, []int{1, 3}, w.Open("mobile", "main"))
		testkit.Advance(2 * time.Second)
		require.Equal(w, []int{1}, w.Open("mobile", "main"))
		require.Equal(w, 1, w.carrier.Counts().Connections)
	})
}

func TestAFenceCutsEverythingAndLosesNothing(t *testing.T) {
	run(t, clustered("connections: 2"), func(w *world) {
		w.Hold("mobile", "main", []int{0, 1})
		tenant := w.tenant()
		w.refuseFirst(32, testkit.Outcome{Silent: true})
		w.stream(tenant, 100)
		w.Fence()
		testkit.Advance(time.Minute)
		require.Empty(w, w.Open("mobile", "main"))
		require.Equal(w, []int64{2, 0}, []int64{w.carrier.Counts().Logins, w.carrier.Counts().Logouts})
		require.Zero(w, w.carrier.Counts().Connections)

		w.Hold("mobile", "main", []int{0, 1})
		w.Fence()
		w.Hold("mobile", "main", []int{0})
		w.expectDelivered(tenant, 100)
	})
}

func TestANodesShareOfTheRateRisesASecondLate(t *testing.T) {
	run(t, clustered("connections: 5, receivers: 1, rate: 400"), func(w *world) {
		share := func(slots ...int) float64 {
			w.Hold("mobile", "main", slots)
			return w.node("mobile/main").Rate
		}
		share(0, 1)
		testkit.Advance(time.Second)
		require.EqualValues(w, 100, share(0, 1, 2, 3))
		testkit.Advance(time.Second)
		require.EqualValues(w, 300, share(0, 1, 2, 3))
		require.EqualValues(w, 200, share(2, 3))
	})
}
