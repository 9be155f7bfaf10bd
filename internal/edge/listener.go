package edge

import (
	"errors"
	"net"
	"sync/atomic"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/transport"
)

const (
	// acceptPause is the wait after a failed accept, such as one for want of descriptors.
	acceptPause = 20 * time.Millisecond
	// roomPoll spaces the tries of a new connection to find room.
	roomPoll = 5 * time.Millisecond
)

// Listen is transport.Listen for a port whose connections are bounded, from before any
// PROXY header or TLS handshake. Its Accept fails only once it is closed.
func (cs *Connections) Listen(n transport.Network, address string, gate model.Gate) (net.Listener, error) {
	return transport.Listen(bounded{n, cs}, address, gate)
}

type bounded struct {
	transport.Network
	all *Connections
}

func (b bounded) Listen(network, address string) (net.Listener, error) {
	inner, err := b.Network.Listen(network, address)
	if err != nil {
		return nil, err
	}
	return &listener{Listener: inner, all: b.all}, nil
}

type listener struct {
	net.Listener
	all    *Connections
	closed atomic.Bool
}

func (l *listener) Accept() (net.Conn, error) {
	for {
		socket, err := l.Listener.Accept()
		switch {
		case err == nil:
			return l.admit(socket)
		case errors.Is(err, net.ErrClosed):
			return nil, err
		}
		l.all.noisy.Error().Err(err).Stringer("listen", l.Addr()).Msg("cannot accept a connection, and will try again")
		l.all.shed()
		time.Sleep(acceptPause)
	}
}

// admit waits for room. Meanwhile further connections wait in the system's backlog.
func (l *listener) admit(socket net.Conn) (net.Conn, error) {
	c := &Conn{Conn: socket, all: l.all}
	for !l.all.tryAdmit(c) {
		if time.Sleep(roomPoll); l.closed.Load() {
			socket.Close()
			return nil, net.ErrClosed
		}
	}
	return c, nil
}

func (l *listener) Close() error {
	l.closed.Store(true)
	return l.Listener.Close()
}
