package api

import (
	"bytes"
	"crypto/sha256"
	"net/http"
	"strconv"
	"time"

	"github.com/shortwire-sms/shortwire/internal/admission"
	"github.com/shortwire-sms/shortwire/internal/ledger"
	"github.com/shortwire-sms/shortwire/internal/message"
	"github.com/shortwire-sms/shortwire/internal/view"
	"github.com/shortwire-sms/shortwire/protocol"
)

const maxIdempotencyKey = 255

// sendBody is one draft, or a batch of them in Messages.
type sendBody struct {
	Draft    draft  `json:",inline"`
	Messages drafts `json:"messages"`
	// Partial accepts the rest of a request even if some of it is malformed.
	Partial bool `json:"partial"`
}

// drafts returns the drafts, however they were given.
func (b *sendBody) drafts() ([]draft, *problem) {
	if b.Messages == nil {
		return []draft{b.Draft}, nil
	}
	if len(b.Messages) == 0 || !b.Draft.empty() {
		return nil, badField("messages", "give a list that is not empty, and put each message's fields inside it")
	}
	total := 0
	for i := range b.Messages {
		if total += len(b.Messages[i].To.numbers); total > MaxBatch {
			return nil, badField("messages", "%v", errBatchTooLarge)
		}
	}
	return b.Messages, nil
}

// sent is the answer to a request to send.
type sent struct {
	Messages []accepted `json:"messages"`
	Rejected []rejected `json:"rejected,omitzero"`
}

type accepted struct {
	ID    protocol.ID `json:"id"`
	To    string      `json:"to"`
	Parts int         `json:"parts"`
}

type rejected struct {
	// Index counts the request's recipients from 0, across all its messages.
	Index  int    `json:"index"`
	To     string `json:"to"`
	Code   string `json:"code"`
	Field  string `json:"field,omitzero"`
	Detail string `json:"detail"`
}

// recipient is what becomes of one recipient of a request.
type recipient struct {
	accepted
	refusal *message.Refusal
	// draft and position are its place in the request; -1 where there is no list.
	draft, position int
}

// field names the part of the request that a recipient's refusal is about.
func (r *recipient) field() string {
	field := r.refusal.Field
	if field == "to" && r.position >= 0 {
		field += "[" + strconv.Itoa(r.position) + "]"
	}
	if field != "" && r.draft >= 0 {
		field = "messages[" + strconv.Itoa(r.draft) + "]." + field
	}
	return field
}

// submission is one request on its way to the ledger.
type submission struct {
	recipients []recipient
	work       ledger.Work
	// admitted holds, for each of the work's submits, its index in recipients.
	admitted []int
}

func (s *Server) send(c *call) *problem {
	var body sendBody
	if p := c.decode(&body); p != nil {
		return p
	}
	drafts, p := body.drafts()
	if p != nil {
		return p
	}
	var sub submission
	if p := sub.remember(c); p != nil {
		return p
	}
	now := time.Now()
	for i := range drafts {
		if body.Messages == nil {
			sub.admit(s.admission, c, &drafts[i], -1, now)
		} else {
			sub.admit(s.admission, c, &drafts[i], i, now)
		}
	}
	// A repeat of a request that succeeded gets its answer, whatever has changed since.
	if p = sub.verdict(body.Partial); p != nil {
		if sub.work.Submits = nil; sub.work.Idempotency == nil {
			return p
		}
	}
	if err := s.ledger.Do(&sub.work); err != nil {
		return failed(err, "")
	}
	if once := sub.work.Idempotency; once != nil && once.Earlier != nil {
		return c.replay(once.Earlier)
	}
	if p != nil {
		return p
	}
	answer := sub.answer()
	if len(answer.Messages) == 0 && !body.Partial {
		return refused(sub.recipients[0].refusal, sub.recipients[0].field())
	}
	return c.answer(http.StatusAccepted, &answer)
}

func (sub *submission) admit(a *admission.Admission, c *call, d *draft, index int, now time.Time) {
	req, refusal := d.request(c.config, now)
	if refusal != nil && len(req.To) == 0 {
		req.To = []string{""}
	}
	var decisions []admission.Decision
	if refusal == nil {
		decisions = a.Admit(make([]admission.Decision, 0, len(req.To)), c.tenant, &req, now)
	}
	for i, typed := range req.To {
		r := recipient{accepted: accepted{To: typed}, refusal: refusal, draft: index, position: -1}
		if d.To.list {
			r.position = i
		}
		if refusal == nil {
			r.refusal = decisions[i].Refusal
		}
		if r.refusal == nil {
			m := decisions[i].Message
			r.accepted = accepted{m.ID, m.To, m.Parts}
			sub.work.Submits = append(sub.work.Submits, ledger.Submit{Message: m})
			sub.admitted = append(sub.admitted, len(sub.recipients))
		}
		sub.recipients = append(sub.recipients, r)
	}
}

// verdict refuses the whole request for a mistake in it, or when it should be tried
// again later. A recipient that policy excludes does not stop the others.
func (sub *submission) verdict(partial bool) *problem {
	for i := range sub.recipients {
		r := &sub.recipients[i]
		if r.refusal == nil {
			continue
		}
		mistake := statusOf(r.refusal.Why) == http.StatusBadRequest
		if r.refusal.Why.Retryable() || !partial && (mistake || len(sub.admitted) == 0) {
			return refused(r.refusal, r.field())
		}
	}
	return nil
}

// answer is complete once the ledger has set its refusals.
func (sub *submission) answer() sent {
	for i, submit := range sub.work.Submits {
		sub.recipients[sub.admitted[i]].refusal = submit.Refusal
	}
	answer := sent{Messages: make([]accepted, 0, len(sub.admitted))}
	for i := range sub.recipients {
		if r := &sub.recipients[i]; r.refusal == nil {
			answer.Messages = append(answer.Messages, r.accepted)
		} else {
			answer.Rejected = append(answer.Rejected, rejected{i, r.To, r.refusal.Code, r.field(), r.refusal.Detail})
		}
	}
	return answer
}

// remember has the answer stored under the request's Idempotency-Key, if it has
// one, after a digest of the request.
func (sub *submission) remember(c *call) *problem {
	key := c.Request.Header.Peek("Idempotency-Key")
	if len(key) == 0 {
		return nil
	}
	if len(key) > maxIdempotencyKey {
		return badField("Idempotency-Key", "it has %d bytes, and the limit is %d", len(key), maxIdempotencyKey)
	}
	digest := sha256.Sum256(c.PostBody())
	sub.work.Idempotency = &ledger.Idempotency{Tenant: c.tenant.Name, Key: string(key), Answer: func() []byte {
		answer, _ := view.JSON(sub.answer()) // Strings and numbers always encode.
		return append(digest[:], answer...)
	}}
	return nil
}

func (c *call) replay(earlier []byte) *problem {
	digest := sha256.Sum256(c.PostBody())
	answer, same := bytes.CutPrefix(earlier, digest[:])
	if !same {
		return newProblem(http.StatusUnprocessableEntity, "idempotency_key_reused", "Idempotency-Key",
			"this key was used for a request with another body")
	}
	c.Response.Header.Set("Idempotent-Replayed", "true")
	return c.answerEncoded(http.StatusAccepted, answer)
}
