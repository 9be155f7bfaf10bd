package ledger

import (
	"sync"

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

// Questions finds up to limit parts that this account's lost links had carried and
// that still lack a receipt. It calls answer once, on another goroutine; with none
// when no more remain. Each part is given once.
func (k *Link) Questions(limit int, answer func([]Question)) {
	k.ledger.post(job{done: func(err error) {
		if err != nil || k.account == nil {
			go answer(nil)
			return
		}
		k.ledger.background.Go(func() { answer(k.ledger.findQuestions(k.account, limit)) })
	}})
}

func (l *Ledger) findQuestions(a *account, limit int) []Question {
	var found []Question
	for {
		ready, ids := a.questions.take(found, limit)
		if len(ids) == 0 {
			return ready
		}
		messages, err := l.Messages(l.ctx, ids)
		if err != nil {
			return nil
		}
		found = nil
		seen := map[protocol.ID]bool{}
		for _, m := range messages {
			if m != nil && m.Done == 0 && m.Current() != nil && !seen[m.ID] {
				seen[m.ID] = true
				found = appendQuestions(found, m, a)
			}
		}
	}
}

func appendQuestions(questions []Question, m *message.Message, a *account) []Question {
	attempt := m.Current()
	if attempt.Account != a.id {
		return questions
	}
	for i := range attempt.Parts {
		if part := &attempt.Parts[i]; part.State == message.Accepted && part.CarrierID != "" {
			questions = append(questions, Question{part.CarrierID, attempt.From, m.FromNumbering, m.ID})
		}
	}
	return questions
}

// Forgotten says that the carrier has no such id. The part is put in doubt, so
// that its class's policy decides whether it is sent again.
func (k *Link) Forgotten(q Question) {
	k.ledger.post(job{step: func(r *round) {
		it := r.item(q.message)
		if it == nil || !it.atRest() || it.Message.Done != 0 || it.Message.Current() == nil {
			return
		}
		parts := it.Message.Current().Parts
		for i := range parts {
			if part := &parts[i]; part.State == message.Accepted && part.CarrierID == q.CarrierID {
				part.State, part.Answered = message.InDoubt, 0
				part.Doubts++
				r.advance(it, false)
				return
			}
		}
	}})
}
