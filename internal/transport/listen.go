package transport

import (
	"crypto/tls"
	"net"

	"github.com/pires/go-proxyproto"

	"github.com/shortwire-sms/shortwire/internal/model"
)

// Listen opens a port behind a gate. Accept never waits for a peer: the PROXY
// header and then the TLS handshake are read on a connection's first use.
func Listen(n Network, address string, gate model.Gate) (net.Listener, error) {
	tlsConfig, err := ServerTLS(gate.TLS)
	if err != nil {
		return nil, err
	}
	listener, err := n.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	if len(gate.TrustedProxies) > 0 {
		listener = balanced{listener, gate.TrustedProxies}
	}
	if tlsConfig != nil {
		listener = tls.NewListener(listener, tlsConfig)
	}
	return listener, nil
}

// balanced believes a PROXY header from a trusted address, where it is optional.
// From any other address a header fails the connection's first read.
type balanced struct {
	net.Listener
	trusted []model.Network
}

func (b balanced) Accept() (net.Conn, error) {
	conn, err := b.Listener.Accept()
	if err != nil {
		return nil, err
	}
	if Allowed(b.trusted, RemoteAddr(conn)) {
		return proxyproto.NewConn(conn, proxyproto.WithPolicy(proxyproto.USE)), nil
	}
	return direct{proxyproto.NewConn(conn, proxyproto.WithPolicy(proxyproto.REJECT))}, nil
}

// direct is a connection that came past the balancers, so that its address is
// known without reading from it.
type direct struct{ *proxyproto.Conn }

func (d direct) RemoteAddr() net.Addr { return d.Raw().RemoteAddr() }
