package clustertest

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/cmpp"
)

// pastTakeover is longer than any of the lease's times.
const pastTakeover = 9 * time.Second

func TestOutages(t *testing.T) {
	t.Parallel()
	s, carrier := newSite(t), newCarrier(t)
	standby := testenv.Standby(t, s.postgres)
	for _, n := range s.nodes {
		n.Postgres = strings.Replace(n.Postgres, s.postgres.Address(), s.postgres.Address()+","+standby.Address(), 1)
	}
	s.start(t, limitsYAML(carrier))
	awaitBalance(t, carrier, s.nodes...)

	t.Run("without Consul traffic goes on", func(t *testing.T) {
		l, logins := startLoad(t, carrier, s.nodes), carrier.Counts().Logins
		s.consul.Stop()
		for stopped := time.Now(); time.Since(stopped) < pastTakeover; {
			l.awaitProgress(t)
		}
		require.NoError(t, s.consul.Start())
		messages, _ := l.finish(t)
		assert.Zero(t, messages, "repeated messages")
		assert.Empty(t, l.refusals)
		assert.Equal(t, logins, carrier.Counts().Logins, "no connection moves")
	})

	t.Run("without PostgreSQL submits are refused, until it returns", func(t *testing.T) {
		l := startLoad(t, carrier, s.nodes)
		s.postgres.Stop()
		for _, n := range s.nodes {
			assert.Equal(t, http.StatusServiceUnavailable, n.post(t, shopKey, "otp", numbers("86138", 1)).status)
			assert.False(t, n.Ready())
		}
		s.a.Kill()
		require.NoError(t, s.a.Start())
		eventually(t, "a starting node to say why it waits", func() bool { return strings.Contains(s.a.Tail(), "PostgreSQL is away") })
		carrier.ExpectConnections(t, 0)

		require.NoError(t, s.postgres.Start())
		require.NoError(t, s.a.AwaitReady(t.Context()))
		awaitBalance(t, carrier, s.nodes...)
		l.finish(t)
		require.NotEmpty(t, l.refusals)
		for code := range l.refusals {
			assert.Contains(t, []protocol.Result{protocol.Throttle, protocol.Retry}, cmpp.Dialect3.Classify(protocol.Submit, code), "code %d", code)
		}
	})

	t.Run("promoting a synchronous standby loses nothing", func(t *testing.T) {
		l := startLoad(t, carrier, s.nodes)
		s.postgres.Stop()
		require.NoError(t, standby.Promote())
		l.finish(t)
		awaitBalance(t, carrier, s.nodes...)
	})
}
