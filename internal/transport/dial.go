package transport

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
)

// addressTimeout bounds the try of one address when the context has no deadline.
const addressTimeout = 30 * time.Second

// Target is a peer and the way to it.
type Target struct {
	// Addresses are tried in order.
	Addresses []string
	// SourceAddress is the local IP address to dial from.
	SourceAddress string
	// Proxy is a socks5:// or http:// URL.
	Proxy string
	TLS   *model.ClientTLS
}

// From returns the target with its addresses in the order that begins at the nth,
// counting round and round.
func (t Target) From(n int) Target {
	n %= max(len(t.Addresses), 1)
	t.Addresses = slices.Concat(t.Addresses[n:], t.Addresses[:n])
	return t
}

// Dial connects to the first of the target's addresses that answers, and
// finishes any handshakes. Each address has an equal share of the time left.
func Dial(ctx context.Context, n Network, t Target) (net.Conn, error) {
	if len(t.Addresses) == 0 {
		return nil, errors.New("there is no address to dial")
	}
	n, err := fromSource(n, t.SourceAddress)
	if err != nil {
		return nil, err
	}
	var failures error
	for i, address := range t.Addresses {
		share := addressTimeout
		if deadline, ok := ctx.Deadline(); ok {
			share = time.Until(deadline) / time.Duration(len(t.Addresses)-i)
		}
		conn, err := t.dial(ctx, n, address, share)
		if err == nil {
			return conn, nil
		}
		failures = errors.Join(failures, fmt.Errorf("connecting to %s: %w", address, err))
		if ctx.Err() != nil {
			break
		}
	}
	return nil, failures
}

func fromSource(n Network, source string) (Network, error) {
	if source == "" || n != OS {
		return n, nil
	}
	addr, err := netip.ParseAddr(source)
	if err != nil {
		return nil, fmt.Errorf("source address: %w", err)
	}
	return &osNetwork{net.Dialer{LocalAddr: net.TCPAddrFromAddrPort(netip.AddrPortFrom(addr, 0))}}, nil
}

func (t Target) dial(ctx context.Context, n Network, address string, timeout time.Duration) (conn net.Conn, err error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if t.Proxy == "" {
		conn, err = n.DialContext(ctx, "tcp", address)
	} else {
		conn, err = dialByProxy(ctx, n, t.Proxy, address)
	}
	if err != nil || t.TLS == nil {
		return conn, err
	}
	secured, err := secure(ctx, conn, t.TLS, address)
	if err != nil {
		Abort(conn)
		return nil, fmt.Errorf("TLS handshake: %w", err)
	}
	return secured, nil
}

func secure(ctx context.Context, conn net.Conn, settings *model.ClientTLS, address string) (*tls.Conn, error) {
	tlsConfig, err := ClientTLS(settings)
	if err != nil {
		return nil, err
	}
	if tlsConfig.ServerName == "" {
		tlsConfig.ServerName, _, _ = net.SplitHostPort(address)
	}
	secured := tls.Client(conn, tlsConfig)
	return secured, secured.HandshakeContext(ctx)
}
