package actors

import (
	"cmp"
	"net"
	"net/netip"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/edge"
	"github.com/shortwire-sms/shortwire/internal/telemetry"
	"github.com/shortwire-sms/shortwire/testkit"
)

func password(p string) func(*testkit.TenantConfig) {
	return func(c *testkit.TenantConfig) { c.Password = p }
}

func TestBadLoginsAreSlowedAndGoodOnesAreNot(t *testing.T) {
	run(t, setup{tenant: "previous_password: older"}, func(w *world) {
		timed := func(p string) (time.Duration, error) {
			start := time.Now()
			_, err := w.connect(password(p))
			return time.Since(start), err
		}
		for _, want := range []time.Duration{firstPenalty, 2 * firstPenalty, 4 * firstPenalty} {
			took, err := timed("wrong")
			require.ErrorAs(w, err, new(*testkit.LoginError))
			require.Equal(w, want, took)
		}
		for _, good := range []string{"secret12", "older"} {
			took, err := timed(good)
			require.NoError(w, err)
			require.Zero(w, took)
		}
		require.Contains(w, w.metrics(), `shortwire_tenant_login_failures_total{listener="in",reason="credentials_refused"} 3`)
	})
}

func TestAConnectionThatNeverLogsInIsClosedOnTheDeadline(t *testing.T) {
	run(t, setup{}, func(w *world) {
		start := time.Now()
		silent, err := w.connect(func(c *testkit.TenantConfig) { c.NoLogin = true })
		require.NoError(w, err)
		testkit.Advance(9 * time.Second)
		answer, err := silent.Submit(w.compose(silent, "too early"))
		require.NoError(w, err)
		require.EqualValues(w, 0x04, answer.Status)
		silent.ExpectClosed(w.T)
		require.Equal(w, 10*time.Second, time.Since(start))
	})
}

func TestSilentConnectionsCannotKeepATenantOut(t *testing.T) {
	cramped := func(_ *world, env *Env) {
		env.Bounds = edge.New(telemetry.Limits{Memory: 1 << 30, Descriptors: 172, Cores: 1}, env.Metrics, env.Log)
	}
	run(t, setup{prepare: cramped}, func(w *world) {
		var first net.Conn
		for range 200 {
			conn, err := w.network.DialContext(w.Context(), "tcp", listenerAddress)
			require.NoError(w, err)
			first = cmp.Or(first, conn)
		}
		start := time.Now()
		w.tenant()
		_, err := first.Read(make([]byte, 1))
		require.Error(w, err)
		require.Less(w, time.Since(start), time.Second)
	})
}

func TestTheAllowListAndTheConnectionLimitHold(t *testing.T) {
	run(t, setup{tenant: "allow: [127.0.0.0/8], max_connections: 1"}, func(w *world) {
		_, err := w.connect(func(c *testkit.TenantConfig) { c.Network = w.network.From(netip.MustParseAddr("192.0.2.1")) })
		require.ErrorAs(w, err, new(*testkit.LoginError))
		first := w.tenant()
		_, err = w.connect(password("secret12"))
		require.ErrorAs(w, err, new(*testkit.LoginError))
		require.NoError(w, first.Logout())
		w.tenant()
	})
}

func TestASharedConnectionCountIsReservedAndReleased(t *testing.T) {
	var open atomic.Int32
	run(t, setup{prepare: func(_ *world, env *Env) {
		env.ReserveConnection = func(string, int) (func(), bool) { return func() { open.Add(-1) }, open.Add(1) == 1 }
	}}, func(w *world) {
		tenant := w.tenant()
		require.EqualValues(w, 1, open.Load())
		tenant.Cut()
		synctest.Wait()
		require.Zero(w, open.Load())
	})
}

func TestACarriersDialBackIsAuthenticatedAndJoinsItsAccount(t *testing.T) {
	run(t, setup{out: "sgip"}, func(w *world) {
		_, err := w.connect(func(c *testkit.TenantConfig) {
			c.Dialect, c.Address, c.Login = dialectNamed(w, "sgip"), carrierBack, "800001"
		})
		require.ErrorAs(w, err, new(*testkit.LoginError))
		tenant := w.tenant()
		w.submit(tenant, "hello")
		w.expectDelivered(tenant, 1)
		require.Equal(w, "bound", w.node("mobile/main/in-1").State)
	})
}
