package testkit

import (
	"context"
	"io"
	"net"
	"sync"
	"time"
)

// Proxy relays real connections from a loopback port to a target, with the
// faults of a Network, through which it passes them.
type Proxy struct {
	front, back net.Listener
	network     *Network
	stop        context.CancelFunc
	running     sync.WaitGroup
}

// StartProxy listens on a free loopback port.
func StartProxy(target string) (*Proxy, error) {
	p := &Proxy{network: NewNetwork()}
	var err error
	if p.front, err = net.Listen("tcp", orFreePort("")); err != nil {
		return nil, err
	}
	if p.back, err = p.network.Listen("tcp", p.Address()); err != nil {
		p.front.Close()
		return nil, err
	}
	var ctx context.Context
	ctx, p.stop = context.WithCancel(context.Background())
	p.running.Go(func() { p.relay(ctx, p.front, p.network, p.Address()) })
	p.running.Go(func() { p.relay(ctx, p.back, TCP{}, target) })
	return p, nil
}

// Address is where to connect instead of the target.
func (p *Proxy) Address() string { return p.front.Addr().String() }

// Cut is Network.Cut.
func (p *Proxy) Cut() { p.network.Cut(p.Address()) }

// BlackHole is Network.BlackHole, but a new dial succeeds and then hears nothing.
func (p *Proxy) BlackHole() { p.network.BlackHole(p.Address()) }

// Refuse resets each new connection at once, until Heal.
func (p *Proxy) Refuse() { p.network.Refuse(p.Address()) }

// Stall is Network.Stall.
func (p *Proxy) Stall() { p.network.Stall(p.Address()) }

// Delay is Network.Delay.
func (p *Proxy) Delay(d time.Duration) { p.network.Delay(p.Address(), d) }

// Heal is Network.Heal.
func (p *Proxy) Heal() { p.network.Heal(p.Address()) }

// Close ends every connection and frees the port.
func (p *Proxy) Close() {
	p.stop()
	p.front.Close()
	p.back.Close()
	p.running.Wait()
}

func (p *Proxy) relay(ctx context.Context, from net.Listener, transport Transport, address string) {
	for {
		in, err := from.Accept()
		if err != nil {
			return
		}
		p.running.Go(func() {
			out, err := transport.DialContext(ctx, "tcp", address)
			if err != nil {
				abort(in)
				return
			}
			defer context.AfterFunc(ctx, func() { abort(in); abort(out) })()
			var back sync.WaitGroup
			back.Go(func() { forward(in, out) })
			forward(out, in)
			back.Wait()
		})
	}
}

func forward(to, from net.Conn) {
	if _, err := io.Copy(to, from); err != nil {
		abort(to)
		abort(from)
	}
	to.Close()
}

// abort closes a connection, with a reset if it is a real one.
func abort(conn net.Conn) {
	if socket, ok := conn.(*net.TCPConn); ok {
		_ = socket.SetLinger(0) // It fails only on a closed socket.
	}
	conn.Close()
}
