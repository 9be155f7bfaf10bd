package testkit

import (
	"cmp"
	"context"
	"net"
	"net/netip"
	"os"
	"strconv"
	"sync"
	"syscall"
	"time"
)

// Transport makes connections: a Network, or TCP.
type Transport interface {
	DialContext(ctx context.Context, network, address string) (net.Conn, error)
	Listen(network, address string) (net.Listener, error)
}

// TCP is the Transport of real sockets.
type TCP struct{}

// DialContext is that of net.Dialer.
func (TCP) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, network, address)
}

// Listen is net.Listen.
func (TCP) Listen(network, address string) (net.Listener, error) { return net.Listen(network, address) }

const (
	loopback                = "127.0.0.1"
	firstEphemeral, maxPort = 32768, 65535
)

// Network is TCP in memory. Waiting on it lets virtual time pass. A fault is set
// on a listener's address, and holds in both directions.
type Network struct {
	mu     sync.Mutex
	sites  map[string]*site
	port   int
	healed signal
}

// site is one address, whether or not anything listens there.
type site struct {
	addr     *net.TCPAddr
	listener *listener
	faults   faults
	links    map[*link]struct{}
}

type faults struct {
	refuse, blackHole, stall bool
	delay                    time.Duration
}

// NewNetwork returns a network on which nothing listens.
func NewNetwork() *Network { return &Network{sites: map[string]*site{}} }

func (n *Network) nextPort() int {
	n.port = (n.port + 1) % (maxPort - firstEphemeral)
	return firstEphemeral + n.port
}

// site finds or makes an address. Any host name will do, and looks like loopback.
func (n *Network) site(address string) (*site, error) {
	host, service, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	port, err := strconv.ParseUint(service, 10, 16)
	if err != nil {
		return nil, &net.AddrError{Err: "invalid port", Addr: address}
	}
	ip := net.ParseIP(host)
	if host == "" || host == "localhost" || ip.IsUnspecified() || (ip == nil && port == 0) {
		host, ip = loopback, nil
	}
	if ip == nil {
		ip = net.ParseIP(loopback)
	}
	addr := &net.TCPAddr{IP: ip, Port: int(port)}
	if port == 0 {
		addr.Port = n.nextPort()
	}
	key := net.JoinHostPort(host, strconv.Itoa(addr.Port))
	if n.sites[key] == nil {
		n.sites[key] = &site{addr: addr, links: map[*link]struct{}{}}
	}
	return n.sites[key], nil
}

// Listen takes an address. Port 0 picks one.
func (n *Network) Listen(network, address string) (net.Listener, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	s, err := n.site(address)
	if err != nil {
		return nil, &net.OpError{Op: "listen", Net: network, Err: err}
	}
	if s.listener != nil {
		return nil, socketError("listen", s.addr, syscall.EADDRINUSE)
	}
	s.listener = &listener{network: n, site: s, ready: sync.NewCond(&n.mu)}
	return s.listener, nil
}

// DialContext connects from loopback.
func (n *Network) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	return n.From(netip.MustParseAddr(loopback)).DialContext(ctx, network, address)
}

// From returns the network as seen by a host with another address.
func (n *Network) From(source netip.Addr) Transport { return host{n, source} }

type host struct {
	*Network
	source netip.Addr
}

func (h host) DialContext(ctx context.Context, network, address string) (conn net.Conn, err error) {
	late := ctx.Err()
	if late == nil {
		late = h.healed.until(ctx, func() bool {
			conn, err = h.connect(address)
			return conn != nil || err != nil
		})
	}
	if late != nil {
		return nil, &net.OpError{Op: "dial", Net: network, Err: late}
	}
	return conn, err
}

// connect returns nothing at all while the address is a black hole.
func (h host) connect(address string) (net.Conn, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	s, err := h.site(address)
	if err != nil || s.faults.blackHole {
		return nil, err
	}
	if s.listener == nil || s.faults.refuse {
		return nil, socketError("dial", s.addr, syscall.ECONNREFUSED)
	}
	l := newLink(h.Network, s, &net.TCPAddr{IP: h.source.AsSlice(), Port: h.nextPort()})
	s.links[l] = struct{}{}
	s.listener.backlog = append(s.listener.backlog, &l.ends[1])
	s.listener.ready.Signal()
	return &l.ends[0], nil
}

// Cut resets every connection to an address, with whatever is in transit.
func (n *Network) Cut(address string) {
	n.change(address, func(s *site) {
		for l := range s.links {
			l.cut()
		}
	})
}

// BlackHole makes every connection to an address half-open for good: writes
// succeed, and nothing arrives, not even a close. New dials hang until Heal.
func (n *Network) BlackHole(address string) {
	n.change(address, func(s *site) { s.faults.blackHole = true })
}

// Refuse rejects new connections until Heal, and leaves the open ones.
func (n *Network) Refuse(address string) { n.change(address, func(s *site) { s.faults.refuse = true }) }

// Stall holds all data until Heal, so that writers block once buffers are full.
func (n *Network) Stall(address string) { n.change(address, func(s *site) { s.faults.stall = true }) }

// Delay makes what is written take d to arrive, each way, until Heal.
func (n *Network) Delay(address string, d time.Duration) {
	n.change(address, func(s *site) { s.faults.delay = d })
}

// Heal ends the faults of an address.
func (n *Network) Heal(address string) { n.change(address, func(s *site) { s.faults = faults{} }) }

func (n *Network) change(address string, change func(*site)) {
	defer n.healed.notify()
	n.mu.Lock()
	defer n.mu.Unlock()
	s, err := n.site(address)
	if err != nil {
		panic("testkit: " + err.Error())
	}
	change(s)
	for l := range s.links {
		l.suffer(s.faults)
	}
}

func socketError(op string, addr net.Addr, errno syscall.Errno) error {
	return &net.OpError{Op: op, Net: "tcp", Addr: addr, Err: os.NewSyscallError(op, errno)}
}

type listener struct {
	network *Network
	site    *site
	ready   *sync.Cond
	backlog []*pipe
}

func (l *listener) Addr() net.Addr { return l.site.addr }

func (l *listener) Accept() (net.Conn, error) {
	l.network.mu.Lock()
	defer l.network.mu.Unlock()
	for l.site.listener == l {
		if len(l.backlog) > 0 {
			conn := l.backlog[0]
			l.backlog[0], l.backlog = nil, l.backlog[1:]
			return conn, nil
		}
		l.ready.Wait()
	}
	return nil, &net.OpError{Op: "accept", Net: "tcp", Addr: l.Addr(), Err: net.ErrClosed}
}

func (l *listener) Close() error {
	l.network.mu.Lock()
	defer l.network.mu.Unlock()
	if l.site.listener != l {
		return net.ErrClosed
	}
	for _, conn := range l.backlog {
		conn.link.cut()
		delete(l.site.links, conn.link)
	}
	l.site.listener, l.backlog = nil, nil
	l.ready.Broadcast()
	return nil
}

func orTCP(transport Transport) Transport { return cmp.Or[Transport](transport, TCP{}) }

func orFreePort(address string) string { return cmp.Or(address, loopback+":0") }

// boundAddress is the address that was asked for, with the port that 0 became.
func boundAddress(asked string, listener net.Listener) string {
	if _, port, _ := net.SplitHostPort(asked); port == "0" {
		return listener.Addr().String()
	}
	return asked
}
