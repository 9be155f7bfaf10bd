package api

import (
	"bytes"
	"context"
	"io"
	"net/http"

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

// who is the name under which the request counts against the node's bounds.
func (c *call) who() string {
	if c.tenant == nil {
		return c.party
	}
	return c.tenant.Name
}

func (c *call) laneFor(size int) *edge.Lane {
	if size > maxRequest {
		return &c.bounds.Batches
	}
	return &c.bounds.Requests
}

// holdRequest counts a request of some size, at cost bytes for each of its own.
func (c *call) holdRequest(size, cost int) *problem {
	if size <= freeSize {
		return nil
	}
	return c.hold(c.laneFor(size), size*cost)
}

// holdRecipients counts a list of numbers, which takes more than its size tells.
func (c *call) holdRecipients(body *view.Send) *problem {
	if c.held == nil {
		return nil
	}
	recipients := len(body.To)
	for i := range body.Messages {
		recipients += len(body.Messages[i].To)
	}
	return c.hold(c.held.lane, max(c.held.bytes, c.size+min(recipients, view.MaxBatch)*recipientCost))
}

// countBodies counts a message's bodies, since each recipient's is stored. m may be nil.
func (c *call) countBodies(m *message.Message) *problem {
	if m == nil || len(m.Steps) == 0 {
		return nil
	}
	if c.bodyBytes += len(m.Content.Body) + m.Details.Size(); c.bodyBytes > view.MaxWeight {
		return newProblem(http.StatusRequestEntityTooLarge, "body_too_large", "",
			"the messages of one request may have %d bytes in all, counted for each recipient; send fewer at once", view.MaxWeight)
	}
	if c.held == nil || c.held.bytes >= 2*c.bodyBytes {
		return nil
	}
	return c.hold(c.held.lane, 3*c.bodyBytes)
}

// countConnection makes the connection the tenant's. Past the tenant's share it still
// serves one small message, and then closes.
func (c *call) countConnection(smallMessage bool) *problem {
	if c.conn.KnownOverHTTP(c.who()) {
		return nil
	}
	if c.SetConnectionClose(); smallMessage {
		return nil
	}
	return tooManyConnections()
}

// readBody reads no more at a time than has been counted.
func (c *call) readBody(limit int) *problem {
	if !c.unread {
		c.size = len(c.PostBody())
		return nil
	}
	length := c.Request.Header.ContentLength()
	var body bytes.Buffer
	for room := max(length, freeSize); ; room = min(2*room, limit) {
		if p := c.holdRequest(room, bodyCost); p != nil {
			return p
		}
		body.Grow(room - body.Len() + bytes.MinRead + 1)
		_, err := body.ReadFrom(io.LimitReader(c.RequestBodyStream(), int64(room-body.Len()+1)))
		switch {
		case c.held != nil && c.held.claim.Ended():
			return tooManyBytes()
		case err != nil || body.Len() < length:
			return unreadable(err)
		case body.Len() <= room:
			c.Request.SetBodyRaw(body.Bytes())
			c.size, c.unread = body.Len(), false
			return nil
		case room >= limit:
			return tooLarge()
		}
	}
}

// awaitTurns waits until the request may use the store, if reads is set, and be
// decoded. From then on nothing is taken from it until it has its answer.
func (c *call) awaitTurns(reads *edge.Turns) *problem {
	ctx := context.Background()
	if c.held != nil {
		ctx = c.held.evicted
	}
	var err error
	if reads != nil {
		c.readTurn, err = reads.Take(ctx, c.who())
	}
	if err == nil && c.held != nil {
		c.decodeTurn, err = c.held.lane.Turns.Take(ctx, c.who())
	}
	switch {
	case c.held != nil && !c.held.claim.Pin():
		return tooManyBytes()
	case err != nil:
		return (*problem)(view.TooManyRequests())
	case !c.conn.Pin():
		return tooManyConnections()
	}
	return nil
}

// Decoded ends the request's turn at the processor, before it waits for the store.
func (c *call) Decoded() { c.decodeTurn.End() }

// holdAnswer counts the answer in place of the request, for a client that is slow to read it.
func (c *call) holdAnswer() {
	if c.Response.IsBodyStream() { // It counts its own pieces.
		c.held.answering.Store(true)
		c.held.claim.Unpin()
		return
	}
	size := len(c.Response.Body())
	if size <= freeAnswer {
		c.releaseMemory()
		return
	}
	lane := c.laneFor(size)
	if c.held != nil {
		lane = c.held.lane
	}
	// The answer to a change is never withheld.
	if p := c.hold(lane, size); p != nil && c.changesNothing {
		p.write(c.RequestCtx)
	}
	c.held.answering.Store(true)
	c.held.claim.Unpin()
}

// finish gives back what the request no longer needs once it has its answer.
func (c *call) finish() {
	if c.cancel != nil {
		c.cancel()
	}
	c.decodeTurn.End()
	c.readTurn.End()
	if c.unread {
		c.conn.Linger()
	}
	if c.held != nil {
		c.Request.ResetBody()
	}
	// An eviction may still be about to interrupt a read.
	if c.unread || c.held != nil && c.held.claim.Ended() {
		c.SetConnectionClose()
	}
	c.holdAnswer()
	c.conn.Unpin()
}
