package api

import (
	"bytes"
	"context"
	"io"
	"net/http"

	"github.com/valyala/fasthttp"

	"github.com/shortwire-sms/shortwire/internal/edge"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

const (
	// A request of up to freeSize counts against no bound, so a code passes whatever else goes on.
	freeSize = 1 << 10
	// An answer of up to freeAnswer fits the connection's own buffer.
	freeAnswer = 4 << 10
	// Above maxRequest, a request is a batch.
	maxRequest = 16 << 10

	// A body and what is decoded from it take about bodyCost times its size, and a
	// recipient's message recipientCost bytes, however short its number.
	bodyCost      = 8
	recipientCost = 768
	// formCost is bodyCost for a form that may be nothing but numbers.
	formCost = recipientCost / 16
)

func tooManyBytes() *problem {
	return newProblem(http.StatusTooManyRequests, "too_many_bytes", "",
		"your requests and answers under way take your share of the gateway's memory; send fewer at once")
}

func tooManyConnections() *problem {
	return newProblem(http.StatusTooManyRequests, "too_many_connections", "", "you have your share of the gateway's connections; close some")
}

// requestMeter counts one request's connection, memory and turns against the node's bounds.
type requestMeter struct {
	ctx    *fasthttp.RequestCtx
	bounds *edge.Bounds
	conn   *edge.Conn
	// party is whose share the request uses: a tenant's name, or edge.Strangers until that is known.
	party string

	// unread is set while some of the body has yet to come. size is its length after that.
	unread bool
	size   int
	// bodyBytes is what its messages will take in the media other than SMS.
	bodyBytes int
	// changesNothing is set when the answer may be withheld.
	changesNothing       bool
	held                 *heldMemory
	readTurn, decodeTurn edge.Turn
}

func (r *requestMeter) laneFor(size int) *edge.Lane {
	if size > maxRequest {
		return &r.bounds.Batches
	}
	return &r.bounds.Requests
}

// holdRequest counts a request of some size, at cost bytes for each of its own.
func (r *requestMeter) holdRequest(size, cost int) *problem {
	if size <= freeSize {
		return nil
	}
	return r.hold(r.laneFor(size), size*cost)
}

// holdRecipients counts a list of numbers, which takes more than its size tells.
func (r *requestMeter) holdRecipients(body *view.Send) *problem {
	if r.held == nil {
		return nil
	}
	recipients := len(body.To)
	for i := range body.Messages {
		recipients += len(body.Messages[i].To)
	}
	return r.hold(r.held.lane, max(r.held.bytes, r.size+min(recipients, view.MaxBatch)*recipientCost))
}

// countBodies counts a message's bodies, since each recipient's is stored. m may be nil.
func (r *requestMeter) countBodies(m *message.Message) *problem {
	if m == nil || len(m.Steps) == 0 {
		return nil
	}
	if r.bodyBytes += len(m.Content.Body) + m.Details.Size(); r.bodyBytes > view.MaxWeight {
		return newProblem(http.StatusRequestEntityTooLarge, "body_too_large", "",
			"the messages of one request may have %d bytes in all, counted for each recipient; send fewer at once", view.MaxWeight)
	}
	if r.held == nil || r.held.bytes >= 2*r.bodyBytes {
		return nil
	}
	return r.hold(r.held.lane, 3*r.bodyBytes)
}

// countConnection makes the connection the tenant's. Past the tenant's share it still
// serves one small message, and then closes.
func (r *requestMeter) countConnection(smallMessage bool) *problem {
	if r.conn.KnownOverHTTP(r.party) {
		return nil
	}
	if r.ctx.SetConnectionClose(); smallMessage {
		return nil
	}
	return tooManyConnections()
}

// readBody reads no more at a time than has been counted.
func (r *requestMeter) readBody(limit int) *problem {
	if !r.unread {
		r.size = len(r.ctx.PostBody())
		return nil
	}
	length := r.ctx.Request.Header.ContentLength()
	var body bytes.Buffer
	for room := max(length, freeSize); ; room = min(2*room, limit) {
		if p := r.holdRequest(room, bodyCost); p != nil {
			return p
		}
		body.Grow(room - body.Len() + bytes.MinRead + 1)
		_, err := body.ReadFrom(io.LimitReader(r.ctx.RequestBodyStream(), int64(room-body.Len()+1)))
		switch {
		case r.held != nil && r.held.claim.Ended():
			return tooManyBytes()
		case err != nil || body.Len() < length:
			return unreadable(err)
		case body.Len() <= room:
			r.ctx.Request.SetBodyRaw(body.Bytes())
			r.size, r.unread = body.Len(), false
			return nil
		case room >= limit:
			return tooLarge()
		}
	}
}

// awaitTurns waits until the request may use the store, if reads is set, and be
// decoded. From then on nothing is taken from it until it has its answer.
func (r *requestMeter) awaitTurns(reads *edge.Turns) *problem {
	ctx := context.Background()
	if r.held != nil {
		ctx = r.held.evicted
	}
	var err error
	if reads != nil {
		r.readTurn, err = reads.Take(ctx, r.party)
	}
	if err == nil && r.held != nil {
		r.decodeTurn, err = r.held.lane.Turns.Take(ctx, r.party)
	}
	switch {
	case r.held != nil && !r.held.claim.Pin():
		return tooManyBytes()
	case err != nil:
		return (*problem)(view.TooManyRequests())
	case !r.conn.Pin():
		return tooManyConnections()
	}
	return nil
}

// decoded ends the request's turn at the processor, before it waits for the store.
func (r *requestMeter) decoded() { r.decodeTurn.End() }

// holdAnswer counts the answer in place of the request, for a client that is slow to read it.
func (r *requestMeter) holdAnswer() {
	if r.ctx.Response.IsBodyStream() { // It counts its own pieces.
		r.held.answering.Store(true)
		r.held.claim.Unpin()
		return
	}
	size := len(r.ctx.Response.Body())
	if size <= freeAnswer {
		r.releaseMemory()
		return
	}
	lane := r.laneFor(size)
	if r.held != nil {
		lane = r.held.lane
	}
	// The answer to a change is never withheld.
	if p := r.hold(lane, size); p != nil && r.changesNothing {
		p.write(r.ctx)
	}
	r.held.answering.Store(true)
	r.held.claim.Unpin()
}

// finish gives back what the request no longer needs once it has its answer.
func (r *requestMeter) finish() {
	r.decodeTurn.End()
	r.readTurn.End()
	if r.unread {
		r.conn.Linger()
	}
	if r.held != nil {
		r.ctx.Request.ResetBody()
	}
	// An eviction may still be about to interrupt a read.
	if r.unread || r.held != nil && r.held.claim.Ended() {
		r.ctx.SetConnectionClose()
	}
	r.holdAnswer()
	r.conn.Unpin()
}
