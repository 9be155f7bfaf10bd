package e2e

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/testkit"
)

// secured is a network on which everything is TLS.
type secured struct {
	testkit.Transport
	config *tls.Config
}

func (s secured) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := s.Transport.DialContext(ctx, network, address)
	return tls.Client(conn, s.config), err
}

func (s secured) Listen(network, address string) (net.Listener, error) {
	listener, err := s.Transport.Listen(network, address)
	return tls.NewListener(listener, s.config), err
}

func TestTLSInBothRoles(t *testing.T) {
	stories(t, probing, setup{}, func(t *testing.T, w *world) {
		cert, key := testenv.Certificate(t, t.TempDir())
		pair, err := tls.LoadX509KeyPair(cert, key)
		require.NoError(t, err)
		roots := x509.NewCertPool()
		roots.AddCert(pair.Leaf)
		network := secured{w.net, &tls.Config{Certificates: []tls.Certificate{pair}, RootCAs: roots, ServerName: "127.0.0.1"}}
		w.smsc.Close()
		carrier := testkit.NewCarrier(t, testkit.CarrierConfig{Dialect: dialect(w.out), Network: network, Address: carrierAddress(0)})

		s := setup{out: w.out, listener: fmt.Sprintf("tls: {cert: %q, key: %q}", cert, key), channel: "tls: true"}
		w.Reload(s.yaml())
		tenant := w.bind(shop, func(c *testkit.TenantConfig) { c.Network = network })
		ids := w.submitText(tenant, "hello")
		testkit.Advance(10 * time.Second)
		assert.Empty(t, carrier.Logins(), "its certificate is not trusted")
		s.channel = fmt.Sprintf("tls: {ca: %q}", cert)
		w.Reload(s.yaml())
		w.receipts(tenant, protocol.Delivered, ids...)

		_, err = w.tryBind(shop)
		assert.Error(t, err, "plain text on a TLS port")
	})
}

// balancer dials with a PROXY protocol header.
type balancer struct {
	testkit.Transport
	client string
}

func (b balancer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := b.Transport.DialContext(ctx, network, address)
	if err == nil {
		_, err = io.WriteString(conn, "PROXY TCP4 "+b.client+" 127.0.0.1 40000 2775\r\n")
	}
	return conn, err
}

func TestAllowListsSeeThroughTrustedBalancersOnly(t *testing.T) {
	stories(t, everyDialect, setup{listener: "trusted_proxies: 192.0.2.1", shop: "allow: 198.51.100.0/24"}, func(t *testing.T, w *world) {
		from := func(address string) testkit.Transport { return w.net.From(netip.MustParseAddr(address)) }
		letIn := func(network testkit.Transport) bool {
			_, err := w.tryBind(shop, noDialBack, func(c *testkit.TenantConfig) { c.Network = network })
			return err == nil
		}
		assert.True(t, letIn(from("198.51.100.7")))
		assert.False(t, letIn(from("203.0.113.9")))
		assert.True(t, letIn(balancer{from("192.0.2.1"), "198.51.100.8"}))
		assert.False(t, letIn(balancer{from("192.0.2.1"), "203.0.113.10"}))
		assert.False(t, letIn(balancer{from("192.0.2.2"), "198.51.100.8"}))
		assert.Contains(t, w.Log(), "203.0.113.10")
		assert.Equal(t, http.StatusForbidden, w.post(shop, draft{Text: "from loopback"}).Status)
	})
}

func TestABackupAddressIsUsedWhileTheFirstFails(t *testing.T) {
	const backup = "127.0.0.1:12999"
	stories(t, probing, setup{channel: "backup_addresses: '" + backup + "'"}, func(t *testing.T, w *world) {
		spare := testkit.NewCarrier(t, testkit.CarrierConfig{Dialect: dialect(w.out), Network: w.net, Address: backup})
		for i, fault := range []func(){
			w.smsc.Down,
			func() { require.NoError(t, w.smsc.Up()); w.net.BlackHole(carrierAddress(0)) },
			func() { // It takes connections, as a balancer does whose server is dead.
				w.net.Heal(carrierAddress(0))
				w.smsc.OnLogin(func(testkit.Login) testkit.Response { return testkit.Response{Silent: true} })
			},
		} {
			fault()
			spare.Cut()
			w.becomes(w.send("hello"), "delivered")
			assert.Len(t, spare.Texts(), i+1)
		}
	})
}
