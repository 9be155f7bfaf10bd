package main

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/lab/providers"
)

func TestInitWritesAPrivateFileThatPassesCheck(t *testing.T) {
	u := newUser(t)
	u.succeeds("init")
	require.Equal(t, "shortwire.yaml is valid\n", u.succeeds("check"))
	info, err := os.Stat(filepath.Join(u.dir, "shortwire.yaml"))
	require.NoError(t, err)
	require.EqualValues(t, 0o600, info.Mode().Perm())
	u.fails("exists already", "init")
	require.Equal(t, config.Starter, u.succeeds("init", "--config", "-"))
	require.Contains(t, u.succeeds("route", "--config", "shortwire.yaml", "--to", phone), "carrier  active")
	u.fails("names no cluster", "config", "push")
	u.fails("store.postgres is not set", "store", "copy")
}

func TestCheckGivesEveryFaultItsLineAndASuggestion(t *testing.T) {
	u := newUser(t)
	u.write("bad.yaml", `tenants: [{name: shop, sendr: "10690001"}]
`+oneCarrier("127.0.0.1:12775")+`routes:
  - channels: [{name: mobile, weight: 70}, {name: other, weight: 30}]
`)
	const undefined = `line 5: routes[0].channels[1].name: no channel named "other" is defined under channels; use one of mobile`
	text := u.fails("bad.yaml has 2 faults", "check", "--config", "bad.yaml")
	require.Regexp(t, `^line 1: tenants\[0\].sendr: .*did you mean "sender"\?\n`, text)
	require.Contains(t, text, undefined)
	report := parse[checked](t, u.fails("2 faults", "check", "--config", "bad.yaml", "--json"))
	require.False(t, report.Valid)
	require.Equal(t, text, report.Faults.Error()+"\n")
	u.fails(undefined, "serve", "--config", "bad.yaml")
}

func TestCheckPrintsEachSuppliersRequestWithoutItsSecrets(t *testing.T) {
	u := newUser(t)
	for _, name := range providers.Names() {
		p, err := providers.Start(providers.Config{Protocol: name})
		require.NoError(t, err)
		t.Cleanup(p.Close)
		const callbackSecret = "the-secret-of-the-callback"
		u.write("shortwire.yaml", "tenants: [{"+shop+"}]\nchannels: ["+p.Channel("web", "", "callback_secret: "+callbackSecret)+"]\n")
		if name == "smtp" {
			u.fails("makes no HTTP request", "check", "--request", "web")
			continue
		}
		shown := u.succeeds("check", "--request", "web")
		require.Regexp(t, "^(GET|POST) http://"+p.Address, shown, name)
		basic := base64.StdEncoding.EncodeToString([]byte(providers.Login + ":" + providers.Password))
		for _, secret := range []string{providers.Password, basic, callbackSecret, "PRIVATE KEY"} {
			require.NotContains(t, shown, secret, name)
		}
		require.Zero(t, p.Counts().Requests)
	}
	u.fails(`there is no channel "other"`, "check", "--request", "other")
}
