package console_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/lab/localcluster"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/browser"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/processtest"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
	"github.com/shortwire-sms/shortwire/protocol/dialects"
	"github.com/shortwire-sms/shortwire/testkit"
)

const (
	operatorToken = "operator-0123456789abcdef"
	viewerToken   = "viewer-0123456789abcdef"
	shopKey       = "shop-0123456789abcdef"
	bankKey       = "bank-0123456789abcdef"
	phone         = "+8613800138000"

	// ownSettings are a node's own. Every gateway has them.
	ownSettings = `
node: {name: "${NAME}"}
api: {listen: "${API}"}
admin:
  listen: "${ADMIN}"
  tokens: [{name: admin, token: ` + operatorToken + `, role: operator}, {name: guest, token: ` + viewerToken + `}]
`
	// usualSettings give each account a connection on every node.
	usualSettings = `
tenants:
- {name: shop, api_key: ` + shopKey + `, sender: 10690001, webhook: {url: "${HOOK}", secret: hook-secret-0123456789}}
- {name: bank, api_key: ` + bankKey + `, sender: 10690002}
webhooks: {retry_for: 1s}
channels:
- name: a
  protocol: $PROTOCOL
  address: "${A}"
  backoff: {initial: 1s, first_login: 1s, max: 1s}
  accounts: [{name: main, login: "900001", password: secret, connections: $NODES}]
- {name: b, protocol: $PROTOCOL, address: "${B}", accounts: [{name: main, login: "900002", password: secret, connections: $NODES}]}
routes: [{name: main, channels: [{name: a, weight: 70}, {name: b, weight: 30}]}]
`
)

var postgres testenv.SharedPostgres

func TestMain(m *testing.M) {
	defer postgres.Close()
	defer browser.Close()
	m.Run()
}

// deployment is a way to run the gateway. More than one node means PostgreSQL and Consul.
type deployment struct {
	name, protocol string
	nodes          []string
}

var (
	oneNode   = deployment{"one node with SMPP", "smpp", []string{"north"}}
	clustered = deployment{"a cluster with CMPP", "cmpp3", []string{"north", "south"}}
)

// site is a gateway with two carriers and a webhook, and a tab on its first node's console.
type site struct {
	*browser.Tab
	t        *testing.T
	nodes    []*localcluster.Node
	a, b     *testkit.Carrier
	hook     *testkit.Webhook
	settings string
}

// everywhere runs a test on each deployment, signed in as an operator. edits are
// pairs of old and new text for the usual settings.
func everywhere(t *testing.T, test func(*testing.T, *site), edits ...string) {
	t.Parallel()
	for _, d := range []deployment{oneNode, clustered} {
		t.Run(d.name, func(t *testing.T) { test(t, d.start(t, edits...)) })
	}
}

func (d deployment) start(t *testing.T, edits ...string) *site {
	testenv.Program(t, "chromium")
	dialect, _ := dialects.ByName(d.protocol)
	carrier := testkit.CarrierConfig{Dialect: dialect, Patience: browser.Patience}
	s := &site{t: t, a: testkit.NewCarrier(t, carrier), b: testkit.NewCarrier(t, carrier), hook: testkit.NewWebhook(t, testkit.TCP{}, "")}
	s.settings = strings.NewReplacer(edits...).Replace(ownSettings + usualSettings)
	s.settings = strings.NewReplacer("$PROTOCOL", d.protocol, "$NODES", fmt.Sprint(len(d.nodes))).Replace(s.settings)
	if len(d.nodes) > 1 {
		s.settings += fmt.Sprintf("store: {postgres: %q}\ncluster: {consul: %q}\n", postgres.Database(t), testenv.Consul(t).Address())
	}
	common := localcluster.Site{Binary: testenv.Binary(t), Dir: t.TempDir()}
	for _, name := range d.nodes {
		s.addNode(t, common, name)
	}
	s.Tab = browser.New(t, "http://"+s.nodes[0].Env["ADMIN"]+"/")
	for _, n := range s.nodes {
		require.NoError(t, n.AwaitReady(t.Context()))
	}
	s.Do(chromedp.Navigate(s.Origin))
	s.SignIn(operatorToken)
	return s
}

func (s *site) addNode(t *testing.T, common localcluster.Site, name string) {
	n, err := common.NewNode(name)
	require.NoError(t, err)
	n.Env["NAME"], n.Env["A"], n.Env["B"], n.Env["HOOK"] = name, s.a.Address(), s.b.Address(), s.hook.URL()
	s.writeSettings(t, n)
	processtest.Start(t, n)
	s.nodes = append(s.nodes, n)
}

func (s *site) writeSettings(t *testing.T, n *localcluster.Node) {
	require.NoError(t, os.WriteFile(filepath.Join(n.Dir, "shortwire.yaml"), []byte(s.settings), 0o600))
}

// reconfigure edits every node's file, and has it read again.
func (s *site) reconfigure(edits ...string) {
	s.settings = strings.NewReplacer(edits...).Replace(s.settings)
	for _, n := range s.nodes {
		s.writeSettings(s.t, n)
		require.NoError(s.t, n.Signal(syscall.SIGHUP))
	}
}

// call makes a request of the first node, which must succeed. port is API or ADMIN.
func (s *site) call(port, token, method, path, body string) string {
	s.t.Helper()
	return processtest.Call(s.t, s.nodes[0].Env[port], token, method, path, body)
}

// post is a request of the tenant shop.
func (s *site) post(path, body string) string {
	s.t.Helper()
	return s.call("API", shopKey, http.MethodPost, path, body)
}

func (s *site) admin(method, path, body string) string {
	s.t.Helper()
	return s.call("ADMIN", operatorToken, method, path, body)
}

// sendMany has the shop send to n numbers. fields is JSON that begins with a comma, or nothing.
func (s *site) sendMany(n int, fields string) {
	s.t.Helper()
	numbers := make([]string, n)
	for i := range numbers {
		numbers[i] = fmt.Sprintf(`"+86139%08d"`, i)
	}
	s.post("/v1/messages", `{"to": [`+strings.Join(numbers, ",")+`], "text": "hello"`+fields+`}`)
}

// awaitAdmin waits until an answer of the admin API has some text.
func (s *site) awaitAdmin(path, text string) {
	s.t.Helper()
	processtest.Await(s.t, s.nodes[0].Env["ADMIN"], operatorToken, path, text)
}

// audited counts the acts in the audit log whose name begins so.
func (s *site) audited(what string) int {
	s.t.Helper()
	return strings.Count(s.admin(http.MethodGet, "/admin/audit", ""), `"what":"`+what)
}

func (s *site) refuseWebhooks() {
	s.hook.OnCall(func(testkit.Call) testkit.CallOutcome { return testkit.CallOutcome{Status: http.StatusBadGateway} })
}
