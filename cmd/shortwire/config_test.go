package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/protocol/smpp"
	"github.com/shortwire-sms/shortwire/testkit"
)

func (g gateway) put(path, body string) {
	g.t.Helper()
	request, err := http.NewRequest(http.MethodPut, "http://"+g.node.Env["ADMIN"]+"/admin/"+path, strings.NewReader(body))
	require.NoError(g.t, err)
	request.Close = true
	request.Header.Set("Authorization", "Bearer "+adminToken)
	response, err := http.DefaultClient.Do(request)
	require.NoError(g.t, err)
	defer response.Body.Close()
	answer, _ := io.ReadAll(response.Body)
	require.Equal(g.t, http.StatusOK, response.StatusCode, "%s", answer)
}

// managed starts a gateway whose tenant and channel are stored, and returns a message that it has delivered.
func managed(t *testing.T) (gateway, view.Accepted) {
	t.Parallel()
	carrier := testkit.NewCarrier(t, testkit.CarrierConfig{Dialect: smpp.Dialect, Accounts: []testkit.Account{{Login: "up", Password: password}}})
	g := newGateway(t)
	g.configure("")
	g.start()
	g.put("tenants/shop", `{"api_key": "`+apiKey+`", "sender": "10690001"}`)
	g.put("channels/mobile", fmt.Sprintf(`{"protocol": "smpp", "address": %q, "accounts": [{"name": "main", "login": "up", "password": %q}]}`, carrier.Address(), password))
	return g, g.delivers()
}

func (g gateway) delivers() view.Accepted {
	g.t.Helper()
	sent := parse[view.Accepted](g.t, g.succeeds("send", "--json", "--to", phone, "--text", "2"))
	g.remembers(sent)
	return sent
}

func (g gateway) remembers(sent view.Accepted) {
	g.t.Helper()
	m, err := g.api().Await(g.t.Context(), sent.ID)
	require.NoError(g.t, err)
	require.Equal(g.t, "delivered", m.Status.String())
}

func TestARestoredStoreNeedsItsKey(t *testing.T) {
	g, _ := managed(t)
	in := func(path string) string { return filepath.Join(g.dir, path) }
	assert.Contains(t, g.succeeds("store", "backup", "copy"), "secrets.key")
	g.node.Kill()
	key, err := os.Stat(in("data/secrets.key"))
	require.NoError(t, err)
	assert.EqualValues(t, 0o600, key.Mode())
	require.NoError(t, os.Rename(in("data"), in("old")))
	require.NoError(t, os.Rename(in("copy"), in("data")))
	g.fails("data/secrets.key has none", "serve")
	g.write("data/secrets.key", "another")
	g.fails("data/secrets.key has another", "serve")
	require.NoError(t, os.Rename(in("old/secrets.key"), in("data/secrets.key")))

	file, err := os.ReadFile(in(defaultConfig))
	require.NoError(t, err)
	withKeys := func(keys string) {
		g.write(defaultConfig, strings.Replace(string(file), "store: {", "store: {"+keys+", ", 1))
	}
	const first, second = "the-first-key-of-the-operator-0123456789", "the-second-key-of-the-operator-0123456789"
	withKeys("secret_key: " + first)
	g.start()
	g.node.Kill()
	withKeys("secret_key: " + second)
	g.fails("store.secret_key has another", "serve")
	withKeys("secret_key: " + second + ", previous_secret_key: " + first)
	g.start()
	g.node.Kill()
	withKeys("secret_key: " + second)
	g.start()
	g.delivers()
}

func TestAnExportPassesCheckAndTakesOver(t *testing.T) {
	g, sent := managed(t)
	whole := g.succeeds("config", "export")
	require.Contains(t, whole, "\nadmin:", "keys have no quotes")
	for _, secret := range []string{password, apiKey, adminToken} {
		assert.NotContains(t, whole, secret)
	}
	g.node.Kill()
	g.write(defaultConfig, whole)
	g.succeeds("check")
	g.fails("shortwire config adopt", "serve")
	assert.Contains(t, g.succeeds("config", "adopt"), "tenants/shop")
	g.start()
	g.remembers(sent)
	g.delivers()
}

func TestALostKeyCostsOnlyTheSecrets(t *testing.T) {
	g, sent := managed(t)
	g.node.Kill()
	require.NoError(t, os.Remove(filepath.Join(g.dir, "data", "secrets.key")))
	g.write(defaultConfig, g.succeeds("config", "export"))
	for name, value := range map[string]string{"ADMIN_TOKEN": adminToken, "TENANTS_0_API_KEY": apiKey, "CHANNELS_0_ACCOUNTS_0_PASSWORD": password} {
		g.node.Env[name], g.env = value, append(g.env, name+"="+value)
	}
	g.succeeds("config", "adopt")
	g.start()
	g.remembers(sent)
	g.delivers()
	g.put("tenants/bank", `{"api_key": "a-secret-under-a-new-key"}`)
}

func TestTheSchemaIsPrinted(t *testing.T) {
	assert.Contains(t, parse[map[string]any](t, newUser(t).succeeds("config", "schema"))["$defs"], "Tenant")
}
