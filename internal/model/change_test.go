package model

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCheckLiveChange(t *testing.T) {
	running := mustComplete(t, nil, func(*Config) {})
	assert.NoError(t, running.CheckLiveChange(mustComplete(t, twoAccounts, func(c *Config) {
		addChannel(c)
		c.Store.Retention = 24 * time.Hour
	})))
	assert.ErrorContains(t, running.CheckLiveChange(mustComplete(t, nil, func(c *Config) {
		c.Node.DataDir, c.Admin.Listen = "x", "1"
	})), "node, admin.listen cannot")
	assert.ErrorContains(t, running.CheckLiveChange(mustComplete(t, nil, func(c *Config) {
		c.Store.Postgres, c.Cluster.Consul = "host=h", "h:1"
	})), "store.postgres, cluster cannot")
}

func TestWhatIsReadOnlyAtTheStartCannotChangeLive(t *testing.T) {
	secured := func(clientCA string, set func(*Config)) *Config {
		c := mustComplete(t, nil, set)
		c.API.TLS, c.Admin.TLS = &ServerTLS{ClientCA: clientCA}, &ServerTLS{ClientCA: clientCA}
		return c
	}
	var proxies Network
	require.NoError(t, proxies.UnmarshalText([]byte("10.0.0.0/8")))
	running := secured("", func(*Config) {})
	assert.NoError(t, running.CheckLiveChange(secured("", func(c *Config) { c.Log.Level = "debug" })))
	assert.ErrorContains(t, running.CheckLiveChange(secured("ca.pem", func(c *Config) {
		c.Log.Format, c.API.TrustedProxies = "text", []Network{proxies}
	})), "log.format, api.tls, api.trusted_proxies, admin.tls cannot")
}
