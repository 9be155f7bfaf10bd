package testkit

import (
	"io"
	"net"
	"os"
	"sync"
	"syscall"
	"time"
)

// pipeCapacity is how many unread bytes one direction holds.
const pipeCapacity = 256 << 10

// link is one connection. It waits on a sync.Cond, which a bubble counts as
// durably blocked.
type link struct {
	network *Network
	site    *site

	mu      sync.Mutex
	changed sync.Cond
	faults  faults
	reset   bool
	ends    [2]pipe
}

// pipe is one end of a link.
type pipe struct {
	link  *link
	other *pipe
	addr  *net.TCPAddr

	inbox    []packet
	buffered int
	// eof is whether the other end's close has reached this one.
	eof, closed                 bool
	readDeadline, writeDeadline time.Time
	writing                     bool
}

type packet struct {
	data []byte
	due  time.Time
}

func newLink(network *Network, s *site, source *net.TCPAddr) *link {
	l := &link{network: network, site: s, faults: s.faults}
	l.changed.L = &l.mu
	l.ends[0] = pipe{link: l, other: &l.ends[1], addr: source}
	l.ends[1] = pipe{link: l, other: &l.ends[0], addr: s.addr}
	return l
}

func (l *link) update(change func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change()
	l.changed.Broadcast()
}

func (l *link) cut() {
	l.update(func() {
		l.reset = true
		l.ends[0].discard()
		l.ends[1].discard()
	})
}

func (l *link) suffer(f faults) {
	l.update(func() {
		f.blackHole = f.blackHole || l.faults.blackHole
		l.faults = f
	})
}

// wait blocks until something changes, or until a time that is not zero.
func (l *link) wait(until time.Time) {
	if !until.IsZero() {
		defer time.AfterFunc(time.Until(until), func() { l.update(func() {}) }).Stop()
	}
	l.changed.Wait()
}

func (p *pipe) discard() { p.inbox, p.buffered = nil, 0 }

func (p *pipe) failure(op string, deadline time.Time) error {
	switch {
	case p.closed:
		return &net.OpError{Op: op, Net: "tcp", Addr: p.other.addr, Err: net.ErrClosed}
	case p.link.reset:
		return socketError(op, p.other.addr, syscall.ECONNRESET)
	case !deadline.IsZero() && !time.Now().Before(deadline):
		return &net.OpError{Op: op, Net: "tcp", Addr: p.other.addr, Err: os.ErrDeadlineExceeded}
	}
	return nil
}

func (p *pipe) Read(buf []byte) (int, error) {
	p.link.mu.Lock()
	defer p.link.mu.Unlock()
	for {
		if err := p.failure("read", p.readDeadline); err != nil || len(buf) == 0 {
			return 0, err
		}
		until := p.readDeadline
		switch {
		case p.link.faults.stall:
		case len(p.inbox) > 0:
			if n := p.take(buf); n > 0 {
				return n, nil
			}
			if due := p.inbox[0].due; until.IsZero() || due.Before(until) {
				until = due
			}
		case p.eof:
			return 0, io.EOF
		}
		p.link.wait(until)
	}
}

// take copies what has arrived.
func (p *pipe) take(buf []byte) (n int) {
	now := time.Now()
	for len(p.inbox) > 0 && n < len(buf) && !p.inbox[0].due.After(now) {
		first := &p.inbox[0]
		copied := copy(buf[n:], first.data)
		n += copied
		if first.data = first.data[copied:]; len(first.data) == 0 {
			first.data, p.inbox = nil, p.inbox[1:]
		}
	}
	if p.buffered -= n; p.buffered == 0 {
		p.discard()
	}
	if n > 0 && p.other.writing {
		p.link.changed.Broadcast()
	}
	return n
}

func (p *pipe) Write(data []byte) (n int, err error) {
	l := p.link
	l.mu.Lock()
	defer l.mu.Unlock()
	// As on a socket, two writes never interleave.
	for p.writing {
		l.changed.Wait()
	}
	p.writing = true
	defer func() { p.writing = false; l.changed.Broadcast() }()
	for {
		if err := p.failure("write", p.writeDeadline); err != nil {
			return n, err
		}
		if l.faults.blackHole {
			return len(data), nil
		}
		if p.other.closed {
			return n, socketError("write", p.other.addr, syscall.EPIPE)
		}
		if size := min(len(data)-n, pipeCapacity-p.other.buffered); size > 0 {
			p.other.inbox = append(p.other.inbox, packet{append([]byte(nil), data[n:n+size]...), time.Now().Add(l.faults.delay)})
			p.other.buffered += size
			n += size
			l.changed.Broadcast()
		}
		if n == len(data) {
			return n, nil
		}
		l.wait(p.writeDeadline)
	}
}

func (p *pipe) Close() (err error) {
	l, finished := p.link, false
	l.update(func() {
		if p.closed {
			err = p.failure("close", time.Time{})
			return
		}
		p.closed, p.other.eof, finished = true, !l.faults.blackHole, p.other.closed
		p.discard()
	})
	if finished {
		l.network.mu.Lock()
		defer l.network.mu.Unlock()
		delete(l.site.links, l)
	}
	return err
}

func (p *pipe) LocalAddr() net.Addr  { return p.addr }
func (p *pipe) RemoteAddr() net.Addr { return p.other.addr }

func (p *pipe) SetDeadline(t time.Time) error {
	p.link.update(func() { p.readDeadline, p.writeDeadline = t, t })
	return nil
}

func (p *pipe) SetReadDeadline(t time.Time) error {
	p.link.update(func() { p.readDeadline = t })
	return nil
}

func (p *pipe) SetWriteDeadline(t time.Time) error {
	p.link.update(func() { p.writeDeadline = t })
	return nil
}
