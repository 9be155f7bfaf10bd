// Package transport opens connections as they are deployed: with backup
// addresses, proxies, a source address, TLS and the PROXY protocol.
package transport

import (
	"context"
	"net"
	"net/netip"

	"github.com/shortwire-sms/shortwire/internal/model"
)

// Network makes sockets. Tests supply one that lives in memory.
type Network interface {
	DialContext(ctx context.Context, network, address string) (net.Conn, error)
	Listen(network, address string) (net.Listener, error)
}

// OS is the operating system's network. It is the only one that honours
// Target.SourceAddress.
var OS Network = &osNetwork{}

type osNetwork struct{ net.Dialer }

func (*osNetwork) Listen(network, address string) (net.Listener, error) {
	return net.Listen(network, address)
}

// RemoteAddr returns the peer's IP address, or the zero Addr when it has none.
// Behind a trusted balancer it waits for the PROXY header, so call it from the
// connection's own goroutine.
func RemoteAddr(conn net.Conn) netip.Addr {
	remote := conn.RemoteAddr()
	if remote == nil {
		return netip.Addr{}
	}
	addrPort, _ := netip.ParseAddrPort(remote.String())
	return addrPort.Addr().Unmap().WithZone("")
}

// Allowed reports whether an allow list admits addr. An empty list admits all.
func Allowed(networks []model.Network, addr netip.Addr) bool {
	addr = addr.Unmap().WithZone("")
	for _, network := range networks {
		if network.Contains(addr) {
			return true
		}
	}
	return len(networks) == 0
}

// Socket returns the connection under any TLS and PROXY protocol.
func Socket(conn net.Conn) net.Conn {
	switch c := conn.(type) {
	case interface{ NetConn() net.Conn }:
		return Socket(c.NetConn())
	case interface{ Raw() net.Conn }:
		return Socket(c.Raw())
	}
	return conn
}

// Abort resets the connection, dropping what is unsent. It never blocks, even
// when the peer has stopped reading or a handshake is under way.
func Abort(conn net.Conn) {
	conn = Socket(conn)
	if c, ok := conn.(interface{ SetLinger(seconds int) error }); ok {
		_ = c.SetLinger(0)
	}
	conn.Close()
}
