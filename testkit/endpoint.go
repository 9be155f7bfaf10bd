package testkit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/shortwire-sms/shortwire/protocol"
)

// ErrNotConnected means that there was no connection, or that it ended first.
var ErrNotConnected = errors.New("not connected")

// LoginError is a refused login.
type LoginError struct {
	Status uint32
	// Name is the status as the protocol's documents write it.
	Name string
}

func (e *LoginError) Error() string { return "login refused: " + e.Name }

// side is what differs between a carrier and a tenant. Its methods run with the
// endpoint's lock held.
type side interface {
	// serve answers a request, or returns false if it does not serve that kind.
	serve(p *peer, request *protocol.PDU) bool
	answered(p *peer, c call, response *protocol.PDU)
	// batchDone follows each read's PDUs.
	batchDone(p *peer)
	lost(p *peer)
}

// endpoint is what a carrier and a tenant share. One lock, taken once for each
// read, guards it and all its connections.
type endpoint struct {
	side      side
	role      protocol.Role
	dialect   protocol.Dialect
	options   protocol.Options
	transport Transport
	patience  time.Duration
	ids       *protocol.IDSource
	// references ties the parts of long messages together.
	references atomic.Uint32

	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup
	changed signal

	mu sync.Mutex
	// now is when the lock was taken, which spares a clock reading a message.
	now      time.Time
	peers    map[int]*peer
	lastPeer int
	listener net.Listener
	err      error
	// scratch is the PDU being written.
	scratch protocol.PDU
}

// endpoints gives each its own process code, so that their ids differ.
var endpoints atomic.Uint32

func (e *endpoint) init(s side, role protocol.Role, dialect protocol.Dialect, options protocol.Options, transport Transport, patience time.Duration) error {
	if dialect == nil {
		return errors.New("the configuration has no Dialect")
	}
	if options == nil {
		options = dialect.NewOptions()
	}
	e.side, e.role, e.dialect, e.options = s, role, dialect, options
	e.transport, e.patience = orTCP(transport), cmp.Or(patience, DefaultPatience)
	e.ids = protocol.NewIDSource(uint16(endpoints.Add(1) % protocol.Codes))
	e.ctx, e.stop = context.WithCancel(context.Background())
	e.peers = map[int]*peer{}
	return nil
}

// do runs f with the lock held, and then wakes those who wait.
func (e *endpoint) do(f func()) {
	defer e.changed.notify()
	e.locked(f)
}

func (e *endpoint) locked(f func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.now = time.Now()
	f()
}

// read returns what f finds with the lock held.
func read[T any](e *endpoint, f func() T) (value T) {
	e.locked(func() { value = f() })
	return value
}

// later is do after d, unless the endpoint has closed by then.
func (e *endpoint) later(d time.Duration, f func()) {
	time.AfterFunc(d, func() {
		e.do(func() {
			if e.ctx.Err() == nil {
				f()
			}
		})
	})
}

// Wait blocks until done is true, asking again after each event.
func (e *endpoint) Wait(ctx context.Context, done func() bool) error {
	return e.changed.until(ctx, done)
}

// Err returns the first PDU that could not be read or written, as an error.
func (e *endpoint) Err() error { return read(e, func() error { return e.err }) }

func (e *endpoint) note(err error) {
	if e.err == nil {
		e.err = err
	}
}

// Cut resets every connection. It goes on listening.
func (e *endpoint) Cut() { e.do(e.cutAll) }

func (e *endpoint) cutAll() {
	for _, p := range e.sortedPeers() {
		p.cut()
	}
}

func (e *endpoint) sortedPeers() []*peer {
	return slices.SortedFunc(maps.Values(e.peers), func(a, b *peer) int { return a.number - b.number })
}

// Close ends every connection and goroutine, for good.
func (e *endpoint) Close() {
	e.stop()
	e.do(e.goDown)
	e.running.Wait()
}

func (e *endpoint) goDown() {
	if e.listener != nil {
		e.listener.Close()
		e.listener = nil
	}
	e.cutAll()
}

// listen returns the address that it took.
func (e *endpoint) listen(address string) (string, error) {
	listener, err := e.transport.Listen("tcp", address)
	if err != nil {
		return "", err
	}
	e.do(func() { e.listener = listener })
	e.running.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			e.do(func() {
				if p := e.adopt(conn); e.listener != listener {
					p.cut()
				}
			})
		}
	})
	return boundAddress(address, listener), nil
}

func (e *endpoint) adopt(conn net.Conn) *peer {
	e.lastPeer++
	p := &peer{endpoint: e, number: e.lastPeer, conn: conn, codec: e.dialect.NewCodec(e.role, e.options, e.ids)}
	e.peers[p.number] = p
	if e.ctx.Err() != nil {
		p.cut()
	} else {
		e.running.Go(p.readLoop)
	}
	return p
}

// dial connects and, given credentials, logs in. ready runs with the lock held,
// before any later PDU is served.
func (e *endpoint) dial(ctx context.Context, address string, login *protocol.Credentials, ready func(*peer)) error {
	ctx, cancel := context.WithTimeout(ctx, e.patience)
	defer cancel()
	conn, err := e.transport.DialContext(ctx, "tcp", address)
	if err != nil {
		return err
	}
	var p *peer
	e.do(func() {
		if p = e.adopt(conn); login == nil {
			ready(p)
		}
	})
	if login == nil {
		return nil
	}
	response, err := p.ask(ctx, &protocol.PDU{Kind: protocol.Login, Login: *login}, func(response *protocol.PDU) {
		if p.loggedIn = response.Status == 0; p.loggedIn {
			ready(p)
		}
	})
	if err == nil && response.Status != 0 {
		err = &LoginError{response.Status, e.dialect.StatusName(protocol.Login, response.Status)}
	}
	if err != nil {
		e.do(p.cut)
		return fmt.Errorf("%s: %w", address, err)
	}
	return nil
}
