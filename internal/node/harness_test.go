package node_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/node"
	"github.com/shortwire-sms/shortwire/internal/store/pebblestore"
	"github.com/shortwire-sms/shortwire/internal/telemetry"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/nodetest"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/rig"
	"github.com/shortwire-sms/shortwire/protocol/smpp"
	"github.com/shortwire-sms/shortwire/testkit"
)

const (
	apiPort, adminPort, smppPort, proxiedPort, dialBackPort = "127.0.0.1:8080", "127.0.0.1:9090", "127.0.0.1:2775", "127.0.0.1:2776", "127.0.0.1:8801"

	phone = "+8613800138000"
	code  = `{"to":"` + phone + `","text":"123456","class":"otp"}`

	crampedConfig = `
listeners:
  - {name: smpp, protocol: smpp, listen: "` + smppPort + `"}
  - {name: proxied, protocol: smpp, listen: "` + proxiedPort + `", trusted_proxies: [127.0.0.1]}
tenants:
  - {name: shop, api_key: shop-key-0123456789, login: shop, password: secret12, sender: "10690001"}
  - {name: hog, api_key: hog-key-0123456789, login: hog, password: secret12, sender: "10690002"}
  - {name: boar, api_key: boar-key-0123456789, login: boar, password: secret12, sender: "10690003", rate: 1}
  - {name: banned, api_key: banned-key-0123456789, sender: "10690004", suspended: true}
channels:
  - {name: mobile, protocol: sgip, address: "127.0.0.1:18801", accounts: [{name: main, login: "800001", password: secret, dial_back: {listen: "` + dialBackPort + `"}}]}
`
)

// small has room for 126 connections, of which tenants may have 95, and for 16 MiB of batches.
var small = telemetry.Limits{Memory: 64 << 20, Descriptors: 256, Cores: 2}

// world is a node on a small machine, in virtual time.
type world struct {
	*testing.T
	*node.Node
	network *testkit.Network
	faults  *rig.FaultyStore
}

func run(t *testing.T, prepare func(*node.Options), test func(w *world)) {
	nodetest.Bubble(t, func(t *testing.T, network *testkit.Network) {
		s, err := pebblestore.Open("data", pebblestore.Options{FS: vfs.NewMem()})
		require.NoError(t, err)
		w := &world{T: t, network: network, faults: &rig.FaultyStore{Store: s}}
		options := node.Options{Config: rig.Parse(t, crampedConfig), Network: network, Store: w.faults, Machine: small}
		if prepare != nil {
			prepare(&options)
		}
		w.Node, err = node.Start(t.Context(), options)
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, w.Stop(context.Background())) })
		test(w)
	})
}

// client is one connection.
type client struct {
	net.Conn
	w      *world
	reader *bufio.Reader
}

func (w *world) dial(address string) *client {
	conn, err := w.network.DialContext(w.Context(), "tcp", address)
	require.NoError(w, err)
	w.Cleanup(func() { conn.Close() })
	return &client{conn, w, bufio.NewReader(conn)}
}

// head is that of a request by a tenant, with further header lines.
func head(tenant, request string, lines ...string) string {
	all := []string{request + " HTTP/1.1", "Host: 127.0.0.1", "Authorization: Bearer " + tenant + "-key-0123456789"}
	return strings.Join(append(all, lines...), "\r\n") + "\r\n\r\n"
}

func length(n int) string { return "Content-Length: " + strconv.Itoa(n) }

func post(tenant, path, body string) string {
	return head(tenant, "POST "+path, length(len(body))) + body
}

func batch(n int) string {
	return `{"messages":[` + strings.Join(slices.Repeat([]string{`{"to":"` + phone + `","text":"` + strings.Repeat("a", 100) + `"}`}, n), ",") + `]}`
}

// send returns once the node has done all that it can with the bytes.
func (c *client) send(data string) *client {
	go io.WriteString(c, data) //nolint:errcheck // The node need not read it all.
	synctest.Wait()
	return c
}

type answer struct {
	w      *world
	status int
	header http.Header
	body   string
}

func (c *client) answer() answer {
	c.w.Helper()
	require.NoError(c.w, c.SetReadDeadline(time.Now().Add(5*time.Second)))
	response, err := http.ReadResponse(c.reader, nil)
	require.NoError(c.w, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(c.w, err)
	return answer{c.w, response.StatusCode, response.Header, string(body)}
}

// closed reports whether the node has closed the connection.
func (c *client) closed() bool {
	synctest.Wait()
	_ = c.SetReadDeadline(time.Now().Add(time.Millisecond))
	_, err := io.Copy(io.Discard, c.reader)
	timeout, ok := err.(net.Error) //nolint:errorlint // The network wraps nothing.
	return !ok || !timeout.Timeout()
}

func (w *world) call(address, request string) answer {
	w.Helper()
	c := w.dial(address)
	defer c.Close()
	return c.send(request).answer()
}

func (a answer) is(status int) answer {
	a.w.Helper()
	require.Equal(a.w, status, a.status, a.body)
	return a
}

func (a answer) refuses(status int, code string) answer {
	a.w.Helper()
	require.Contains(a.w, a.is(status).body, `"code":"`+code+`"`)
	return a
}

func (a answer) saysTryLater(status int, code string) {
	a.w.Helper()
	require.NotEmpty(a.w, a.refuses(status, code).header.Get("Retry-After"))
}

func (w *world) sendsCode(tenant string) {
	w.Helper()
	w.call(apiPort, post(tenant, "/v1/messages", code)).is(http.StatusAccepted)
}

func (w *world) bind(login string) (*testkit.Tenant, error) {
	tenant, err := testkit.StartTenant(testkit.TenantConfig{
		Network: w.network, Dialect: smpp.Dialect, Address: smppPort, Login: login, Password: "secret12", Window: 4096,
	})
	require.NoError(w, err)
	w.Cleanup(tenant.Close)
	return tenant, tenant.Connect(w.Context())
}

// bound reads a bound's use and limit from the metrics.
func (w *world) bound(name string) (used, limit int) {
	synctest.Wait()
	var page strings.Builder
	w.Metrics.WritePrometheus(&page)
	read := func(series string) int {
		value := regexp.MustCompile(fmt.Sprintf(`shortwire_bound_%s\{bound=%q\} (\S+)`, series, name)).FindStringSubmatch(page.String())[1]
		n, err := strconv.ParseFloat(value, 64)
		require.NoError(w, err)
		return int(n)
	}
	return read("used"), read("limit")
}

func (w *world) used(bound string) int { used, _ := w.bound(bound); return used }

// pressing returns the bounds that the overview names, by who presses on them.
func (w *world) pressing() map[string]string {
	var overview struct {
		Troubles []struct {
			Code    string `json:"code"`
			Subject string `json:"subject"`
			Detail  string `json:"detail"`
		} `json:"troubles"`
	}
	require.NoError(w, json.Unmarshal([]byte(w.call(adminPort, head("", "GET /admin/overview")).is(http.StatusOK).body), &overview))
	found := map[string]string{}
	for _, t := range overview.Troubles {
		if who, ok := strings.CutSuffix(t.Code, "_pressing"); ok {
			found[strings.TrimSpace(who+" "+t.Subject)] = t.Detail
		}
	}
	return found
}
