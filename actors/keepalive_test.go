package actors

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/testkit"
)

func TestS1AHalfOpenLinkIsFoundAndItsSubmitsAreSentAgain(t *testing.T) {
	run(t, setup{}, func(w *world) {
		tenant := w.tenant()
		w.network.BlackHole(carrierAddress)
		w.network.Heal(carrierAddress)
		for range 5 {
			w.submit(tenant, "our own writes prove nothing")
			testkit.Advance(10 * time.Second)
		}
		w.requireEnded(unresponsive)
		w.expectDelivered(tenant, 5)
	})
}

func TestKeepalivesFlowBothWaysAndOnlyOnAQuietLink(t *testing.T) {
	run(t, setup{}, func(w *world) {
		tenant := w.tenant()
		for range 4 {
			answered := w.carrier.Probe()
			testkit.Advance(20 * time.Second)
			require.Equal(w, 1, answered())
		}
		require.Zero(w, w.carrier.Counts().Probes)
		testkit.Advance(10 * time.Second)
		require.EqualValues(w, 1, w.carrier.Counts().Probes)
		require.EqualValues(w, 3, tenant.Counts().Probes)
	})
}

func TestAPeerThatRefusesProbesIsProbedLessAndKept(t *testing.T) {
	run(t, setup{}, func(w *world) {
		w.carrier.OnProbe(func() testkit.Response { return testkit.Response{Nack: true, Status: 3} })
		testkit.Advance(270 * time.Second)
		require.EqualValues(w, 3, w.carrier.Counts().Probes)
		require.Zero(w, w.node(firstSession).Restarts)
	})
}

func TestQ1ASubmitWithNoAnswerIsSentAgain(t *testing.T) {
	run(t, setup{}, func(w *world) {
		tenant := w.tenant()
		w.refuseFirst(1, testkit.Outcome{Silent: true})
		w.submit(tenant, "in doubt")
		w.expectDelivered(tenant, 1)
		times := w.submitTimes()
		require.GreaterOrEqual(w, times[1].Sub(times[0]), time.Minute)
		require.Zero(w, w.node(firstSession).Restarts)
	})
}

func TestQ1ALateAnswerCancelsTheResend(t *testing.T) {
	run(t, setup{}, func(w *world) {
		tenant := w.tenant()
		w.refuseFirst(1, testkit.Outcome{Delay: time.Minute + 100*time.Millisecond})
		w.submit(tenant, "slow")
		w.expectDelivered(tenant, 1)
		testkit.Advance(time.Minute)
		require.Len(w, w.carrier.Submits(), 1)
	})
}

func TestALinkWithNoKeepaliveRestsAndDialsOnDemand(t *testing.T) {
	run(t, setup{in: "sgip", out: "sgip"}, func(w *world) {
		require.Equal(w, "idle", w.node("in/shop/1").State, "a tenant is not called for nothing")
		testkit.Advance(50 * time.Second)
		require.Equal(w, "idle", w.node(firstSession).State)
		require.EqualValues(w, 1, w.carrier.Counts().Logouts)
		require.Equal(w, 1, w.Bound("mobile", "main"))

		tenant, asked := w.tenant(), time.Now()
		w.submit(tenant, "wake up")
		w.expectDelivered(tenant, 1)
		require.Less(w, time.Since(asked), 100*time.Millisecond)

		synctest.Wait()
		w.carrier.Cut()
		require.Equal(w, "idle", w.node(firstSession).State)
		require.Empty(w, w.node(firstSession).History, "an idle close is no failure")
		testkit.Advance(61 * time.Second)
		require.False(w, tenant.Connected())
	})
}

func TestAHalfOpenLinkWithNoKeepaliveIsFoundByItsTimeouts(t *testing.T) {
	run(t, setup{out: "sgip"}, func(w *world) {
		tenant := w.tenant()
		w.network.BlackHole(carrierAddress)
		w.network.Heal(carrierAddress)
		w.stream(tenant, 40)
		w.expectDelivered(tenant, 40)
		w.requireEnded(unresponsive)
	})
}
