package interop

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/lab/child"
	"github.com/shortwire-sms/shortwire/internal/lab/kannel"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/nodetest"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
	"github.com/shortwire-sms/shortwire/protocol/smpp"
	"github.com/shortwire-sms/shortwire/testkit"
)

const (
	apiKey      = "a-long-random-string"
	credentials = "username=" + kannel.Username + "&password=" + kannel.Password
)

// startGateway runs a node whose one tenant has Kannel's login, and whose one
// channel has the name of Kannel's link. tenant holds more of the tenant's keys.
func startGateway(t *testing.T, carrier, tenant string) *nodetest.Node {
	var api, admin, listener string
	require.NoError(t, child.FreeAddresses(&api, &admin, &listener))
	return nodetest.Start(t, testkit.TCP{}, fmt.Sprintf(`
api: {listen: %q}
admin: {listen: %q}
webhooks: {allow_networks: [127.0.0.1/32]}
listeners: [{name: in, protocol: smpp, listen: %q}]
tenants: [{name: shop, api_key: %s, login: %s, password: %s, %s}]
channels: [{name: upstream, protocol: smpp, address: %q, accounts: [{name: main, login: up, password: secret}]}]
`, api, admin, listener, apiKey, kannel.Username, kannel.Password, tenant, carrier))
}

func startKannel(t *testing.T, config kannel.Config) *kannel.Kannel {
	testenv.Program(t, "bearerbox", "/usr/sbin")
	config.Dir = t.TempDir()
	k, err := kannel.Start(t.Context(), config)
	require.NoError(t, err)
	t.Cleanup(k.Stop)
	return k
}

func startCarrier(t *testing.T) *testkit.Carrier {
	return testkit.NewCarrier(t, testkit.CarrierConfig{Dialect: smpp.Dialect})
}

// request is a GET of sendsms or, if it has a content type, a POST.
type request struct {
	query, contentType, body string
	// headers are X-Kannel- names and their values, in pairs.
	headers []string
}

// send returns the reply's status, content type and body.
func (r request) send(t *testing.T, address string) string {
	t.Helper()
	method := http.MethodGet
	if r.contentType != "" {
		method = http.MethodPost
	}
	req, err := http.NewRequest(method, "http://"+address+"/cgi-bin/sendsms?"+r.query, strings.NewReader(r.body))
	require.NoError(t, err)
	req.Close = true
	req.Header.Set("Content-Type", r.contentType)
	for i := 0; i < len(r.headers); i += 2 {
		req.Header.Set("X-Kannel-"+r.headers[i], r.headers[i+1])
	}
	response, err := http.DefaultClient.Do(req)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return fmt.Sprintf("%d %s %s", response.StatusCode, response.Header.Get("Content-Type"), body)
}

const acceptedReply = "202 text/html 0: Accepted for delivery"
