package committer

import (
	"context"

	"github.com/shortwire-sms/shortwire/internal/engine/inboxes"
	"github.com/shortwire-sms/shortwire/internal/engine/lifecycle"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/mention"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Erased counts the messages that were erased, and those of them that had yet to leave.
type Erased struct{ Messages, Cancelled int }

// Erase removes an address and its texts from some messages and events, at any stage. An event that is
// a reply is removed whole. The work takes its turn as asker's, which is a tenant's id or empty.
func (c *Committer) Erase(ctx context.Context, asker string, address *mention.Finder, ids []protocol.ID) (Erased, error) {
	return askInTurn(ctx, c, turn{stream{asker, model.Transactional}, len(ids)}, func(r *round) (count Erased, _ error) {
		r.records.load(ids)
		for _, id := range ids {
			switch rec := r.records.get(id); {
			case rec.Message != nil && rec.Stage != message.Absent && !rec.Message.Erased:
				m, unfinished := rec.Message, rec.Message.Done == 0
				redact(r, rec)
				r.apply(rec, r.life.Erased(m, rec.Stage == message.Waiting))
				if count.Messages++; unfinished && m.Status == message.Cancelled {
					count.Cancelled++
				}
			case rec.Event != nil && rec.Event.Kind == message.Reply:
				r.apply(rec, lifecycle.Next{Move: lifecycle.Remove})
			case rec.Event != nil:
				rec.Event, rec.changed = new(*rec.Event), true // A sender may be reading the other.
				rec.Event.Erase(address)
			}
		}
		return count, nil
	})
}

// DropTexts removes the texts of some messages, and the events among ids that are replies.
// A message that has yet to end keeps its text until it does.
func (c *Committer) DropTexts(ctx context.Context, ids []protocol.ID) error {
	_, err := askInTurn(ctx, c, turn{stream{class: model.Transactional}, len(ids)}, func(r *round) (none struct{}, _ error) {
		r.records.load(ids)
		for _, id := range ids {
			switch rec := r.records.get(id); {
			case rec.Message != nil && rec.Stage != message.Absent && !rec.Message.Ephemeral:
				if rec.Message.Ephemeral = true; rec.Message.Done != 0 {
					rec.Message.DropText()
				}
				redact(r, rec)
			case rec.Event != nil && rec.Event.Kind == message.Reply:
				r.apply(rec, lifecycle.Next{Move: lifecycle.Remove})
			}
		}
		return none, nil
	})
	return err
}

// redact has a message written again, and its copies in inboxes removed.
func redact(r *round, rec *record) {
	rec.changed, rec.BodyChanged, rec.Redacts = true, true, true
	for _, removal := range inboxes.Removals(rec.Message) {
		r.draft.Put(removal)
	}
}
