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
	session *session
	conn    *connection
	lease   *lease
	// written counts the outcomes that end parts which reached the socket.
	written int
	err     error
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
		b.session.post(b)
	}
	return b
}}

func (s *session) newBatch() *batch {
	b := batches.Get().(*batch)
	b.session, b.conn, b.lease = s, s.conn, s.lease
	return b
}

// batch returns the turn's batch.
func (s *session) batch() *batch {
	if s.turn.batch == nil {
		s.turn.batch = s.newBatch()
	}
	return s.turn.batch
}

// submitBatch returns the turn's batch of submits. They are kept apart, as the
// ledger may have them wait for the rest.
func (s *session) submitBatch() *batch {
	if s.turn.submits == nil {
		s.turn.submits = s.newBatch()
	}
	return s.turn.submits
}

func (b *batch) owe(a answer) {
	b.answers = append(b.answers, a)
	b.conn.owed++
}

func (s *session) postBatch() {
	t := s.turn
	for _, b := range [...]*batch{t.batch, t.submits} {
		if b != nil {
			s.account.gateway.env.Committer.Post(&b.work)
		}
	}
	t.batch, t.submits = nil, nil
}

// stored answers what a commit has made safe, or refuses what it has not.
func (s *session) stored(b *batch) {
	if b.lease != nil {
		b.lease.stored(b.written, b.err, s.turn.now)
	}
	if b.conn != nil && b.conn == s.conn {
		b.conn.owed -= len(b.answers)
		accepted := 0
		for i := range b.answers {
			response := s.responseTo(&b.answers[i], b)
			if response.Status == 0 {
				accepted++
			}
			s.respond(response)
		}
		s.account.meters.Load().accepted.Add(accepted)
		s.account.meters.Load().refused.Add(len(b.answers) - accepted)
	}
	if b.err == nil { // Otherwise the committer may still hold the outcomes.
		b.recycle()
	}
}

func (s *session) responseTo(a *answer, b *batch) *protocol.PDU {
	switch {
	case b.err != nil:
		return s.refusal(a.request, protocol.Unavailable)
	case a.request.Kind == protocol.Submit:
		return s.submitResponse(a, b.work.Submits[a.first:a.first+a.count])
	default:
		return s.turn.newResponse(a.request, 0)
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
