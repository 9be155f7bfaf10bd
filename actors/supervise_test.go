package actors

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/actors/status"
	"github.com/shortwire-sms/shortwire/testkit"
)

func TestAStableLinkCutWithItsWindowUnansweredIsBoundAgainAtOnce(t *testing.T) {
	run(t, setup{account: "connections: 4"}, func(w *world) {
		tenant := w.tenant()
		testkit.Advance(12 * time.Second)
		w.refuseFirst(64, testkit.Outcome{Silent: true})
		w.stream(tenant, 200)
		require.Equal(w, 16, w.node(firstSession).Window.Used)

		cut := time.Now()
		w.network.Cut(carrierAddress)
		require.Less(w, w.carrier.ExpectLogins(w.T, 8)[7].Time.Sub(cut), 200*time.Millisecond)
		w.expectDelivered(tenant, 200)
		require.EqualValues(w, 264, w.carrier.Counts().Submits)
		w.requireEnded(networkError)
		require.Contains(w, w.metrics(), `shortwire_reconnects_total{channel="mobile",account="main",try="first"} 4`)
		require.Contains(w, w.metrics(), `shortwire_disconnects_total{channel="mobile",account="main",reason="network_error"} 4`)
	})
}

func TestS2ALoginThatIsNeverAnsweredTimesOut(t *testing.T) {
	run(t, setup{prepare: func(w *world, _ *Env) {
		w.carrier.OnLogin(func(testkit.Login) testkit.Response { return testkit.Response{Silent: true} })
	}}, func(w *world) {
		w.submit(w.tenant(), "waits")
		testkit.Advance(9 * time.Second)
		require.NoError(w, w.carrier.SendRaw(1, rawSMPP(0x15, 0, 1, "")))
		require.Equal(w, "logging_in", w.node(firstSession).State)
		require.Equal(w, stateDown, w.node("mobile").State)
		testkit.Advance(time.Second)
		w.requireEnded(loginTimeout)
		require.WithinRange(w, w.node(firstSession).NextRetry, time.Now().Add(2500*time.Millisecond), time.Now().Add(7500*time.Millisecond))
		require.Zero(w, w.carrier.Counts().Submits+w.carrier.Counts().Probes)
	})
}

func TestS3RefusedLoginsBackOffAlertAndRecover(t *testing.T) {
	for code, why := range map[uint32]reason{0x05: alreadyBound, 0x0D: loginRefused, 0x0F: credentialsRefused} {
		run(t, setup{account: "backoff: {alert_after: 3}"}, func(w *world) {
			tenant := w.tenant()
			w.carrier.OnLogin(func(testkit.Login) testkit.Response { return testkit.Response{Status: code} })
			w.carrier.Cut()
			synctest.Wait()
			w.submit(tenant, "kept")
			testkit.Advance(2 * time.Minute)
			w.requireEnded(why)
			require.Less(w, w.carrier.Counts().Logins, int64(25))
			require.Contains(w, w.metrics(), `shortwire_reconnect_exhausted_total{channel="mobile",account="main"} 1`)
			w.carrier.OnLogin(nil)
			w.expectDelivered(tenant, 1)
		})
	}
}

func TestARestartEndsABackoff(t *testing.T) {
	run(t, setup{prepare: func(w *world, _ *Env) { w.network.Refuse(carrierAddress) }}, func(w *world) {
		w.requireEnded(unreachable)
		w.network.Heal(carrierAddress)
		require.NoError(w, w.RestartSession(firstSession))
		require.Equal(w, "bound", w.node(firstSession).State)
		testkit.Advance(time.Minute)
		require.Len(w, w.carrier.Logins(), 1, "the old timer restarts nothing")
		require.ErrorIs(w, w.RestartSession("mobile/main"), status.ErrNotFound)
	})
}

func TestAThousandSessionsCutTogetherComeBackSpreadOut(t *testing.T) {
	const sessions = 1000
	// The limit on logins is raised, so that the backoff alone must spread the second wave.
	for _, loginRate := range []int{20, 10_000} {
		run(t, setup{account: fmt.Sprintf("connections: %d, login_rate: %d", sessions, loginRate)}, func(w *world) {
			w.carrier.ExpectConnections(w.T, sessions)
			testkit.Advance(12 * time.Second)
			w.carrier.Down()
			testkit.Advance(40 * time.Second)
			require.NoError(w, w.carrier.Up())
			w.carrier.ExpectConnections(w.T, sessions)

			var times []time.Time
			for _, login := range w.carrier.Logins()[sessions:] {
				times = append(times, login.Time)
			}
			w.Logf("login_rate %d: at most %d logins in a second, over %v", loginRate, busiestSecond(times), times[sessions-1].Sub(times[0]))
			require.LessOrEqual(w, busiestSecond(times), min(loginRate, sessions/10))
		})
	}
}

// The fault model, for an account of two connections at default settings, over
// 30 days: 120 resets of both connections; 4 outages of the carrier, lasting from
// 10 s to 30 min; and twice, both connections go half-open. The order, the times
// and the lengths are seeded. A half-open connection does not count as bound.
func TestThirtyDaysOfLinkFaultsLeaveTheAccountBound(t *testing.T) {
	const month = 30 * 24 * time.Hour
	run(t, setup{account: "connections: 2"}, func(w *world) {
		// No messages flow, and the committer's timers would make a month slow.
		w.rig.Stop(w.Context())
		random := rand.New(rand.NewPCG(30, 1))
		var unreachableFor, unbound time.Duration
		outage := func() {
			length := 10*time.Second + time.Duration(random.Int64N(int64(30*time.Minute-10*time.Second)))
			w.carrier.Down()
			testkit.Advance(length)
			require.NoError(w, w.carrier.Up())
			unreachableFor += length
		}
		halfOpen := func() {
			w.network.BlackHole(carrierAddress)
			w.network.Heal(carrierAddress)
		}
		faults := slices.Concat(slices.Repeat([]func(){w.carrier.Cut}, 120), slices.Repeat([]func(){outage}, 4),
			slices.Repeat([]func(){halfOpen}, 2))
		random.Shuffle(len(faults), func(i, j int) { faults[i], faults[j] = faults[j], faults[i] })

		start, share := time.Now(), month/time.Duration(len(faults))
		for i, fault := range faults {
			at := share*time.Duration(i) + time.Minute + time.Duration(random.Int64N(int64(share-time.Hour)))
			testkit.Advance(time.Until(start.Add(at)))
			logins := len(w.carrier.Logins())
			require.Equal(w, 2*(i+1), logins, "no connection is lost between faults")
			fault()
			reachable := time.Now()
			unbound += w.carrier.ExpectLogins(w.T, logins+2)[logins].Time.Sub(reachable)
		}
		testkit.Advance(time.Until(start.Add(month)))
		availability := 100 * (1 - unbound.Seconds()/(month-unreachableFor).Seconds())
		w.Logf("bound %.4f%% of the time that the carrier was reachable; unbound for %v", availability, unbound.Round(time.Second))
		require.GreaterOrEqual(w, availability, 99.99)
	})
}
