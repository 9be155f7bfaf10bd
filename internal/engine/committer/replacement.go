package committer

import (
	"context"
	"slices"

	"github.com/shortwire-sms/shortwire/internal/engine/history"
	"github.com/shortwire-sms/shortwire/internal/engine/lifecycle"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// Replacement asks a carrier to give a part that it has accepted other content.
type Replacement struct {
	Segment            text.Segment
	Receipt            protocol.ReceiptWish
	SendAt, ValidUntil message.Time
	// Answer takes the outcome, once: nil if the carrier has made the change.
	Answer chan<- error
}

// replacer is a link on which a carrier can be asked to replace.
type replacer struct {
	link *Link
	ask  func(*Question)
}

// OnReplacement has ask called, on any goroutine, with the Questions that have
// a Replacement for the link's carrier. It must not block.
func (k *Link) OnReplacement(ask func(*Question)) {
	k.committer.inbox.post(job{prepare: func(*round) {
		q := &k.account.questions
		q.replacers = append(slices.DeleteFunc(q.replacers, replacer.isClosed), replacer{k, ask})
	}})
}

func (p replacer) isClosed() bool { return p.link.closed }

// Replace gives a message the content, times and wish for receipts of changed, which is a
// copy that admission has passed. If it has left, its carrier is asked, and must agree.
func (c *Committer) Replace(ctx context.Context, changed *message.Message) error {
	answer, asker := make(chan error, 1), turn{stream{changed.Tenant, changed.Class}, 1}
	askCarrier, err := askInTurn(ctx, c, asker, func(r *round) (func(), error) {
		rec := r.records.get(changed.ID)
		if rec.Message == nil {
			return nil, history.ErrNotFound
		}
		if rec.Stage == message.Waiting {
			if next, err := r.life.Replaced(rec.Message, changed); err == nil {
				r.apply(rec, next)
				return nil, nil
			}
		}
		return replaceAtCarrier(r, rec.Message, changed, answer)
	})
	if err != nil || askCarrier == nil {
		return err
	}
	askCarrier()
	select {
	case err = <-answer:
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		return err
	}
	_, err = askInTurn(ctx, c, asker, func(r *round) (_ struct{}, _ error) {
		if rec := r.records.get(changed.ID); rec.Stage == message.Waiting && r.life.ReplacedByCarrier(rec.Message, changed) {
			r.advance(rec)
		}
		return
	})
	return err
}

// replaceAtCarrier returns the call that asks the carrier. replace_sm cannot name a coding,
// so the new content must be one part in the coding that the old one left in.
func replaceAtCarrier(r *round, m, changed *message.Message, answer chan<- error) (func(), error) {
	attempt := m.Current()
	if m.Status != message.Sent || m.TextDropped || attempt == nil || len(attempt.Parts) != 1 || attempt.Parts[0].CarrierID == "" {
		return nil, lifecycle.ErrTooLate
	}
	a := r.accounts.known(attempt.Account)
	if a == nil {
		return nil, lifecycle.ErrTooLate
	}
	open := slices.IndexFunc(a.questions.replacers, func(p replacer) bool { return !p.isClosed() })
	// What cannot be split has no segments.
	before, _ := text.Split(nil, r.rules.Depart(m, a.channel, &a.profile).Content, a.profile, 0)
	after, _ := text.Split(nil, r.rules.Depart(changed, a.channel, &a.profile).Content, a.profile, 0)
	if open < 0 || len(before) != 1 || len(after) != 1 || before[0].Coding != after[0].Coding || before[0].UDHLen() != after[0].UDHLen() {
		return nil, lifecycle.ErrTooLate
	}
	question := questionAbout(m, &attempt.Parts[0])
	question.Replacement = &Replacement{Segment: after[0], Answer: answer}
	if m.Origin.Receipt != protocol.NoReceipt {
		question.Replacement.Receipt = protocol.Always | changed.Origin.Receipt
	}
	if changed.SendAt != m.SendAt {
		question.Replacement.SendAt = changed.SendAt
	}
	if changed.ValidityAsked {
		question.Replacement.ValidUntil = changed.ValidUntil
	}
	ask := a.questions.replacers[open].ask
	return func() { ask(&question) }, nil
}
