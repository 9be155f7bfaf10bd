package actors

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/testkit"
)

func TestS7ThePeersLogoutIsAnsweredAndWeReconnect(t *testing.T) {
	run(t, setup{account: "rate: 100"}, func(w *world) {
		tenant := w.tenant()
		w.stream(tenant, 100)
		testkit.Advance(300 * time.Millisecond)
		w.carrier.Unbind()
		w.expectDelivered(tenant, 100)
		w.requireEnded(peerLogout)
		require.Len(w, w.carrier.Submits(), 100)
	})
}

func TestS7ADrainEmptiesTheWindowAndThenLogsOut(t *testing.T) {
	run(t, setup{}, func(w *world) {
		tenant, start := w.tenant(), time.Now()
		w.carrier.OnSubmit(func(testkit.Part) testkit.Outcome { return testkit.Outcome{Delay: 2 * time.Second} })
		w.stream(tenant, 100)
		require.True(w, w.Ready())
		require.NoError(w, w.drain(time.Minute))
		require.Equal(w, 2*time.Second, time.Since(start))
		require.False(w, w.Ready())
		require.Len(w, w.carrier.Submits(), 16)
		require.EqualValues(w, 1, w.carrier.Counts().Logouts)
		require.Contains(w, w.logged.String(), `"reason":"shutdown"`)
		require.ErrorIs(w, w.Apply(w.rig.Config), ErrDraining)
		require.Error(w, tenant.Connect(w.Context()))
	})
}

func TestS7ALogoutThatIsNeverAnsweredIsNoErrorAndNoHang(t *testing.T) {
	run(t, setup{}, func(w *world) {
		start := time.Now()
		w.network.BlackHole(carrierAddress)
		require.NoError(w, w.drain(time.Minute))
		require.Equal(w, 5*time.Second, time.Since(start))
	})
}

func TestADrainThatRunsOutOfTimeCutsWhatRemains(t *testing.T) {
	run(t, setup{}, func(w *world) {
		w.refuseFirst(1, testkit.Outcome{Silent: true})
		w.submit(w.tenant(), "unanswered")
		synctest.Wait()
		require.ErrorIs(w, w.drain(time.Second), context.DeadlineExceeded)
		synctest.Wait()
		require.Zero(w, w.carrier.Counts().Connections)
	})
}

func TestSubmitsBeforeATenantsLogoutAreAnsweredFirst(t *testing.T) {
	run(t, setup{}, func(w *world) {
		tenant := w.tenant()
		w.rig.Faults.OnCommit(func(*store.Batch) (bool, error) { time.Sleep(100 * time.Millisecond); return true, nil })
		w.stream(tenant, 50)
		require.NoError(w, tenant.Logout())
		require.EqualValues(w, 50, tenant.Counts().Accepted)
	})
}
