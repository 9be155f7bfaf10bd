package clustertest

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/shortwire-sms/shortwire/internal/lab/bench"
	"github.com/shortwire-sms/shortwire/protocol/smpp"
	"github.com/shortwire-sms/shortwire/testkit"
)

const floodYAML = shopYAML + `
channels:
  - {name: left, protocol: smpp, address: &out %q, accounts: [{name: m, login: left, password: secret, nodes: [a]}]}
  - {name: right, protocol: smpp, address: *out, accounts: [{name: m, login: right, password: secret, connections: 2, nodes: [b, c]}]}
routes: [{channels: [{name: left, weight: 70}, {name: right, weight: 30}]}]
`

// All nodes take from the same queues at once, and hand work to each other.
func TestFlood(t *testing.T) {
	t.Parallel()
	const each = 5000
	s := newSite(t)
	carrier := testkit.NewCarrier(t, testkit.CarrierConfig{Dialect: smpp.Dialect, CountOnly: true, Patience: patience})
	s.start(t, fmt.Sprintf(floodYAML, carrier.Address()))
	carrier.ExpectConnections(t, 3)

	var senders errgroup.Group
	for i, class := range []string{"otp", "transactional", "marketing"} {
		senders.Go(func() error {
			result, err := bench.Load(t.Context(), bench.LoadOptions{
				Protocol: bench.HTTP, Address: s.nodes[i].Env["API"], APIKey: shopKey, Class: class,
				Count: each, Batch: 50, Connections: 4, Patience: patience,
			})
			assert.Zero(t, result.Refused, result.FirstRefusal)
			return err
		})
	}
	require.NoError(t, senders.Wait())
	eventually(t, "every receipt", func() bool { return carrier.Counts().Receipts >= 3*each })
	eventually(t, "every message to be counted as delivered", func() bool {
		delivered := 0
		for _, row := range decode[struct{ Items []struct{ Delivered int } }](t, s.a.get(t, shopKey, "/v1/usage")).Items {
			delivered += row.Delivered
		}
		return delivered == 3*each
	})
	assert.EqualValues(t, 3*each, carrier.Counts().Submits)
}
