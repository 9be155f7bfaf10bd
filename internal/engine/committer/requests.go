package committer

import (
	"cmp"
	"context"

	"github.com/shortwire-sms/shortwire/internal/engine/history"
	"github.com/shortwire-sms/shortwire/internal/engine/lifecycle"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Cancel ends those of a tenant's messages that have not left, and succeeds if that
// is all of them. Cancelling again succeeds.
func (c *Committer) Cancel(ctx context.Context, tenant string, ids ...protocol.ID) error {
	_, err := askInTurn(ctx, c, turn{stream{tenant, model.Transactional}, len(ids)}, func(r *round) (_ struct{}, refusal error) {
		r.records.load(ids)
		for _, id := range ids {
			refusal = cmp.Or(cancel(r, tenant, id), refusal)
		}
		return struct{}{}, refusal
	})
	return err
}

// tenantsMessage returns nil unless a tenant has a message with an id, or one that a part with that id has joined.
func tenantsMessage(r *round, tenant string, id protocol.ID) *record {
	rec := r.records.get(id)
	if rec.Message == nil {
		if whole, joined := store.JoinedInto(id).Get(&r.draft); joined {
			rec = r.records.get(whole[0])
		}
	}
	if rec.Message == nil || rec.Message.Tenant != tenant {
		return nil
	}
	return rec
}

func cancel(r *round, tenant string, id protocol.ID) error {
	rec := tenantsMessage(r, tenant, id)
	switch {
	case rec == nil:
		return history.ErrNotFound
	case rec.Message.Status == message.Cancelled:
		return nil
	case rec.Stage != message.Waiting:
		return lifecycle.ErrTooLate
	}
	next, err := r.life.Cancelled(rec.Message)
	if err == nil {
		r.apply(rec, next)
	}
	return err
}

// StopSteps lets nothing more leave for a tenant's message. Receipts for what has left are still awaited. Stopping again succeeds.
func (c *Committer) StopSteps(ctx context.Context, tenant string, id protocol.ID) error {
	_, err := askInTurn(ctx, c, turn{stream{tenant, model.Transactional}, 1}, func(r *round) (_ struct{}, refusal error) {
		switch rec := tenantsMessage(r, tenant, id); {
		case rec == nil || rec.Message.Inbound:
			refusal = history.ErrNotFound
		case rec.Message.Done != 0 || rec.Message.Stopped:
		case len(rec.Message.Fragments) > 0:
			refusal = cancel(r, tenant, id)
		default:
			r.apply(rec, r.life.Stopped(rec.Message, rec.Stage == message.InFlight))
		}
		return struct{}{}, refusal
	})
	return err
}

// Replay offers events that were set aside to their tenant again, and returns how
// many of the ids were such events.
func (c *Committer) Replay(ctx context.Context, ids []protocol.ID) (int, error) {
	return c.moveEvents(ctx, stream{class: model.Marketing}, ids, isSetAside, (*lifecycle.Machine).Replay)
}

// Acknowledge removes replies that a tenant has fetched, by their event ids, and
// returns how many were still waiting.
func (c *Committer) Acknowledge(ctx context.Context, tenant string, ids []protocol.ID) (int, error) {
	return c.moveEvents(ctx, stream{tenant, model.Transactional}, ids,
		func(rec *record) bool { return rec.Event.Tenant == tenant && rec.Event.Kind == message.Reply },
		func(*lifecycle.Machine, *message.Event) lifecycle.Next { return lifecycle.Next{Move: lifecycle.Remove} })
}

// moveEvents moves the chosen ones among the events that are waiting, and counts them.
func (c *Committer) moveEvents(
	ctx context.Context, asker stream, ids []protocol.ID, chosen func(*record) bool, move func(*lifecycle.Machine, *message.Event) lifecycle.Next,
) (int, error) {
	return askInTurn(ctx, c, turn{asker, len(ids)}, func(r *round) (moved int, _ error) {
		r.records.load(ids)
		for _, id := range ids {
			if rec := r.records.get(id); rec.Event != nil && rec.Stage == message.Waiting && chosen(rec) {
				r.apply(rec, move(&r.life, rec.Event))
				moved++
			}
		}
		return moved, nil
	})
}

// Forecast is what the committer would do with a message now.
type Forecast struct {
	// Refusal comes from the tenant's quota, credit or limit for one phone.
	Refusal *message.Refusal
	Verdict lifecycle.Verdict
	// Weights are those of the channels that could carry it, with 0 for one that stands by.
	Weights map[string]int
	// Unfit are the channels that cannot send it, as under its sender.
	Unfit []string
	// OnlyChannel is set when a ban keeps its marketing to one channel.
	OnlyChannel string
}

// Forecast puts an admitted message to the committer's own checks, and stores nothing.
func (c *Committer) Forecast(ctx context.Context, m *message.Message) (Forecast, error) {
	return askInTurn(ctx, c, turn{stream{m.Tenant, model.Transactional}, 1}, func(r *round) (Forecast, error) {
		giveBack, refusal := r.limits.Draw(m)
		if giveBack != nil {
			giveBack()
		}
		key := r.sendKey(m, m.Step)
		f := Forecast{Refusal: refusal, Verdict: r.rules.Release(m, r.now), Weights: r.queues.Outlook(&key), Unfit: r.rules.Unfit(m, m.Step, r.now)}
		if a := r.accounts.known(r.holds.active[streamOf(m)].Account); a != nil && m.Class == model.Marketing {
			f.OnlyChannel = a.channel.ID
		}
		return f, nil
	})
}
