package api

import (
	"context"
	"net"
	"sync/atomic"
	"time"

	"github.com/shortwire-sms/shortwire/internal/edge"
	"github.com/shortwire-sms/shortwire/internal/transport"
)

// heldMemory is the memory that one request counts against its tenant, until its answer has been written.
type heldMemory struct {
	lane  *edge.Lane
	claim *edge.Claim
	bytes int
	conn  net.Conn
	// evicted ends when the memory has gone to another tenant.
	evicted   context.Context
	cancel    context.CancelFunc
	answering atomic.Bool
}

// heldMemoryKey stores a heldMemory among the request's user values, which fasthttp closes after the answer.
type heldMemoryKey struct{}

// Evict implements edge.Evicter. A request that has yet to be served can still be told why.
func (h *heldMemory) Evict() {
	if h.cancel(); h.answering.Load() {
		transport.Abort(h.conn)
	} else {
		_ = h.conn.SetReadDeadline(time.Now()) // On a closed connection, the read has failed anyway.
	}
}

// Close implements io.Closer.
func (h *heldMemory) Close() error {
	h.claim.Close()
	h.cancel()
	return nil
}

func (h *heldMemory) resize(bytes int) bool {
	if !h.claim.Add(int64(bytes - h.bytes)) {
		return false
	}
	h.bytes = bytes
	return true
}

// hold makes the request count as so many bytes in a lane.
func (r *requestMeter) hold(lane *edge.Lane, bytes int) *problem {
	if r.held == nil || r.held.lane != lane {
		r.releaseMemory()
		h := &heldMemory{lane: lane, conn: r.ctx.Conn()}
		h.evicted, h.cancel = context.WithCancel(context.Background())
		h.claim, r.held = lane.Bytes.Open(r.party, h), h
		r.ctx.SetUserValue(heldMemoryKey{}, h)
	}
	if !r.held.resize(bytes) {
		return tooManyBytes()
	}
	return nil
}

func (r *requestMeter) releaseMemory() {
	if r.held != nil {
		r.held.Close()
		r.held = nil
	}
}
