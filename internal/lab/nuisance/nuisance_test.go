package nuisance

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/tests/harness/nodetest"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/rig"
	"github.com/shortwire-sms/shortwire/protocol/smpp"
	"github.com/shortwire-sms/shortwire/testkit"
)

const shopKey = "the-key-of-the-tenant-shop"

// startGateway has the tenant shop and those of some clients.
func startGateway(t *testing.T, network *testkit.Network, clients ...Client) (Target, *testkit.Carrier) {
	carrier := testkit.NewCarrier(t, testkit.CarrierConfig{Dialect: smpp.Dialect, Network: network})
	target := Target{Network: network, API: rig.Parse(t, "{}").API.Listen, SMPP: "127.0.0.1:2775"}
	nodetest.Start(t, network, fmt.Sprintf(`
listeners: [{name: in, protocol: smpp, listen: %q}]
channels: [{name: out, protocol: smpp, address: %q, accounts: [{name: main, login: up}]}]
tenants:
  - {name: shop, api_key: %s, sender: "10690001"}
%s`, target.SMPP, carrier.Address(), shopKey, Tenants(clients, "127.0.0.1:1")))
	carrier.ExpectConnections(t, 1)
	return target, carrier
}

// A client whose requests were merely malformed would press on nothing.
func TestEachClientGetsAsFarAsWhatItPressesOn(t *testing.T) {
	unlike := map[string]string{
		"idle-connections": Held, "unfinished-bodies": Held, "keyless-bodies": Held, "deaf-binds": Held,
		"large-variables": "403 template_not_approved", "refused-batches": "429 rate_exceeded",
	}
	for _, c := range Clients() {
		t.Run(c.Name, func(t *testing.T) {
			nodetest.Bubble(t, func(t *testing.T, network *testkit.Network) {
				target, _ := startGateway(t, network, c)
				const length = 500 * time.Millisecond
				began := time.Now()
				tally, err := c.Run(t.Context(), target, Effort{Length: length, Scale: 0.0002, Items: 10})
				require.NoError(t, err)
				assert.Equal(t, length, time.Since(began))
				want, ok := unlike[c.Name]
				if !ok {
					want = Accepted
				}
				count, _ := tally.Answers.Count(want)
				assert.Positive(t, count, "%s", &tally.Answers)
				_, refused := tally.Codes.Count(Accepted)
				assert.Zero(t, refused, "%s", &tally.Codes)
			})
		})
	}
}

func TestCodesLeaveOnTimeWhileNoneIsAnswered(t *testing.T) {
	nodetest.Bubble(t, func(t *testing.T, network *testkit.Network) {
		target, carrier := startGateway(t, network)
		network.Stall(target.API)
		time.AfterFunc(2*time.Second, func() { network.Heal(target.API) })
		ctx, cancel := context.WithTimeout(t.Context(), 995*time.Millisecond)
		defer cancel()
		var answers Answers
		CodeSender{Target: target, Tenant: "shop", Key: shopKey, PerSecond: 20}.Send(ctx, &answers)
		assert.Equal(t, "20 × accepted", answers.String())
		for _, part := range carrier.ExpectSubmits(t, 20) {
			tenant, due, isCode := ReadCode(part.Segment.Body)
			require.True(t, isCode)
			assert.Equal(t, "shop", tenant)
			assert.Greater(t, part.Time.Sub(due), time.Second, "the stall counts")
		}
	})
}

func TestAClientIsAimedOnlyAtLoopback(t *testing.T) {
	target := Target{Network: testkit.NewNetwork(), API: "192.0.2.1:8080", SMPP: "127.0.0.1:2775"}
	_, err := Clients()[0].Run(t.Context(), target, Effort{Length: time.Second, Scale: 1})
	require.ErrorContains(t, err, "not a port on loopback")
}
