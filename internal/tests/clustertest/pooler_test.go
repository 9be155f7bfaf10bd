package clustertest

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/lab/localcluster"
	"github.com/shortwire-sms/shortwire/internal/lab/localservice"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
)

func behindPgBouncer(t *testing.T, postgres *localservice.Postgres, mode string) localcluster.Site {
	pooled := strings.Replace(postgres.URL(), postgres.Address(), testenv.PgBouncer(t, postgres, mode).Address(), 1)
	return localcluster.Site{Binary: testenv.Binary(t), Dir: t.TempDir(), Postgres: pooled}
}

func TestAPoolerInTransactionModeIsRefusedByName(t *testing.T) {
	t.Parallel()
	n := newNode(t, behindPgBouncer(t, testenv.Postgres(t), "transaction"), "a")
	require.NoError(t, n.Configure(shopYAML))
	require.NoError(t, n.Start())
	require.ErrorContains(t, n.Wait(t.Context()), "pool_mode = session")
}

func TestNodesRunBehindPgBouncer(t *testing.T) {
	t.Parallel()
	postgres, carrier := testenv.Postgres(t), newCarrier(t)
	common := behindPgBouncer(t, postgres, "session")
	a, b := newNode(t, common, "a"), newNode(t, common, "b")
	(&site{nodes: []*node{a, b}}).start(t, shopYAML+oneChannelYAML(carrier, password))
	for _, id := range a.send(t, numbers("86138", 20)...) {
		b.awaitStatus(t, id, "delivered")
	}

	// The next process is given the sessions that this one had prepared its statements in.
	b.drain(t)
	b.start(t)
	a.awaitStatus(t, b.send(t, numbers("86138", 1)...)[0], "delivered")

	postgres.Stop()
	b.Kill()
	require.NoError(t, b.Start())
	require.NoError(t, b.Await(t.Context(), "the node to wait", func() bool { return strings.Contains(b.Tail(), "PostgreSQL is away") }))
}
