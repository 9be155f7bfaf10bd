package actors

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/tests/harness/rig"
	"github.com/shortwire-sms/shortwire/testkit"
)

func TestAReloadOfLimitsRebindsNothing(t *testing.T) {
	run(t, setup{account: "connections: 2"}, func(w *world) {
		tenant := w.tenant()
		w.reload(setup{account: "connections: 3, rate: 50, window: 4", tenant: "password: newer, previous_password: secret12"})
		require.Len(w, w.carrier.Logins(), 3)
		w.stream(tenant, 150)
		w.expectDelivered(tenant, 150)
		w.requireRate(50)

		w.reload(setup{tenant: "suspended: true"})
		require.Equal(w, 1, w.node("mobile/main").ChildTotal)
		require.Len(w, w.carrier.Logins(), 3)
		require.EqualValues(w, 2, w.carrier.Counts().Logouts)
		answer, err := tenant.Submit(w.compose(tenant, "suspended"))
		require.NoError(w, err)
		require.NotZero(w, answer.Status)
	})
}

func TestNewCredentialsRebindAtOnce(t *testing.T) {
	run(t, setup{}, func(w *world) {
		tenant := w.tenant()
		w.reload(setup{account: "password: wrong", tenant: "password: newer"})
		w.requireEnded(loginRefused)
		require.False(w, tenant.Connected())
		w.reload(setup{})
		require.Equal(w, "bound", w.node(firstSession).State)
	})
}

func TestWhatIsRemovedIsLoggedOutAndForgotten(t *testing.T) {
	run(t, setup{otherLogins: []testkit.Account{{Login: "other", Password: "secret"}}}, func(w *world) {
		tenant := w.tenant()
		w.reload(setup{account: "name: second, login: other", tenant: "name: other, login: '900002'"})
		require.False(w, tenant.Connected())
		require.Zero(w, w.node("in").ChildTotal)
		require.Equal(w, "bound", w.node("mobile/second/1").State)
		require.NotContains(w, w.metrics(), `sessions_bound{channel="mobile",account="main"}`)
		require.Empty(w, w.Open("mobile", "main"))
	})
}

func TestAPortThatCannotOpenChangesNothing(t *testing.T) {
	run(t, setup{}, func(w *world) {
		busy := rig.Parse(w, setup{listener: "listen: '" + carrierAddress + "'", account: "connections: 2"}.yaml())
		require.ErrorContains(w, w.Apply(busy), "in cannot listen on "+carrierAddress)
		require.True(w, w.Ready())
		require.Equal(w, 1, w.node("mobile/main").ChildTotal)
		tenant := w.tenant()
		_, err := Start(w.env, busy)
		require.Error(w, err)

		w.reload(setup{listener: "listen: '127.0.0.1:2776'"})
		require.Equal(w, "127.0.0.1:2776", w.Address("in"))
		require.True(w, tenant.Connected())
	})
}

func TestAChangeIsInForceWhenApplyReturns(t *testing.T) {
	run(t, setup{}, func(w *world) {
		w.tenant()
		require.NoError(w, w.Apply(w.rig.Reload(setup{account: "connections: 3, rate: 50", tenant: "suspended: true"}.yaml())))
		carrier, err := w.findAccount("mobile", "main")
		require.NoError(w, err)
		require.EqualValues(w, 3, carrier.held.Load())
		tenant, err := w.findAccount("in", "shop")
		require.NoError(w, err)
		require.True(w, tenant.settings.Load().tenant.Suspended)
	})
}

func TestAStuckAccountHoldsUpNeitherAReloadNorALogin(t *testing.T) {
	release := make(chan chan struct{}, 1)
	run(t, setup{prepare: func(_ *world, env *Env) {
		stuck := make(chan struct{})
		release <- stuck
		env.Log = env.Log.Hook(zerolog.HookFunc(func(_ *zerolog.Event, _ zerolog.Level, message string) {
			if message == "session is down" {
				<-stuck
			}
		}))
	}}, func(w *world) {
		w.carrier.Cut()
		synctest.Wait()
		start, applied := time.Now(), make(chan error)
		next := w.rig.Reload(setup{account: "connections: 2", tenant: "password: newer"}.yaml())
		go func() { applied <- w.Apply(next) }()
		synctest.Wait()
		_, err := w.connect(func(c *testkit.TenantConfig) { c.Password = "newer" })
		require.NoError(w, err)
		require.Zero(w, time.Since(start))

		require.NoError(w, <-applied)
		require.Equal(w, confirmTimeout, time.Since(start))
		require.Contains(w, w.logged.String(), `"actors":["mobile/main"]`)
		require.Equal(w, []string{"mobile/main"}, w.Stuck())
		close(<-release)
		w.carrier.ExpectConnections(w.T, 2)
		require.Empty(w, w.Stuck())
	})
}
