package config

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model"
)

func TestWithShared(t *testing.T) {
	local, err := Parse([]byte(`
node: {name: a}
api: {listen: 127.0.0.1:8081}
admin: {token: a-token-of-this-node}
numbers: {default_country: CN}
tenants: [{name: own, api_key: a-key-of-this-file-only}]
`), "")
	require.NoError(t, err)

	merged, err := WithShared(local, []byte(`
node: {name: "${NOT_SET_ANYWHERE}"}
log: {level: debug}
listeners: [{name: in, protocol: smpp, listen: 127.0.0.1:8080}]
tenants: [{name: shared, login: "900001", password: secret12}]
`))
	require.NoError(t, err)
	require.NoError(t, local.CheckLiveChange(merged))
	require.Equal(t, local.Admin, merged.Admin)
	require.Equal(t, "info", merged.Log.Level)
	require.NotNil(t, merged.Tenant("shared"))
	require.Nil(t, merged.Tenant("own"))
	require.Empty(t, merged.Numbers.DefaultCountry, "a section that the shared text lacks has its defaults")

	_, err = WithShared(local, []byte("api: {}\nlisteners: [{name: in, protocol: smpp, listen: 127.0.0.1:8081}]"))
	var faults model.Faults
	require.ErrorAs(t, err, &faults, "the port is the node's own API")
	require.Equal(t, 2, faults[0].Line)
}
