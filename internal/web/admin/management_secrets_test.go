package admin_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/policy/settings"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/nodetest"
	"github.com/shortwire-sms/shortwire/testkit"
)

// Every secret of these has "hush" in it.
var secretItems = map[string]string{
	"tenants/shop": `{"api_key": "hush-key-0123456789", "login": "shop", "password": "hush${A}", "signature": "${HOME}", "rate": 0.5, "quiet_hours": false,
		"webhook": {"url": "https://ann:hush@example.com/in/7hush4Xq9?token=hush&x=1", "secret": "hush-hook"}, "dlr_url": "https://example.com/?type=%d&password=%68ush-hush"}`,
	"channels/a": `{"protocol": "smpp", "address": "127.0.0.1:12000", "proxy": "socks5://u:hush@127.0.0.1:1080", "results": {"0x58": "permanent"},
		"accounts": [{"name": "one", "login": "up", "password": "hush-1"}, {"name": "two", "login": "up2", "password": "hush-2"}]}`,
	"channels/web": `{"protocol": "http", "address": "http://127.0.0.1:9000/0hush1Ab2", "accounts": [{"name": "m", "password": "hush-3"}], "options": {
		"callback_secret": "hush-0123456789abcdef", "secrets": {"signing": "hush-4"}, "answer": {"code": "json:code", "success": ["0"]},
		"request": {"path": "/k3hush9Zr/send", "query": {"apikey": "hush"}, "headers": {"Authorization": "Bearer hush", "X-Signature": "{{.Secrets.signing}}"},
			"json": "{\"to\": {{.To}}, \"text\": {{.Text}}, \"api_secret\": \"hush\"}"}}}`,
}

func (w *world) putSecretItems() {
	for _, path := range []string{"tenants/shop", "channels/a", "channels/web"} {
		assert.NotContains(w.t, string(w.do("POST /admin/"+path+"/preview", secretItems[path]).Body), "hush")
		assert.NotContains(w.t, string(w.do("PUT /admin/"+path, secretItems[path]).Body), "hush")
	}
}

func TestSecretsAreNeverShownOrStoredPlainAndAreKept(t *testing.T) {
	storyWith(t, blank, func(t *testing.T, w *world) {
		w.putSecretItems()
		shop := w.Config().TenantNamed("shop")
		assert.Equal(t, "hush${A} ${HOME}", string(shop.Password)+" "+shop.Signature)
		for path := range secretItems {
			read := w.do("GET /admin/"+path, "")
			assert.Equal(t, string(read.Body), string(w.do("PUT /admin/"+path, string(read.Body)).Body), "what was read changes nothing")
		}

		w.do("PUT /admin/channels/a", `{"protocol": "smpp", "address": "127.0.0.1:12000", "proxy": null,
			"accounts": [{"name": "two", "login": "up2"}, {"name": "new", "login": "up3"}, {"name": "renamed", "login": "up"}]}`)
		a := w.Config().ChannelNamed("a")
		assert.Equal(t, []model.Secret{"hush-2", "", "hush-1", ""}, []model.Secret{a.Accounts[0].Password, a.Accounts[1].Password, a.Accounts[2].Password, a.Proxy})
		w.do("POST /admin/channels/a/undo", "")
		assert.EqualValues(t, "socks5://u:hush@127.0.0.1:1080", w.Config().ChannelNamed("a").Proxy)
		moved := strings.Replace(string(w.do("GET /admin/tenants/shop", "").Body), "example.com/in", "example.org/in", 1)
		assert.Equal(t, "webhook.url", w.faults("PUT /admin/tenants/shop", moved, 400, "invalid_settings")[0].Field)
		w.do("PUT /admin/tenants/shop", `{}`)
		assert.EqualValues(t, "hush-key-0123456789", w.Config().TenantNamed("shop").APIKey)

		w.do("POST /admin/channels/web/try-login", "")
		seen := w.Log() + string(w.as("operator", "PUT /admin/tenants/x", `{"password": hush}`).Body)
		for _, path := range []string{"audit", "config", "settings/channels", "channels", "overview", "channels/a/versions", "channels/web/versions", "tenants/shop/versions"} {
			seen += string(w.do("GET /admin/"+path, "").Body)
		}
		for _, space := range []store.Space{store.Settings, store.Audit, store.Cluster} {
			for entry, err := range store.Entries(t.Context(), w.Store, store.EntryRange{Space: space, Limit: 100}) {
				require.NoError(t, err)
				seen += string(entry.Value)
			}
		}
		assert.NotContains(t, seen, "hush")
	})
}

func TestAnExportMeansWhatIsRunning(t *testing.T) {
	t.Setenv("STORE_SECRET_KEY", "0123456789abcdef-0123456789abcdef")
	t.Setenv("BANK_SENDER", "10690002")
	file := blank + `tenants: {name: bank, sender: "${BANK_SENDER}", api_key: "hush-$${-${BANK_SENDER}"}`
	nodetest.Bubble(t, func(t *testing.T, network *testkit.Network) {
		w := &world{t: t, Node: nodetest.Start(t, network, file)}
		w.putSecretItems()
		w.do("PUT /admin/routes/uk", `{"match": {"prefix": ["+44"]}, "channels": ["web"]}`)
		w.do("PUT /admin/plans/p", `{"steps": [{"medium": "sms"}]}`)
		exported := get[settings.Exported](w, "/admin/config")
		assert.Equal(t, []string{"STORE_SECRET_KEY"}, exported.Variables)
		assert.Contains(t, exported.YAML, "${BANK_SENDER}")
		assert.NotContains(t, exported.YAML, "0123456789abcdef")

		again, err := config.Parse([]byte(exported.YAML), "")
		require.NoError(t, err, exported.YAML)
		running := w.Config()
		assert.Equal(t, running.Admin, again.Admin)
		assert.Equal(t, running.Tenants, again.Tenants)
		assert.Equal(t, running.Plans, again.Plans)
		assert.Equal(t, running.Channels[0], again.Channels[0])
		assert.Equal(t, running.Channels[1].Accounts[0].Options.(supplier.Options).Shared(), again.Channels[1].Accounts[0].Options.(supplier.Options).Shared())
		assert.Equal(t, "uk web default a", fmt.Sprint(again.Routes[0].Name, " ", again.Routes[0].Channels[0].Name, " ", again.Routes[1].Name, " ", again.Routes[1].Channels[0].Name))
	})
}
