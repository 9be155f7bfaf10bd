package e2e

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
	"github.com/shortwire-sms/shortwire/testkit"
)

// mutualTLS makes a certificate. With the configuration, each end shows it and demands it.
func mutualTLS(t *testing.T) (cert, key string, config *tls.Config) {
	cert, key = testenv.Certificate(t, t.TempDir())
	pair, err := tls.LoadX509KeyPair(cert, key)
	require.NoError(t, err)
	roots := x509.NewCertPool()
	roots.AddCert(pair.Leaf)
	return cert, key, &tls.Config{
		Certificates: []tls.Certificate{pair}, RootCAs: roots, ServerName: "127.0.0.1",
		ClientCAs: roots, ClientAuth: tls.RequireAndVerifyClientCert,
	}
}

func TestClientTLSShowsOurCertificateAndExpectsTheServersName(t *testing.T) {
	story(t, setup{}, func(t *testing.T, w *world) {
		cert, key, config := mutualTLS(t)
		w.smsc.Close()
		carrier := testkit.NewCarrier(t, testkit.CarrierConfig{Dialect: dialect(w.out), Network: secured{w.net, config}, Address: carrierAddress(0)})
		for _, keys := range []string{"ca: %[1]q", "ca: %[1]q, cert: %[1]q, key: %[2]q, server_name: other.example"} {
			w.Reload(setup{channel: "tls: {" + fmt.Sprintf(keys, cert, key) + "}"}.yaml())
			testkit.Advance(time.Minute)
			assert.Empty(t, carrier.Logins(), keys)
		}
		assert.Contains(t, w.Log(), "other.example")
		w.Reload(setup{channel: fmt.Sprintf("tls: {ca: %q, cert: %[1]q, key: %q}", cert, key)}.yaml())
		carrier.ExpectConnections(t, 1)
	})
}

func TestAChannelDialsThroughItsProxy(t *testing.T) {
	story(t, setup{}, func(t *testing.T, w *world) {
		proxy := testkit.NewWebhook(t, w.net, "127.0.0.1:3128")
		proxy.OnCall(func(testkit.Call) testkit.CallOutcome { return testkit.CallOutcome{Status: http.StatusForbidden} })
		w.Reload(setup{channel: "proxy: 'http://u:p@127.0.0.1:3128'"}.yaml())
		call := proxy.ExpectCalls(t, 1)[0]
		assert.Equal(t, []string{http.MethodConnect, carrierAddress(0), "Basic dTpw"}, []string{call.Method, call.URL.Host, call.Header.Get("Proxy-Authorization")})
		assert.Len(t, w.smsc.Logins(), 1, "the carrier is not dialled directly again")
	})
}

func TestTheAPISeesThroughATrustedBalancer(t *testing.T) {
	t.Parallel()
	gives(t, setup{shop: "allow: 198.51.100.0/24"}, atTop("api: {trusted_proxies: 192.0.2.1}"), func(w *world) bool {
		through := balancer{w.net.From(netip.MustParseAddr("192.0.2.1")), "198.51.100.8"}
		conn, err := through.DialContext(w.t.Context(), "tcp", w.Config().API.Listen)
		require.NoError(w.t, err)
		defer conn.Close()
		// An untrusted header may have ended the connection already.
		_, _ = io.WriteString(conn, "GET /v1/messages HTTP/1.0\r\nAuthorization: Bearer "+shop.key+"\r\n\r\n")
		answer, _ := io.ReadAll(conn)
		return strings.Contains(string(answer), " 200 OK")
	}, true)
}

func TestAnAccountsDialBackSettingsDecideWhoMayCall(t *testing.T) {
	story(t, setup{out: "sgip"}, func(t *testing.T, w *world) {
		cert, key, config := mutualTLS(t)
		from := func(address string) testkit.Transport { return w.net.From(netip.MustParseAddr(address)) }
		type caller struct {
			network         testkit.Transport
			login, password string
		}
		usual := caller{w.net, carrierLogin, carrierPassword}
		for keys, wanted := range map[string]caller{
			"login: back":            {w.net, "back", carrierPassword},
			"password: back-pw":      {w.net, carrierLogin, "back-pw"},
			"allow: 198.51.100.0/24": {from("198.51.100.7"), carrierLogin, carrierPassword},
			"allow: 198.51.100.0/24, trusted_proxies: 192.0.2.1": {balancer{from("192.0.2.1"), "198.51.100.8"}, carrierLogin, carrierPassword},
			fmt.Sprintf("tls: {cert: %q, key: %q}", cert, key):   {secured{w.net, config}, carrierLogin, carrierPassword},
		} {
			w.Reload(strings.Replace(w.yaml(), "dial_back: {", "dial_back: {"+keys+", ", 1))
			testkit.Advance(time.Second)
			letIn := func(c caller) bool {
				_, err := w.tryBind(customer{login: c.login, password: c.password}, func(t *testkit.TenantConfig) {
					t.Dialect, t.Network, t.Address = dialect("sgip"), c.network, dialBackAddress(0)
				})
				return err == nil
			}
			assert.True(t, letIn(wanted), keys)
			assert.False(t, letIn(usual), keys)
		}
	})
}

func TestATenantsDialBackSettingsDecideHowWeCall(t *testing.T) {
	story(t, setup{in: "sgip"}, func(t *testing.T, w *world) {
		cert, key, config := mutualTLS(t)
		// A carrier stands in for the tenant's listener, since it records logins.
		listener := testkit.NewCarrier(t, testkit.CarrierConfig{
			Dialect: dialect("sgip"), Network: secured{w.net, config}, Address: tenantDialBack,
			Accounts: []testkit.Account{{Login: "back", Password: "back-pw"}},
		})
		keys := fmt.Sprintf("login: back, password: back-pw, tls: {ca: %q, cert: %[1]q, key: %q}", cert, key)
		w.Reload(strings.Replace(w.yaml(), "dial_back: {", "dial_back: {"+keys+", ", 1))
		w.submitText(w.bind(shop, noDialBack), "hello")
		login := listener.ExpectLogins(t, 1)[0]
		assert.Equal(t, "back", login.Name)
		assert.Zero(t, login.Status)
	})
}
