package committer

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/dispatch"
	"github.com/shortwire-sms/shortwire/internal/engine/history"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// An account was carrying the marketing that it was given this long before a ban.
const carriedLately = 10 * time.Minute

// holds keeps marketing from every account but the one that was banned while carrying it.
// A hold ends when an operator releases it, or when that account's carrier accepts it again.
type holds struct {
	active map[dispatch.Stream]store.Hold
	// ended has each stream's last hold, for the timelines of the messages that it delayed.
	ended map[dispatch.Stream]endedHold
}

type endedHold struct {
	store.Hold
	until message.Time
}

func streamOf(m *message.Message) dispatch.Stream {
	return dispatch.Stream{Route: m.CurrentStep().Route, Tenant: m.Tenant}
}

// Banned tells the committer that a carrier has refused an account's login for good.
func (c *Committer) Banned(account string) {
	c.inbox.post(job{step: func(r *round) {
		if a := r.accounts.known(account); a != nil {
			r.holds.ban(r, a)
		}
	}})
}

// Release lets held marketing leave by any account. It returns history.ErrNotFound if there is no such hold.
func (c *Committer) Release(ctx context.Context, stream dispatch.Stream) error {
	_, err := ask(ctx, c, func(r *round) (struct{}, error) {
		if _, held := store.MarketingHold(stream.Tenant, stream.Route).Get(&r.draft); !held {
			return struct{}{}, history.ErrNotFound
		}
		r.holds.release(r, stream)
		return struct{}{}, nil
	})
	return err
}

// ban takes effect at once, whether or not the round commits: holding too much
// costs a delay, and holding too little costs another account.
func (h *holds) ban(r *round, a *account) {
	maps.DeleteFunc(a.carried, func(_ dispatch.Stream, last message.Time) bool { return r.now.Sub(last) > carriedLately })
	for stream := range a.carried {
		if _, held := h.active[stream]; !held {
			h.active[stream] = store.Hold{Tenant: stream.Tenant, Route: stream.Route, Account: a.id, Since: r.now}
			h.enforce(r)
			r.log.Warn().Str("channel", a.channel.Name).Str("account", a.settings.Name).Str("tenant", r.config.Names.Tenants.Name(stream.Tenant)).
				Str("route", r.config.Names.Routes.Name(stream.Route)).Msg("marketing is held, because the account that carried it is banned")
		}
		store.MarketingHold(stream.Tenant, stream.Route).Set(&r.draft, h.active[stream], 0)
	}
}

// lift ends a hold whose account has had a message of it accepted that it was given since.
func (h *holds) lift(r *round, m *message.Message, d *Delivery) {
	if len(h.active) == 0 || m.Class != model.Marketing {
		return
	}
	if hold, held := h.active[streamOf(m)]; held && hold.Account == d.link.account.id && d.claimed > hold.Since {
		h.release(r, streamOf(m))
	}
}

func (h *holds) release(r *round, stream dispatch.Stream) {
	store.MarketingHold(stream.Tenant, stream.Route).Delete(&r.draft)
	r.onCommit = append(r.onCommit, func() {
		h.end(r, stream, r.now)
		h.enforce(r)
		r.schedule.dispatch = 0
	})
}

func (h *holds) end(r *round, stream dispatch.Stream, now message.Time) {
	if hold, held := h.active[stream]; held {
		h.ended[stream] = endedHold{hold, now}
	}
	delete(h.active, stream)
	// The account may go on refusing, which must not hold the stream again.
	for _, a := range r.accounts.byID {
		delete(a.carried, stream)
	}
}

// load follows the store, where other nodes begin and end holds too.
func (h *holds) load(r *round, now message.Time) error {
	stored, err := store.MarketingHolds(r.ctx, r.store)
	if err != nil || len(stored)+len(h.active) == 0 {
		return err
	}
	active := make(map[dispatch.Stream]store.Hold, len(stored))
	for _, hold := range stored {
		active[dispatch.Stream{Route: hold.Route, Tenant: hold.Tenant}] = hold
	}
	for stream := range h.active {
		if _, held := active[stream]; !held {
			h.end(r, stream, now)
		}
	}
	h.active = active
	h.enforce(r)
	return nil
}

func (h *holds) enforce(r *round) {
	only := make(map[dispatch.Stream]string, len(h.active))
	for stream, hold := range h.active {
		only[stream] = hold.Account
	}
	r.queues.Confine(only)
	r.monitor.holds.Store(int64(len(only)))
}

// noteDelay records, once, a hold that a message has waited through.
func (h *holds) noteDelay(m *message.Message, now message.Time) {
	if m.Class != model.Marketing || m.Status != message.Queued || len(h.active)+len(h.ended) == 0 {
		return
	}
	last := h.ended[streamOf(m)]
	if hold, held := h.active[streamOf(m)]; held {
		last = endedHold{hold, now}
	}
	since := max(last.Since, m.Created, m.SendAt)
	noted := slices.ContainsFunc(m.Setbacks, func(s message.Setback) bool { return s.Code == message.HoldAfterBan && s.At == since })
	if channel, _ := model.SplitAccountPath(last.Account); since < last.until && !noted {
		m.Setbacks = append(m.Setbacks, message.Setback{
			Kind: message.Hold, Code: message.HoldAfterBan, At: since, Last: last.until, Count: 1, Channel: channel, Account: last.Account,
		})
	}
}
