package clustertest

import (
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/lab/child"
	"github.com/shortwire-sms/shortwire/internal/lab/localcluster"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
	"github.com/shortwire-sms/shortwire/testkit"
)

func TestACopyThatWasKilledIsRefusedAndCanBeRepeated(t *testing.T) {
	t.Parallel()
	const queued = 3000
	postgres, carrier := testenv.Postgres(t), newCarrier(t)
	carrier.Down()
	n := newNode(t, localcluster.Site{Binary: testenv.Binary(t), Dir: t.TempDir()}, "a")
	useStore := func(url string) {
		n.Postgres = url
		require.NoError(t, n.Configure(shopYAML+oneChannelYAML(carrier, password)))
	}
	refusesToStart := func(cause string) {
		require.NoError(t, n.Start())
		eventually(t, "the node to end or to be ready", func() bool {
			_, ended := n.ExitCode()
			return ended || n.Ready()
		})
		require.False(t, n.Ready(), "the node has started")
		assert.ErrorContains(t, n.Wait(t.Context()), cause)
	}
	useStore("")
	n.start(t)
	for range queued / 500 {
		n.send(t, numbers("86138", 500)...)
	}
	n.drain(t)

	useStore(postgres.URL())
	refusesToStart("would be left behind")

	killCopyPartWay(t, n, postgres.URL(), useStore)
	useStore(postgres.URL())
	refusesToStart("store copy")

	// The folder is still the one that counts, and may go on.
	useStore("")
	n.start(t)
	n.send(t, numbers("86138", 1)...)
	n.drain(t)

	useStore(postgres.URL())
	_, err := n.Run(t.Context(), "store", "copy")
	require.NoError(t, err)
	useStore("")
	refusesToStart("copied to PostgreSQL")
	useStore(testenv.Database(t, postgres))
	_, err = n.Run(t.Context(), "store", "copy")
	require.ErrorContains(t, err, "copied to PostgreSQL")

	useStore(postgres.URL())
	require.NoError(t, carrier.Up())
	n.start(t)
	eventually(t, "every message to be delivered", func() bool { return strings.Contains(n.get(t, shopKey, "/v1/usage").body, `"delivered":3001`) })
	assert.Contains(t, n.get(t, shopKey, "/v1/usage").body, `"accepted":3001`)
	assert.Len(t, carrier.Submits(), queued+1)
}

// killCopyPartWay slows the copy's link, and kills it once the database has grown by a batch.
func killCopyPartWay(t *testing.T, n *node, url string, useStore func(url string)) {
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	server := conn.PgConn().Conn().RemoteAddr().String()
	link, err := testkit.StartProxy(server)
	require.NoError(t, err)
	defer link.Close()
	link.Delay(poll)
	useStore(strings.Replace(url, server, link.Address(), 1))

	copying, err := child.StartWith(n.Environment(), n.Dir, n.Binary, "store", "copy")
	require.NoError(t, err)
	defer copying.Kill()
	require.NoError(t, copying.Await(t.Context(), "the first rows", func() (grown bool) {
		return conn.QueryRow(t.Context(), "SELECT true FROM pg_class WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace AND pg_relation_size(oid) > 100000").Scan(&grown) == nil
	}))
}

func TestACopyLeavesADatabaseInUseAlone(t *testing.T) {
	t.Parallel()
	common := localcluster.Site{Binary: testenv.Binary(t), Dir: t.TempDir()}
	single, running := newNode(t, common, "single"), newNode(t, common, "running")
	running.Postgres = testenv.Postgres(t).URL()
	(&site{nodes: []*node{single, running}}).start(t, shopYAML)
	single.drain(t)
	single.Postgres = running.Postgres
	require.NoError(t, single.Configure(shopYAML))
	_, err := single.Run(t.Context(), "store", "copy")
	require.ErrorContains(t, err, "before any node or push has used it")
	running.drain(t)
	running.start(t)
}
