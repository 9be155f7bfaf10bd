package admin_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/nodetest"
	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/protocol/dialects"
	"github.com/shortwire-sms/shortwire/testkit"
)

const (
	phone           = "+8613800138000"
	otherPhone      = "+8613900139000"
	carrierPassword = "up-pw-77"

	// Each token is named after its role.
	tokens = `
admin:
  hosts: [sms-admin.example.net]
  tokens:
  - {name: viewer, token: viewer-0123456789abcdef, role: viewer}
  - {name: support, token: support-0123456789abcdef, role: support}
  - {name: operator, token: operator-0123456789abcdef, role: operator}
`
	business = `
node: {name: solo}
log: {level: debug}
numbers: {default_country: CN}
webhooks: {retry_for: 1m}
listeners: [{name: smpp-in, protocol: smpp, listen: "127.0.0.1:2775"}]
tenants:
- {name: shop, api_key: shop-0123456789abcdef, login: 900001, password: shop-pw1, sender: 10690001, prices: [{price: 0.05}],
   webhook: {url: "http://127.0.0.1:9000/shop", secret: hook-secret-0123456789}}
- {name: bank, api_key: bank-0123456789abcdef, sender: 10690002}
channels:
- {name: a, protocol: smpp, address: "127.0.0.1:12000", results: {1001: permanent, 1002: reroute, 1003: account-fatal},
   prices: [{price: 0.03}], accounts: [{name: main, login: up, password: up-pw-77}]}
- {name: b, protocol: smpp, address: "127.0.0.1:12001", prices: [{price: 0.02}], accounts: [{name: main, login: up, password: up-pw-77}]}
routes:
- {name: split, match: {tenant: [bank]}, channels: [{name: a, weight: 75}, {name: b, weight: 25}]}
- {name: main, channels: [a, {name: b, tier: 2}]}
`
)

var (
	smpp, _ = dialects.ByName("smpp")

	// Refusals, as channel a reads them.
	permanent, reroute, banned = testkit.Outcome{Status: 1001}, testkit.Outcome{Status: 1002}, testkit.Outcome{Status: 1003}
)

// world is a node between two carriers and a webhook, in virtual time.
type world struct {
	*nodetest.Node
	t    *testing.T
	net  *testkit.Network
	hook *testkit.Webhook
	a, b *testkit.Carrier
}

func story(t *testing.T, test func(t *testing.T, w *world)) { storyWith(t, tokens+business, test) }

func storyWith(t *testing.T, yaml string, test func(t *testing.T, w *world)) {
	t.Parallel()
	nodetest.Bubble(t, func(t *testing.T, network *testkit.Network) {
		w := &world{t: t, net: network, hook: testkit.NewWebhook(t, network, "127.0.0.1:9000")}
		w.a = testkit.NewCarrier(t, testkit.CarrierConfig{Dialect: smpp, Network: network, Address: "127.0.0.1:12000"})
		w.b = testkit.NewCarrier(t, testkit.CarrierConfig{Dialect: smpp, Network: network, Address: "127.0.0.1:12001"})
		w.Node = nodetest.Start(t, network, yaml)
		testkit.Advance(time.Second)
		test(t, w)
	})
}

// secret is the token of a role, or the API key of a tenant.
func secret(name string) string { return name + "-0123456789abcdef" }

// as makes a request, such as "GET /admin/nodes", with a role's token.
func (w *world) as(role, request, body string, headers ...string) nodetest.Answer {
	w.t.Helper()
	method, path, _ := strings.Cut(request, " ")
	answer := w.Admin(method, path, body, append(headers, "Authorization", "Bearer "+secret(role))...)
	conform(w.t, method, path, answer)
	return answer
}

// do makes an operator's request, which must succeed.
func (w *world) do(request, body string) nodetest.Answer {
	w.t.Helper()
	return succeeded(w.t, w.as("operator", request, body))
}

// tenant makes a request of the tenants' port, which must succeed.
func (w *world) tenant(name, request, body string) nodetest.Answer {
	w.t.Helper()
	method, path, _ := strings.Cut(request, " ")
	return succeeded(w.t, w.API(secret(name), method, path, body))
}

func succeeded(t *testing.T, a nodetest.Answer) nodetest.Answer {
	t.Helper()
	require.Less(t, a.Status, http.StatusMultipleChoices, "%s", a.Body)
	return a
}

func decode[T any](t *testing.T, a nodetest.Answer) (v T) {
	t.Helper()
	require.NoError(t, json.Unmarshal(a.Body, &v), "%s", a.Body)
	return v
}

func get[T any](w *world, path string) T {
	w.t.Helper()
	return decode[T](w.t, w.do("GET "+path, ""))
}

func items[T any](w *world, path string) []T {
	w.t.Helper()
	return get[catalog.Page[T]](w, path).Items
}

// refused requires a problem document with a code, and returns its detail.
func refused(t *testing.T, a nodetest.Answer, status int, code string) string {
	t.Helper()
	require.Equal(t, status, a.Status, "%s", a.Body)
	require.Equal(t, view.ProblemType, a.Header.Get("Content-Type"))
	problem := decode[view.Problem](t, a)
	require.Equal(t, code, problem.Code)
	return problem.Detail
}

type draft struct {
	To        string `json:"to"`
	Text      string `json:"text"`
	Class     string `json:"class,omitempty"`
	Label     string `json:"label,omitempty"`
	Reference string `json:"reference,omitempty"`
	Campaign  string `json:"campaign,omitempty"`
}

func (w *world) offer(tenant string, d draft) nodetest.Answer {
	w.t.Helper()
	body, err := json.Marshal(d)
	require.NoError(w.t, err)
	return w.API(secret(tenant), http.MethodPost, "/v1/messages", string(body))
}

// send returns a message's id once it has got as far as it can.
func (w *world) send(tenant string, d draft) string {
	w.t.Helper()
	sent := decode[struct{ Messages []struct{ ID string } }](w.t, succeeded(w.t, w.offer(tenant, d)))
	testkit.Advance(2 * time.Second)
	return sent.Messages[0].ID
}

func (w *world) sendMany(tenant string, n int) {
	w.t.Helper()
	to := make([]string, n)
	for i := range to {
		to[i] = fmt.Sprintf(`"+86138001%05d"`, i)
	}
	w.tenant(tenant, "POST /v1/messages", `{"text": "hello", "to": [`+strings.Join(to, ",")+`]}`)
	testkit.Advance(2 * time.Second)
}

type shown struct {
	ID, Status, From, To, Reference string
	Text                            *string
	Timeline                        []struct{ What, Account, Detail string }
}

func (w *world) status(id string) string { return get[shown](w, "/admin/messages/"+id).Status }

// audited lists the audit log, newest first, as "who what subject".
func (w *world) audited() (acts []string) {
	for _, act := range items[catalog.Act](w, "/admin/audit") {
		acts = append(acts, strings.TrimSpace(act.Who+" "+act.What+" "+act.Subject))
	}
	return acts
}

type trouble struct{ Code, Subject, Text, Detail string }

// troubles lists what the overview says is wrong, as "code subject".
func (w *world) troubles() (found []string) {
	for _, each := range get[struct{ Troubles []trouble }](w, "/admin/overview").Troubles {
		require.NotContains(w.t, each.Text, "%!")
		found = append(found, strings.TrimSpace(each.Code+" "+each.Subject))
	}
	return found
}

func always(outcome testkit.Outcome) func(testkit.Part) testkit.Outcome {
	return func(testkit.Part) testkit.Outcome { return outcome }
}
