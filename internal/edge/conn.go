package edge

import (
	"container/list"
	"context"
	"errors"
	"io"
	"net"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/shortwire-sms/shortwire/internal/transport"
)

const (
	// lingerFor is how long a client may go on sending a body that was refused.
	lingerFor = 10 * time.Second
	// discardRate is in bytes a second, for the node.
	discardRate  = 128 << 20
	discardChunk = 64 << 10
)

// Conn is an accepted connection. Its methods also work on nil, which has no bound.
type Conn struct {
	net.Conn
	all *Connections
	// stranger is guarded by all.mu.
	stranger *list.Element
	// claim has no holder until the connection is known. Its state counts from the start.
	claim   Claim
	buffers atomic.Pointer[Claim]
	known   atomic.Bool
	lingers atomic.Bool
}

// ConnOf finds the accepted connection under TLS and PROXY, or returns nil.
func ConnOf(conn net.Conn) *Conn {
	found, _ := transport.Socket(conn).(*Conn)
	return found
}

// KnownOverHTTP counts the connection as a tenant's. It reports false if the tenant
// has its share, and the connection is then still a stranger's. A connection that
// carries several tenants' requests counts as the first one's.
func (c *Conn) KnownOverHTTP(tenant string) bool {
	if c == nil || c.known.Load() {
		return true
	}
	c.all.mu.Lock()
	weight := c.all.httpWeight()
	c.all.mu.Unlock()
	return c.become(tenant, weight)
}

// KnownAsSession is KnownOverHTTP for a tenant's session.
func (c *Conn) KnownAsSession(tenant string) bool { return c == nil || c.become(tenant, 1) }

func (c *Conn) become(tenant string, weight int64) bool {
	cs := c.all
	h := cs.known.holderOf(tenant)
	cs.mu.Lock()
	open := !c.claim.Ended()
	if open {
		c.claim.holder, c.claim.owner = h, c
	}
	cs.mu.Unlock()
	if !open || !c.claim.Add(weight) {
		return false
	}
	c.Exempt()
	return true
}

// Exempt takes the connection from the strangers, and so a carrier's out of every bound.
func (c *Conn) Exempt() {
	if c != nil {
		c.known.Store(true)
		c.all.mu.Lock()
		defer c.all.mu.Unlock()
		c.all.forget(c)
	}
}

// Pin keeps the connection open while its request is served. It reports false if that is too late.
func (c *Conn) Pin() bool { return c == nil || c.claim.Pin() }

// Unpin undoes Pin.
func (c *Conn) Unpin() {
	if c != nil {
		c.claim.Unpin()
	}
}

// Used puts the connection behind its tenant's idle ones, for eviction.
func (c *Conn) Used() {
	if c != nil {
		c.claim.state.CompareAndSwap(idle, recentlyUsed)
	}
}

// Linger has Close wait for the peer to stop sending. Otherwise the system would
// reset the connection, and a client that is still writing would lose its answer.
func (c *Conn) Linger() {
	if c != nil {
		c.lingers.Store(true)
	}
}

// Evict implements Evicter.
func (c *Conn) Evict() { transport.Abort(c) }

// Close gives back all that the connection holds.
func (c *Conn) Close() error {
	if c.lingers.Swap(false) {
		c.all.endGrace(c)
		c.discardInput()
	}
	err := c.Conn.Close()
	c.all.mu.Lock()
	c.all.forget(c)
	c.claim.state.Store(ended)
	counted := c.claim.holder != nil
	c.all.mu.Unlock()
	if counted {
		c.claim.Close()
		c.buffers.Load().Close()
	}
	return err
}

func (c *Conn) discardInput() {
	ctx, cancel := context.WithTimeout(context.Background(), lingerFor)
	defer cancel()
	err := errors.Join(c.CloseWrite(), c.SetReadDeadline(time.Now().Add(lingerFor)))
	for err == nil {
		if _, err = io.CopyN(io.Discard, c.Conn, discardChunk); err == nil {
			err = c.all.discards.WaitN(ctx, discardChunk)
		}
	}
}

// CloseWrite ends the output, where the socket can.
func (c *Conn) CloseWrite() error {
	if socket, ok := c.Conn.(interface{ CloseWrite() error }); ok {
		return socket.CloseWrite()
	}
	return errors.ErrUnsupported
}

// SetLinger is how transport.Abort has Close drop what is unsent, and not wait.
func (c *Conn) SetLinger(seconds int) error {
	c.lingers.Store(false)
	if socket, ok := c.Conn.(interface{ SetLinger(seconds int) error }); ok {
		return socket.SetLinger(seconds)
	}
	return errors.ErrUnsupported
}

// SyscallConn implements syscall.Conn.
func (c *Conn) SyscallConn() (syscall.RawConn, error) {
	if socket, ok := c.Conn.(syscall.Conn); ok {
		return socket.SyscallConn()
	}
	return nil, errors.ErrUnsupported
}
