package clustertest

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/actors/status"
	"github.com/shortwire-sms/shortwire/internal/lab/localcluster"
	"github.com/shortwire-sms/shortwire/internal/lab/localservice"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/cmpp"
	"github.com/shortwire-sms/shortwire/protocol/smpp"
	"github.com/shortwire-sms/shortwire/testkit"
)

const (
	// patience bounds every wait. It is no claim about speed.
	patience = time.Minute
	poll     = 25 * time.Millisecond

	password   = "secret12"
	adminToken = "the-token-of-the-operator"
	shopLogin  = "900001"
	shopKey    = "the-key-of-the-tenant-shop"
	sender     = "10690001"
)

// shopYAML ends in the list of tenants.
const shopYAML = `
listeners:
  - {name: in, protocol: cmpp, listen: "${CMPP}"}
tenants:
  - {name: shop, api_key: ` + shopKey + `, login: "` + shopLogin + `", password: ` + password + `, sender: "` + sender + `"}
`

// site is three nodes, a, b and c, with default lease times.
type site struct {
	postgres *localservice.Postgres
	consul   *localservice.Consul
	nodes    []*node
	a, b, c  *node
}

type node struct{ *localcluster.Node }

// newSite starts the servers. The nodes have the variable CMPP, and those in ports.
func newSite(t *testing.T, ports ...string) *site {
	s := &site{postgres: testenv.Postgres(t), consul: testenv.Consul(t)}
	common := localcluster.Site{Binary: testenv.Binary(t), Dir: t.TempDir(), Postgres: s.postgres.URL(), Consul: s.consul.Address()}
	common.AdminToken = adminToken
	s.a, s.b, s.c = newNode(t, common, "a", ports...), newNode(t, common, "b", ports...), newNode(t, common, "c", ports...)
	s.nodes = []*node{s.a, s.b, s.c}
	return s
}

func newNode(t *testing.T, common localcluster.Site, name string, ports ...string) *node {
	n, err := common.NewNode(name, append(ports, "CMPP")...)
	require.NoError(t, err)
	t.Cleanup(func() {
		if n.Close(); t.Failed() && n.Process != nil {
			t.Logf("the log of node %s ends:\n%s", name, n.Tail())
		}
	})
	return &node{n}
}

// start starts the nodes together, each with the same text in its own file.
func (s *site) start(t *testing.T, yaml string) {
	for _, n := range s.nodes {
		require.NoError(t, n.Configure(yaml))
		require.NoError(t, n.Start())
	}
	for _, n := range s.nodes {
		require.NoError(t, n.AwaitReady(t.Context()))
	}
}

func (n *node) start(t *testing.T) {
	t.Helper()
	require.NoError(t, n.Start())
	require.NoError(t, n.AwaitReady(t.Context()))
}

func (n *node) drain(t *testing.T) {
	t.Helper()
	require.NoError(t, n.Signal(syscall.SIGTERM))
	require.NoError(t, n.Wait(t.Context()))
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(poll) {
		require.True(t, time.Now().Before(deadline), "waited %v for %s", patience, what)
	}
}

type answer struct {
	status int
	body   string
}

func decode[T any](t *testing.T, a answer) (value T) {
	t.Helper()
	require.Less(t, a.status, 300, a.body)
	require.NoError(t, json.Unmarshal([]byte(a.body), &value), a.body)
	return value
}

// call makes a request. headers are name, value pairs.
func call(t *testing.T, method, url, body string, headers ...string) answer {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	require.NoError(t, err)
	request.Close = true
	request.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := (&http.Client{Timeout: patience}).Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return answer{response.StatusCode, string(text)}
}

func (n *node) admin(t *testing.T, method, path string) answer {
	t.Helper()
	return call(t, method, "http://"+n.Env["ADMIN"]+path, "", "Authorization", "Bearer "+n.AdminToken)
}

func (n *node) get(t *testing.T, key, path string) answer {
	t.Helper()
	return call(t, http.MethodGet, "http://"+n.Env["API"]+path, "", "Authorization", "Bearer "+key)
}

func (n *node) post(t *testing.T, key, class string, to []string, headers ...string) answer {
	t.Helper()
	body, err := json.Marshal(map[string]any{"to": to, "text": "Hello", "class": class})
	require.NoError(t, err)
	return call(t, http.MethodPost, "http://"+n.Env["API"]+"/v1/messages", string(body), append(headers, "Authorization", "Bearer "+key)...)
}

// send has the shop send a message to each number, and returns their ids.
func (n *node) send(t *testing.T, to ...string) (ids []protocol.ID) {
	t.Helper()
	for _, accepted := range decode[view.Sent](t, n.post(t, shopKey, "transactional", to)).Messages {
		ids = append(ids, accepted.ID)
	}
	require.Len(t, ids, len(to))
	return ids
}

func (n *node) awaitStatus(t *testing.T, id protocol.ID, want string) {
	t.Helper()
	eventually(t, "a message to be "+want, func() bool {
		return decode[struct{ Status string }](t, n.get(t, shopKey, "/v1/messages/"+id.String())).Status == want
	})
}

// bound counts the node's connections that are logged in to carriers.
func (n *node) bound(t *testing.T) (count int) {
	t.Helper()
	for _, channel := range decode[status.Node](t, n.admin(t, http.MethodGet, "/debug/actors")).Children {
		for _, account := range channel.Children {
			if channel.Direction == "outbound" {
				count += account.ChildStates["bound"]
			}
		}
	}
	return count
}

func (n *node) tenantConfig(login string) testkit.TenantConfig {
	return testkit.TenantConfig{Dialect: cmpp.Dialect3, Address: n.Env["CMPP"], Login: login, Password: password, Patience: patience}
}

func newCarrier(t *testing.T) *testkit.Carrier {
	return testkit.NewCarrier(t, testkit.CarrierConfig{Dialect: smpp.Dialect, Patience: patience})
}

func connections(carrier *testkit.Carrier, login string) int {
	now, _ := carrier.Connections(login)
	return now
}
