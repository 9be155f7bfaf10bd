package transport

import (
	"crypto/tls"
	"io"
	"net"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model"
)

const proxyHeader = "PROXY TCP4 192.0.2.7 192.0.2.1 1000 2775\r\n"

func trusting(t *testing.T, network string) model.Gate {
	gate := model.Gate{TrustedProxies: make([]model.Network, 1)}
	require.NoError(t, gate.TrustedProxies[0].UnmarshalText([]byte(network)))
	return gate
}

func send(t *testing.T, address, text string) net.Conn {
	conn, err := net.Dial("tcp", address)
	require.NoError(t, err)
	t.Cleanup(func() { conn.Close() })
	_, err = io.WriteString(conn, text)
	require.NoError(t, err)
	return conn
}

func TestProxyHeaderIsBelievedOnlyFromTrustedAddresses(t *testing.T) {
	for _, c := range []struct{ trusted, header, want string }{
		{"127.0.0.0/8", proxyHeader, "192.0.2.7"},
		{"127.0.0.0/8", "", "127.0.0.1"},
		{"192.0.2.0/24", proxyHeader, ""},
		{"192.0.2.0/24", "", "127.0.0.1"},
	} {
		address := serve(t, trusting(t, c.trusted), func(conn net.Conn) {
			if _, err := conn.Read(make([]byte, 16)); err == nil {
				tellAddress(conn)
			}
		})
		seen, _ := io.ReadAll(send(t, address, c.header+"login"))
		assert.Equal(t, c.want, string(seen), c)
	}
}

func TestHeaderThenTLSPastASilentPeer(t *testing.T) {
	gate := trusting(t, "127.0.0.1")
	gate.TLS = writeCertificate(t, t.TempDir())
	address := serve(t, gate, tellAddress)
	send(t, address, "")
	client, err := ClientTLS(&model.ClientTLS{CA: gate.TLS.Cert, ServerName: "127.0.0.1"})
	require.NoError(t, err)
	seen, err := io.ReadAll(tls.Client(send(t, address, proxyHeader), client))
	require.NoError(t, err)
	assert.Equal(t, "192.0.2.7", string(seen))
}

func TestAllowed(t *testing.T) {
	networks := trusting(t, "192.0.2.0/24").TrustedProxies
	assert.True(t, Allowed(nil, netip.Addr{}))
	assert.True(t, Allowed(networks, netip.MustParseAddr("::ffff:192.0.2.7")))
	assert.False(t, Allowed(networks, netip.MustParseAddr("198.51.100.7")))
	assert.False(t, Allowed(networks, netip.Addr{}))
}
