package testkit_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/protocol/dialects"
	"github.com/shortwire-sms/shortwire/testkit"
)

func TestProxyRelaysCutsRefusesAndHeals(t *testing.T) {
	dialect := dialects.All()[0]
	carrier := testkit.NewCarrier(t, testkit.CarrierConfig{Dialect: dialect})
	proxy, err := testkit.StartProxy(carrier.Address())
	require.NoError(t, err)
	defer proxy.Close()
	p := pair{tenant: testkit.NewTenant(t, testkit.TenantConfig{Dialect: dialect, Address: proxy.Address(), Login: login, Password: password})}
	require.Equal(t, p.submit(t).ID, p.tenant.ExpectReceipts(t, 1)[0].ID)

	proxy.Refuse()
	proxy.Cut()
	p.tenant.ExpectClosed(t)
	carrier.ExpectConnections(t, 0)
	require.Error(t, p.tenant.Connect(t.Context()))

	proxy.Heal()
	require.NoError(t, p.tenant.Connect(t.Context()))
	require.Zero(t, p.submit(t).Status)
}
