package api

import (
	"bytes"
	"crypto/sha256"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/admission"
)

const maxIdempotencyKey = 255

func sendMessages(s *Server, c *call) *problem {
	sub, p := readSubmission(c)
	if p != nil {
		return p
	}
	if p := sub.remember(c); p != nil {
		return p
	}
	c.recipientsRead = true
	stored, p := sendAll(s, c, sub)
	if p != nil || stored < len(sub.decisions) {
		sub.recordRefused(s.admission, c.tenant.ID, message.ViaAPI, p)
	}
	return p
}

// sendAll answers a request unless it returns a problem. For a repeat, it counts every recipient as stored.
func sendAll(s *Server, c *call, sub *submission) (stored int, _ *problem) {
	wait, p := admit(s, c, sub)
	c.meter.decoded()
	// A repeat of a request that succeeded gets its answer, whatever has changed since.
	if once := sub.work.Idempotency; p == nil || once != nil {
		if err := s.committer.Do(&sub.work); err != nil {
			return 0, failed(err, "")
		}
		if once != nil && once.Earlier != nil {
			return len(sub.decisions), answerAgain(c, once.Earlier)
		}
	}
	if p != nil {
		if p.Status == http.StatusTooManyRequests {
			c.Response.Header.Set("Retry-After", strconv.Itoa(max(1, int(math.Ceil(wait.Seconds())))))
		}
		return 0, p
	}
	if stored = sub.settle(); stored == 0 && !sub.body.Partial {
		return 0, sub.firstRefusal(anyRefusal)
	}
	return stored, c.answerEncoded(http.StatusAccepted, sub.appendAnswer(sub.room.answer[:0]))
}

// admit finds the request's mistakes and only then charges the rate, once. Unless
// it refuses the request, it fills in the committer's work.
func admit(s *Server, c *call, sub *submission) (wait time.Duration, _ *problem) {
	now := time.Now()
	for i := range sub.drafts {
		req, refusal := sub.request(i, c.config, now)
		if refusal != nil {
			sub.refuse(&sub.drafts[i], refusal)
			continue
		}
		first := len(sub.decisions)
		sub.decisions = s.admission.Check(sub.decisions, c.tenant, &req, now)
		for _, decision := range sub.decisions[first:] {
			if p := c.meter.countBodies(decision.Message); p != nil {
				return 0, p
			}
		}
	}
	if p := sub.verdict(); p != nil {
		return 0, p
	}
	if refusal := roomForBatch(s.committer, sub.decisions); refusal != nil {
		return 0, refused(refusal, "")
	}
	wait = s.admission.Charge(c.tenant, sub.decisions, now)
	if p := sub.firstRefusal(retryable); p != nil {
		return wait, p
	}
	sub.submit()
	return 0, nil
}

// roomForBatch asks the committer for room once more, since other batches may have filled it while this one
// was checked. A request for one recipient is not asked about again.
func roomForBatch(intake *committer.Committer, decisions []admission.Decision) *message.Refusal {
	for i := 1; i < len(decisions); i++ {
		if m := decisions[i].Message; m != nil {
			return intake.Refuse(m.Tenant, m.Class)
		}
	}
	return nil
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
	sub.work.Idempotency = &committer.Idempotency{Tenant: c.tenant.ID, Key: string(key), Answer: func() []byte {
		sub.settle()
		return sub.appendAnswer(digest[:])
	}}
	return nil
}

// answerAgain gives a repeated request the answer that was stored for its Idempotency-Key.
func answerAgain(c *call, earlier []byte) *problem {
	digest := sha256.Sum256(c.PostBody())
	answer, same := bytes.CutPrefix(earlier, digest[:])
	if !same {
		return newProblem(http.StatusUnprocessableEntity, "idempotency_key_reused", "Idempotency-Key",
			"this key was used for a request with another body")
	}
	c.Response.Header.Set("Idempotent-Replayed", "true")
	return c.answerEncoded(http.StatusAccepted, answer)
}
