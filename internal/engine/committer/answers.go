package committer

import (
	"context"
	"slices"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Answer is a message that a keyword sends back.
type Answer struct {
	// Message has no ID yet.
	Message *message.Message
	// Refusal says why it must not be sent. Nobody waits to be told, so it is stored as failed.
	Refusal *message.Refusal
	// Limit bounds the tenant's answers to the replies of Phone.
	Phone string
	Limit model.Frequency
}

// Answer stores the answer to a reply, unless that reply has had one.
func (c *Committer) Answer(ctx context.Context, reply protocol.ID, answer *Answer) error {
	_, err := ask(ctx, c, func(r *round) (none struct{}, _ error) {
		// No tenant's idempotency key is stored under the empty tenant.
		fact := store.Answer("", reply.String())
		if _, answered := fact.Get(&r.draft); !answered {
			// For as long as an operator could have the reply's event delivered again.
			fact.Set(&r.draft, []byte{1}, r.now.Add(r.config.Messages.TenantWait+r.config.Webhooks.RetryFor+r.config.Store.Retention))
			sendAnswer(r, answer)
		}
		return none, nil
	})
	return err
}

func sendAnswer(r *round, answer *Answer) {
	m := new(*answer.Message) // The round may be tried again.
	m.ID = r.newID()
	work := Work{Submits: []Submit{{Message: m, Refusal: answer.Refusal}}}
	submit := &work.Submits[0]
	if submit.Refusal == nil {
		submit.Refusal = countAnswer(r, answer)
	}
	if submit.Refusal == nil {
		accept(r, &work)
	}
	if submit.Refusal != nil {
		m.Fragments = nil
		r.apply(r.records.create(store.Record{ID: m.ID, Message: m}), r.life.Rejected(m, submit.Refusal.Error()))
	}
}

// countAnswer ends an exchange with a machine that replies to every answer.
func countAnswer(r *round, answer *Answer) *message.Refusal {
	fact, limit := store.RecentAnswers(answer.Message.Tenant, answer.Phone), answer.Limit
	recent, _ := fact.Get(&r.draft)
	recent = slices.DeleteFunc(recent, func(s store.Sending) bool { return s.At <= r.now.Add(-limit.Period) })
	if len(recent) >= limit.Messages {
		return message.Refuse(protocol.QuotaExceeded, "answer_limit", "to", "this phone has had %d answers in %s already", limit.Messages, limit.Period)
	}
	fact.Set(&r.draft, append(recent, store.Sending{At: r.now}), r.now.Add(limit.Period))
	return nil
}
