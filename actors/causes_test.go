package actors

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/testkit"
)

func TestARefusedLoginIsExplainedUntilTheSessionRecovers(t *testing.T) {
	for name, cause := range map[string]string{
		"smpp": "bad_login_or_limit", "cmpp3": "limit_or_other", "sgip": "too_many_connections", "smgp": "too_many_connections",
	} {
		t.Run(name, func(t *testing.T) {
			tooMany := dialectNamed(t, name).Status(protocol.Login, protocol.TooManyConnections)
			run(t, setup{out: name, prepare: func(w *world, _ *Env) {
				w.carrier.OnLogin(func(testkit.Login) testkit.Response { return testkit.Response{Status: tooMany} })
			}}, func(w *world) {
				w.awaitState(firstSession, "backoff")
				require.Equal(w, cause, w.node(firstSession).LastCause)
				require.Contains(w, w.node(firstSession).LastError, "too many connections")

				w.carrier.OnLogin(nil)
				w.awaitState(firstSession, "bound")
				session := w.node(firstSession)
				require.Empty(w, session.LastError+session.LastCause)
				require.Equal(w, cause, session.History[0].Cause)
			})
		})
	}
}

func TestASecondStartOfATraceKeepsItsLines(t *testing.T) {
	run(t, setup{}, func(w *world) {
		require.Zero(w, w.TraceUntil("mobile", "main"))
		require.NoError(w, w.Trace("mobile", "main", time.Second))
		w.submit(w.tenant(), "hello")
		testkit.Advance(time.Second)
		require.Zero(w, w.TraceUntil("mobile", "main"))

		require.NoError(w, w.Trace("mobile", "main", time.Minute))
		require.Equal(w, time.Now().Add(time.Minute), w.TraceUntil("mobile", "main"))
		lines, err := w.TraceLines("mobile", "main", 0)
		require.NoError(w, err)
		require.NotEmpty(w, lines)
	})
}

func TestAnAccountsErrorEndsWhenItsBreakerCloses(t *testing.T) {
	run(t, setup{}, func(w *world) {
		const wrongPassword = 0x0E
		w.refuseFirst(1, testkit.Outcome{Status: wrongPassword})
		tenant := w.tenant()
		w.submit(tenant, "hello")
		require.Equal(w, "breaker_open", w.node("mobile/main").LastCause)
		for range 40 {
			w.submit(tenant, "hello")
			testkit.Advance(time.Second)
		}
		require.Empty(w, w.node("mobile/main").LastError)
	})
}
