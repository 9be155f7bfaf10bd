package clustertest

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/lab/localcluster"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/testkit"
)

func TestStoreCopy(t *testing.T) {
	t.Parallel()
	postgres, carrier := testenv.Postgres(t), newCarrier(t)
	n := newNode(t, localcluster.Site{Binary: testenv.Binary(t), Dir: t.TempDir()}, "a")
	yaml := shopYAML + oneChannelYAML(carrier, password)
	copyStore := func(url string) error {
		n.Postgres = url
		require.NoError(t, n.Configure(yaml))
		_, err := n.Run(t.Context(), "store", "copy")
		return err
	}
	require.ErrorContains(t, copyStore(postgres.URL()), "there is no store in")
	require.ErrorContains(t, copyStore(""), "store.postgres is not set")

	n.start(t)
	phones := numbers("86138", 3)
	delivered := n.send(t, phones[0])[0]
	n.awaitStatus(t, delivered, "delivered")
	carrier.OnSubmit(func(testkit.Part) testkit.Outcome { return testkit.Outcome{NoReceipt: true} })
	pending := n.send(t, phones[1])[0]
	n.awaitStatus(t, pending, "sent")
	carrier.OnSubmit(nil)
	carrier.Down()
	eventually(t, "the links to drop", func() bool { return n.bound(t) == 0 })
	queued := n.send(t, phones[2])[0]

	require.Error(t, copyStore(postgres.URL()), "the node still runs")
	n.drain(t)
	require.NoError(t, copyStore(postgres.URL()))
	require.ErrorContains(t, copyStore(postgres.URL()), "has been copied")
	require.NoError(t, carrier.Up())
	require.NoError(t, carrier.SendReceipt(arrivals(t, carrier, phones[1:2])[0], testkit.Receipt{}))
	n.start(t)

	fresh := n.send(t, numbers("86138", 1)...)[0]
	for i, id := range []protocol.ID{delivered, pending, queued} {
		n.awaitStatus(t, id, "delivered")
		assert.Contains(t, n.get(t, shopKey, "/v1/messages?phone="+phones[i]).body, id.String())
		assert.NotEqual(t, processCode(id), processCode(fresh), "ids of one second could clash")
	}
	n.awaitStatus(t, fresh, "delivered")
	assert.Len(t, carrier.Submits(), 4)
	eventually(t, "usage to count all four", func() bool { return strings.Contains(n.get(t, shopKey, "/v1/usage").body, `"delivered":4`) })
}

func processCode(id protocol.ID) protocol.ID { return id >> 20 % protocol.Codes }
