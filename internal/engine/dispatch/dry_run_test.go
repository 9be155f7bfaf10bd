package dispatch

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/model"
)

func TestADryRunOfAnEndlessQueueEndsThoughAChannelIsElsewhere(t *testing.T) {
	cfg, err := config.Parse([]byte(`
tenants: [{name: shop, api_key: key}]
channels:
  - {name: here, protocol: smpp, address: "127.0.0.1:1", accounts: [{name: m, login: a, password: p}]}
  - {name: there, protocol: smpp, address: "127.0.0.1:2", accounts: [{name: m, login: b, password: p}]}
routes: [{channels: [here, there]}]
`), "")
	require.NoError(t, err)
	d := New[struct{}, struct{}](cfg, func(string, string) ([][]model.Share, bool) {
		return [][]model.Share{cfg.Routes[0].Channels}, true
	})
	const credit = 8
	d.SetCredit(d.OpenCarrier("here/m", struct{}{}), credit, 0)
	d.SetElsewhere([]string{"there/m"})
	d.Activate(d.Queue(&Key{Kind: Send, Class: model.OTP, Tenant: "shop", Route: "default"}))

	taken := 0
	d.DryRun(0, func(*Queue[struct{}, struct{}]) bool { return taken < 10*maxHandedOver }, func(*Queue[struct{}, struct{}]) { taken++ })
	require.Equal(t, credit+maxHandedOver, taken)
}
