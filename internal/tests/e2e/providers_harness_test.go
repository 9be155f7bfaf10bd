package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/shortwire-sms/shortwire/internal/lab/providers"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/nodetest"
	"github.com/shortwire-sms/shortwire/testkit"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// supplied is a channel whose provider is simulated. With no protocol, channel is its whole YAML.
type supplied struct{ name, protocol, keys, options, channel string }

// provider gives its next messages the fates of its script, and delivers the rest.
type provider struct {
	*providers.Provider
	fates chan providers.Fate
}

const (
	bouncePort   = "127.0.0.1:2526"
	receiptDelay = time.Second
	// awkward has what each of URLs, forms, JSON, XML and templates gives a meaning.
	awkward = `"a"&b=c+d%20 <x>]]> \ {{.Password}} 验证码 €`
)

func callbackOf(name string) string {
	return "http://127.0.0.1:8080/callbacks/a-callback-secret-of-" + name
}

func (w *world) startProviders() {
	w.providers, w.suppliers = map[string]*provider{}, slices.Clone(w.suppliers)
	for i, s := range w.suppliers {
		if s.protocol == "" {
			continue
		}
		p := &provider{fates: make(chan providers.Fate, 100)}
		config := providers.Config{Protocol: s.protocol, Network: w.net, Address: carrierAddress(100 + i), Callback: callbackOf(s.name), ReceiptDelay: receiptDelay}
		if config.Script = p.next; s.protocol == "smtp" {
			config.Callback = s.options
			s.options = ""
		}
		var err error
		p.Provider, err = providers.Start(config)
		require.NoError(w.t, err)
		w.t.Cleanup(p.Close)
		w.providers[s.name] = p
		w.suppliers[i].channel = p.Channel(s.name, s.keys, strings.TrimSuffix("callback_secret: a-callback-secret-of-"+s.name+", "+s.options, ", "))
	}
}

// mailChannel takes reports on its mail if bounces is a port.
func mailChannel(bounces string) supplied {
	return supplied{name: "mail", protocol: "smtp", options: bounces}
}

var inboxChannel = supplied{channel: "{name: inbox, protocol: inbox, accounts: [{name: main}]}"}

func (p *provider) next(*providers.Message) providers.Fate {
	select {
	case fate := <-p.fates:
		return fate
	default:
		return providers.Delivered
	}
}

func (p *provider) will(fates ...providers.Fate) {
	for _, fate := range fates {
		p.fates <- fate
	}
}

// requests waits a moment, and returns exactly n.
func (w *world) requests(channel string, n int) []providers.Message {
	w.t.Helper()
	testkit.Advance(100 * time.Millisecond)
	all := w.providers[channel].Messages()
	require.Len(w.t, all, n, "requests at %s", channel)
	return all
}

// api calls the shop's API, and requires a status.
func (w *world) api(status int, method, path, body string) gjson.Result {
	w.t.Helper()
	return w.expect(status, w.API(shop.key, method, path, body))
}

func (w *world) expect(status int, answer nodetest.Answer) gjson.Result {
	w.t.Helper()
	require.Equal(w.t, status, answer.Status, "%s", answer.Body)
	return gjson.ParseBytes(answer.Body)
}

func (w *world) sendJSON(body string) (id string) {
	w.t.Helper()
	return w.api(http.StatusAccepted, http.MethodPost, "/v1/messages", body).Get("messages.0.id").Str
}

func (w *world) refusedJSON(status int, code, body string) {
	w.t.Helper()
	require.Equal(w.t, code, w.api(status, http.MethodPost, "/v1/messages", body).Get("code").Str)
}

// shows requires what a path finds in a message, as JSON.
func (w *world) shows(id, path, want string) {
	w.t.Helper()
	m := w.api(http.StatusOK, http.MethodGet, "/v1/messages/"+id, "")
	require.Equal(w.t, want, m.Get(path).Raw, "%s of %s", path, m.Raw)
}

// register has the shop's template approved, with its ids at suppliers.
func (w *world) register(template, suppliers string) {
	w.t.Helper()
	named := fmt.Sprintf(`{"tenant": "shop", "name": %s, `, w.api(http.StatusOK, http.MethodPost, "/v1/templates", template).Get("name").Raw)
	w.expect(http.StatusOK, w.Admin(http.MethodPost, "/admin/templates/review", named+`"approve": true}`))
	w.expect(http.StatusOK, w.Admin(http.MethodPut, "/admin/templates/suppliers", named+`"suppliers": [`+suppliers+`]}`))
}

// heard lists the type and medium of each of the shop's events.
func (w *world) heard() (all []string) {
	testkit.Advance(2 * time.Second)
	for _, call := range w.hook.Calls() {
		body := gjson.ParseBytes(call.Body)
		all = append(all, body.Get("type").Str+" "+body.Get("data.status").Str+" "+body.Get("data.medium").Str)
	}
	return all
}

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}
