package socket

import (
	"errors"
	"net"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/shortwire-sms/shortwire/internal/edge"
)

const (
	// MaxPending is the most bytes that may wait for a slow peer.
	MaxPending = 16 << 20
	// freePending may wait without counting against the tenant.
	freePending = 16 << 10
	// maxPooled keeps the buffer that a slow peer has grown out of the pool.
	maxPooled = 256 << 10
)

// ErrStalled means that the peer does not take what is written.
var ErrStalled = errors.New("the peer has stopped reading")

var outputs = sync.Pool{New: func() any { return new([]byte) }}

// Writer sends all that has gathered in one write, with a goroutine only while
// that has to wait. Its methods never block.
type Writer struct {
	conn    net.Conn
	timeout time.Duration
	ended   func(error)

	mu                     sync.Mutex
	pending                *[]byte
	running, closing, over bool
	// waiting counts the bytes that are pending or being written, and reserved those counted for them.
	waiting, reserved int32
}

// NewWriter returns a writer that allows timeout for each write. It calls ended
// once: with the error that stopped it, or with net.ErrClosed after Close.
func NewWriter(conn net.Conn, timeout time.Duration, ended func(error)) *Writer {
	return &Writer{conn: conn, timeout: timeout, ended: ended}
}

// Queue keeps a copy of data for the next Flush.
func (w *Writer) Queue(data []byte) {
	w.mu.Lock()
	if w.closing || w.over {
		w.mu.Unlock()
		return
	}
	if w.pending == nil {
		w.pending = outputs.Get().(*[]byte)
	}
	// What is queued while nothing waits is usually written at once.
	overflow := len(*w.pending)+len(data) > MaxPending || !w.count(len(data), w.running)
	if !overflow {
		*w.pending = append(*w.pending, data...)
	}
	w.mu.Unlock()
	if overflow {
		w.end(ErrStalled)
	}
}

// count notes n more bytes that wait, or fewer, and reports whether the tenant has room for them.
func (w *Writer) count(n int, reserve bool) bool {
	if w.waiting += int32(n); !reserve {
		return true
	}
	// A buffer that grows may be twice as large as its content.
	wanted := 2 * max(w.waiting-freePending, 0)
	if wanted != w.reserved && !edge.ConnOf(w.conn).Reserve(int(wanted-w.reserved)) {
		return false
	}
	w.reserved = wanted
	return true
}

// Flush sends what is queued. What a socket takes at once costs no goroutine.
func (w *Writer) Flush() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.pending == nil || w.running {
		return
	}
	written := offer(w.conn, *w.pending)
	w.count(-written, false)
	if rest := (*w.pending)[written:]; len(rest) > 0 {
		*w.pending = (*w.pending)[:copy(*w.pending, rest)]
		w.wake()
	} else {
		recycle(w.pending)
		w.pending = nil
	}
}

// offer writes as much as a plain socket takes without waiting. A failure is left
// for the ordinary write that follows to meet.
func offer(conn net.Conn, data []byte) (written int) {
	if socket, plain := conn.(syscall.Conn); plain {
		if raw, err := socket.SyscallConn(); err == nil {
			_ = raw.Control(func(fd uintptr) { written, _ = syscall.Write(int(fd), data) })
		}
	}
	return max(written, 0)
}

func recycle(buffer *[]byte) {
	if cap(*buffer) <= maxPooled {
		*buffer = (*buffer)[:0]
		outputs.Put(buffer)
	}
}

// Close closes the connection once what is queued has been written.
func (w *Writer) Close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.closing = true
	w.wake()
}

func (w *Writer) wake() {
	if !w.running {
		w.running = true
		go w.run()
	}
}

func (w *Writer) run() {
	for sent := 0; ; {
		w.mu.Lock()
		if !w.count(-sent, true) {
			w.mu.Unlock()
			w.end(ErrStalled)
			return
		}
		batch, closing := w.pending, w.closing
		w.pending, w.running = nil, batch != nil || closing
		w.mu.Unlock()
		if batch == nil {
			if closing {
				w.conn.Close()
				w.end(net.ErrClosed)
			}
			return
		}
		sent = len(*batch)
		if err := w.send(batch); err != nil {
			w.end(err)
			return
		}
	}
}

func (w *Writer) send(batch *[]byte) error {
	_ = w.conn.SetWriteDeadline(time.Now().Add(w.timeout)) // On a closed connection, the write fails too.
	_, err := w.conn.Write(*batch)
	recycle(batch)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return ErrStalled
	}
	return err
}

func (w *Writer) end(err error) {
	w.mu.Lock()
	first := !w.over
	w.over, w.pending = true, nil
	w.mu.Unlock()
	if first {
		w.ended(err)
	}
}
