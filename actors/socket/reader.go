// Package socket reads whole frames from a connection and writes to it in
// batches. It holds large buffers only while data flows.
package socket

import (
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"time"

	"github.com/shortwire-sms/shortwire/internal/edge"
)

const (
	// smallBuffer fits a login, a probe or a few responses.
	smallBuffer = 160
	largeBuffer = 64 << 10
	// freeBuffer is what any connection may have without counting it.
	freeBuffer = 4 << 10
	// keepLargeFor is how long a large buffer is kept before the need is tested again.
	keepLargeFor = time.Second
)

var largeBuffers = sync.Pool{New: func() any { return new([largeBuffer]byte) }}

// ErrFraming means that the stream cannot be cut into frames.
var ErrFraming = errors.New("the peer is not speaking this protocol; check the port, the protocol and TLS")

// ErrNoRoom means that a long frame came before a login, or from a tenant that has its share of buffers.
var ErrNoRoom = errors.New("there is no room for so long a frame")

// Framer tells the length of the frame that buf begins with, or 0 if it cannot yet.
type Framer interface {
	FrameLength(buf []byte) (int, error)
}

// Reader cuts a stream into frames. It owns the connection's read deadline.
type Reader struct {
	conn   net.Conn
	memory *edge.Conn
	framer Framer
	// buf holds what is unread. It is the start of small, of large, or of a
	// buffer made to measure, for which reserved bytes are counted.
	buf   []byte
	large *[largeBuffer]byte
	// flowing is set while reads are worth a large buffer.
	flowing  bool
	reserved int32
	err      error
	small    [smallBuffer]byte
}

// NewReader returns a reader of conn.
func NewReader(conn net.Conn, framer Framer) *Reader {
	r := &Reader{conn: conn, memory: edge.ConnOf(conn), framer: framer}
	r.buf = r.small[:0]
	return r
}

// Peek waits for at least one whole frame, and returns all that have arrived.
// They are valid until Discard. Frames that came before a fault are returned first.
func (r *Reader) Peek() ([]byte, error) {
	for {
		whole, next, err := r.scan()
		switch {
		case whole > 0:
			return r.buf[:whole], nil
		case err != nil:
			return nil, fmt.Errorf("%w: %w", ErrFraming, err)
		case r.err != nil:
			return nil, r.err
		}
		if !r.resize(max(next, len(r.buf)+1)) {
			return nil, ErrNoRoom
		}
		r.fill()
	}
}

// Discard drops the first n bytes that Peek returned.
func (r *Reader) Discard(n int) { r.buf = r.buf[:copy(r.buf, r.buf[n:])] }

// scan returns the length of the whole frames, and of the one after if known.
func (r *Reader) scan() (whole, next int, err error) {
	for {
		next, err = r.framer.FrameLength(r.buf[whole:])
		if err != nil || next == 0 || whole+next > len(r.buf) {
			return whole, next, err
		}
		whole += next
	}
}

// resize moves what is unread to the right buffer for need bytes, if there is room for it.
func (r *Reader) resize(need int) bool {
	switch {
	case need <= smallBuffer && !r.flowing:
		if r.large != nil {
			defer r.returnLarge()
		}
		return cap(r.buf) == smallBuffer || r.moveTo(r.small[:0], 0)
	case need <= largeBuffer && r.borrowLarge():
		return cap(r.buf) == largeBuffer || r.moveTo(r.large[:0], 0)
	}
	size := max(need, freeBuffer)
	return size <= cap(r.buf) || r.moveTo(make([]byte, 0, size), size-freeBuffer)
}

func (r *Reader) moveTo(buffer []byte, reserve int) bool {
	if !r.memory.Reserve(reserve - int(r.reserved)) {
		return false
	}
	r.buf, r.reserved = append(buffer, r.buf...), int32(reserve)
	return true
}

func (r *Reader) borrowLarge() bool {
	if r.large == nil && r.memory.Borrow(largeBuffer) {
		r.large = largeBuffers.Get().(*[largeBuffer]byte)
	}
	return r.large != nil
}

func (r *Reader) returnLarge() {
	largeBuffers.Put(r.large)
	r.large = nil
	r.memory.Reserve(-largeBuffer)
}

func (r *Reader) fill() {
	n, err := r.conn.Read(r.buf[len(r.buf):cap(r.buf)])
	r.buf = r.buf[:len(r.buf)+n]
	// Setting a deadline fails only on a closed connection, which the next read reports.
	switch {
	case err == nil:
		if !r.flowing && len(r.buf) >= smallBuffer {
			r.flowing = true
			_ = r.conn.SetReadDeadline(time.Now().Add(keepLargeFor))
		}
	case r.flowing && errors.Is(err, os.ErrDeadlineExceeded):
		r.flowing = false
		_ = r.conn.SetReadDeadline(time.Time{})
	default:
		r.err = err
	}
}
