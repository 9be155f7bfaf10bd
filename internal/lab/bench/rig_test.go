package bench

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/config"
)

func TestRigsWriteValidConfigurations(t *testing.T) {
	for _, name := range []string{"smpp", "cmpp2", "cmpp3", "sgip", "smgp"} {
		r := &rig{Name: nodeName, dir: t.TempDir(), setup: setup{in: name, out: name, Connections: binds, Window: window, AccountKeys: "rate: 1000", TenantKeys: webhookKeys("127.0.0.1:9000")}}
		require.NoError(t, r.startCarrier())
		r.Carrier.Close()
		require.NoError(t, r.configure())
		loaded, err := config.Load(filepath.Join(r.dir, configFile))
		require.NoError(t, err, name)
		require.EqualValues(t, 1000, loaded.Channels[0].Accounts[0].Rate)
	}
}
