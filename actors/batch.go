package actors

import (
	"sync"

	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/protocol"
)

// batch is one committer.Work, with the answers that wait for its commit.
type batch struct {
	work    committer.Work
	answers []answer
	// replyTo is told of the commit.
	replyTo *handle
	conn    *connection
	sender  *sender
	// written counts the outcomes that end parts which reached the socket.
	written int
	// unstored counts the submits that count against their tenant until the commit.
	unstored int
	err      error
}

// answer is a response that we owe.
type answer struct {
	request protocol.Request
	// A submit became work.Submits[first:first+count], and is answered with id.
	first, count int
	id           string
	// to is set when the response can refuse some recipients only. It is parallel to those submits.
	to      []string
	refused []protocol.RefusedRecipient
}

var batches = sync.Pool{New: func() any {
	b := new(batch)
	b.work.Done = func(err error) {
		b.err = err
		b.countUnstored(-b.unstored)
		b.replyTo.post(b)
	}
	return b
}}

func (t *step) newBatch() *batch {
	b, s := batches.Get().(*batch), t.session
	b.replyTo, b.conn, b.sender = s.handle, s.conn, s.sender
	return b
}

// batch returns the step's batch of outcomes, receipts and replies.
func (t *step) batch() *batch {
	if t.general == nil {
		t.general = t.newBatch()
	}
	return t.general
}

// submitBatch returns the step's batch of submits. They are kept apart, as the
// committer may put other work first.
func (t *step) submitBatch() *batch {
	if t.submits == nil {
		t.submits = t.newBatch()
	}
	return t.submits
}

func (t *step) postBatches() {
	for _, b := range [...]*batch{t.general, t.submits} {
		if b != nil {
			t.session.account.gateway.env.Committer.Post(&b.work)
		}
	}
	t.general, t.submits = nil, nil
}

func (b *batch) owe(a answer) {
	b.answers = append(b.answers, a)
	b.conn.owed++
	b.countUnstored(a.count)
}

func (b *batch) countUnstored(n int) {
	a := b.replyTo.account
	if tenant, ok := a.side.(*tenantAccount); ok && n != 0 {
		b.unstored += n
		a.gateway.env.Bounds.Unstored.Add(&tenant.unstored, n)
	}
}

// alwaysOwed is how many requests of a connection may wait for the store whatever
// its tenant's others do, so that one which carries only codes is never refused.
const alwaysOwed = 8

// overShare reports whether the tenant has too many messages waiting for a commit.
func (n *tenantSession) overShare() bool {
	s := n.session
	return s.conn.owed >= alwaysOwed && !s.account.gateway.env.Bounds.Unstored.Admits(s.step.settings.tenant.Name, &n.tenant.unstored)
}

// stored answers what a commit has made safe, or refuses what it has not.
func (b *batch) stored(s *session) {
	if b.sender != nil {
		b.sender.stored(b.written, b.err, s.step.now)
	}
	b.recordRefused(s.account.gateway.env.Admission, s.step.now)
	if b.conn != nil && b.conn == s.conn {
		b.conn.owed -= len(b.answers)
		accepted := 0
		for i := range b.answers {
			response := b.responseTo(&b.answers[i])
			if response.Status == 0 {
				accepted++
			}
			b.conn.respond(response)
		}
		s.meters().accepted.Add(accepted)
		s.meters().refused.Add(len(b.answers) - accepted)
	}
	if b.err == nil { // Otherwise the committer may still hold the outcomes.
		b.recycle()
	}
}

func (b *batch) responseTo(a *answer) *protocol.PDU {
	switch {
	case b.err != nil:
		return b.conn.refusal(a.request, protocol.Unavailable)
	case a.request.Kind == protocol.Submit:
		return submitResponse(b.conn, a, b.work.Submits[a.first:a.first+a.count])
	default:
		return b.conn.session.step.newResponse(a.request, 0)
	}
}

func (b *batch) recycle() {
	w := &b.work
	*b = batch{answers: emptied(b.answers), work: committer.Work{
		Submits: emptied(w.Submits), Outcomes: emptied(w.Outcomes), Receipts: emptied(w.Receipts),
		Replies: emptied(w.Replies), Done: w.Done,
	}}
	batches.Put(b)
}

func emptied[T any](items []T) []T {
	clear(items)
	return items[:0]
}
