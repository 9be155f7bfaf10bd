package committer

import (
	"context"
	"slices"
	"sync"

	"github.com/shortwire-sms/shortwire/internal/engine/history"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
)

const (
	// A receipt lost with a link is a recent one, so only the latest are asked about.
	askedPerLink    = 4096
	askedPerAccount = 16 * askedPerLink
	questionPage    = 512
)

// questions are the messages that an account's lost links had carried.
type questions struct {
	mu       sync.Mutex
	messages []protocol.ID
	ready    []Question
	// replacers belong to the committer's goroutine.
	replacers []replacer
}

func (q *questions) add(ids []protocol.ID) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.messages = append(q.messages, ids...)
	q.messages = q.messages[max(0, len(q.messages)-askedPerAccount):]
}

// take returns up to limit ready questions or, failing that, messages to look at.
func (q *questions) take(found []Question, limit int) ([]Question, []protocol.ID) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.ready = append(q.ready, found...); len(q.ready) > 0 {
		n := min(limit, len(q.ready))
		ready := q.ready[:n:n]
		q.ready = q.ready[n:]
		return ready, nil
	}
	n := min(questionPage, len(q.messages))
	ids := q.messages[:n:n]
	q.messages = q.messages[n:]
	return nil, ids
}

// latestIDs keeps the last askedPerLink ids, in no order.
type latestIDs struct {
	ids    []protocol.ID
	oldest int
}

func (l *latestIDs) push(id protocol.ID) {
	if len(l.ids) < askedPerLink {
		l.ids = append(l.ids, id)
	} else {
		l.ids[l.oldest], l.oldest = id, (l.oldest+1)%askedPerLink
	}
}

// Question is an accepted part that a carrier may be asked about.
type Question struct {
	CarrierID     string
	From          string
	FromNumbering protocol.Numbering
	// Replacement is nil when it is the part's state that is asked for.
	Replacement *Replacement

	message protocol.ID
}

// Questions finds up to limit parts that this account's lost links had carried and
// that still lack a receipt. It calls answer once, on another goroutine; with none
// when no more remain. Each part is given once.
func (k *Link) Questions(limit int, answer func([]Question)) {
	c := k.committer
	c.inbox.post(job{done: func(err error) {
		if err != nil || k.account == nil {
			go answer(nil)
			return
		}
		c.background.Go(func() { answer(findQuestions(c.ctx, c.Reader, k.account, limit)) })
	}})
}

func findQuestions(ctx context.Context, from *history.Reader, a *account, limit int) []Question {
	var found []Question
	for {
		ready, ids := a.questions.take(found, limit)
		if len(ids) == 0 {
			return ready
		}
		slices.Sort(ids)
		messages, err := from.Messages(ctx, slices.Compact(ids))
		if err != nil {
			return nil
		}
		found = nil
		for _, m := range messages {
			if m != nil && m.Done == 0 && m.Current() != nil && m.Current().Account == a.id {
				found = appendQuestions(found, m)
			}
		}
	}
}

func appendQuestions(questions []Question, m *message.Message) []Question {
	attempt := m.Current()
	for i := range attempt.Parts {
		if part := &attempt.Parts[i]; part.State == message.Accepted && part.CarrierID != "" {
			questions = append(questions, questionAbout(m, part))
		}
	}
	return questions
}

func questionAbout(m *message.Message, part *message.Part) Question {
	q := Question{CarrierID: part.CarrierID, From: m.Current().From, message: m.ID}
	if q.From == m.From {
		q.FromNumbering = m.FromNumbering
	}
	return q
}

// Forgotten says that the carrier has no such id. The part is put in doubt, so
// that its class's policy decides whether it is sent again.
func (k *Link) Forgotten(q Question) {
	k.committer.inbox.post(job{step: func(r *round) {
		if rec := r.records.get(q.message); rec.Stage == message.Waiting && r.life.Forgotten(rec.Message, q.CarrierID) {
			r.advance(rec)
		}
	}})
}
