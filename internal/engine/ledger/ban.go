package ledger

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/engine/dispatch"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/packed"
	"github.com/shortwire-sms/shortwire/internal/store"
)

const (
	// An account was carrying the marketing that it was lent this long before a ban.
	carriedLately = 10 * time.Minute
	holdsPage     = 1000
)

// Hold is a tenant's marketing on a route, kept from every account but the one
// that was banned while carrying it. It ends when an operator releases it, or
// when that account's carrier accepts it again.
type Hold struct {
	dispatch.Stream
	Account string
	Since   message.Time
}

func holdKey(s dispatch.Stream) store.Key { return entryKey(store.Holds, s.Tenant, s.Route) }

func (h *Hold) walk(w *packed.Walker) {
	channel, account := config.SplitAccountPath(h.Account)
	w.Strings(&channel, &account)
	h.Account = config.AccountPath(channel, account)
	packed.Int(w, &h.Since)
}

// Banned tells the ledger that a carrier has refused an account's login for good.
func (l *Ledger) Banned(account string) {
	l.post(job{step: func(r *round) {
		if a := r.account(account); a != nil {
			r.ban(a)
		}
	}})
}

// ban takes effect at once, whether or not the round commits: holding too much
// costs a delay, and holding too little costs another account.
func (r *round) ban(a *account) {
	changed := false
	for stream, last := range a.carried {
		if r.now.Sub(last) > carriedLately {
			delete(a.carried, stream)
			continue
		}
		hold, held := r.holds[stream]
		if !held {
			hold, changed = Hold{stream, a.id, r.now}, true
			r.holds[stream] = hold
			names := &r.config.Names
			r.log.Warn().Str("channel", a.channel.Name).Str("account", names.AccountName(a.id)).Str("tenant", names.Tenants.Name(stream.Tenant)).
				Str("route", names.Routes.Name(stream.Route)).Msg("marketing is held, because the account that carried it is banned")
		}
		w := packed.Writer(nil)
		hold.walk(&w)
		r.blind(holdKey(stream)).set(w.Bytes(), 0)
	}
	if changed {
		r.confine()
	}
}

// liftHold ends a hold whose account has had a later message of it accepted.
func (r *round) liftHold(m *message.Message, loan *Loan) {
	if len(r.holds) == 0 || m.Class != config.Marketing {
		return
	}
	stream := dispatch.Stream{Route: m.Route, Tenant: m.Tenant}
	if hold, held := r.holds[stream]; held && hold.Account == loan.link.account.id && loan.lent > hold.Since {
		r.release(stream)
	}
}

func (r *round) release(stream dispatch.Stream) {
	r.entry(holdKey(stream)).delete()
	r.onCommit = append(r.onCommit, func() {
		// The account may go on refusing, which must not hold the stream again.
		for _, a := range r.accounts {
			delete(a.carried, stream)
		}
		r.endHold(r.holds[stream], message.At(time.Now()))
		delete(r.holds, stream)
		r.confine()
		r.clock.dispatch = 0
	})
}

// endedHold is a stream's last hold, kept for the timelines of the messages that it delayed.
type endedHold struct {
	Hold
	until message.Time
}

func (l *Ledger) endHold(hold Hold, now message.Time) {
	l.endedHolds[hold.Stream] = endedHold{hold, now}
}

// noteBanHold records a hold that a message has waited through, once.
func (r *round) noteBanHold(m *message.Message) {
	if m.Class != config.Marketing || len(r.holds)+len(r.endedHolds) == 0 {
		return
	}
	stream := dispatch.Stream{Route: m.Route, Tenant: m.Tenant}
	last := r.endedHolds[stream]
	if hold, held := r.holds[stream]; held {
		last = endedHold{hold, r.now}
	}
	since := max(last.Since, m.Created, m.SendAt)
	noted := slices.ContainsFunc(m.Setbacks, func(s message.Setback) bool { return s.Code == message.HoldAfterBan && s.At == since })
	if since < last.until && !noted {
		m.Setbacks = append(m.Setbacks, message.Setback{
			Kind: message.Hold, Code: message.HoldAfterBan, At: since, Last: last.until, Count: 1,
			Channel: r.channelOf(last.Account), Account: last.Account,
		})
	}
}

// Release lets held marketing leave by any account. It returns ErrNotFound if
// there is no such hold.
func (l *Ledger) Release(ctx context.Context, stream dispatch.Stream) error {
	var held bool
	err := l.await(ctx, job{step: func(r *round) {
		if held = r.entry(holdKey(stream)).present; held {
			r.release(stream)
		}
	}})
	if err == nil && !held {
		return ErrNotFound
	}
	return err
}

// Holds lists the marketing that is held.
func (l *Ledger) Holds(ctx context.Context) ([]Hold, error) {
	var holds []Hold
	for e, err := range store.Entries(ctx, l.store, store.EntryRange{Space: store.Holds, Limit: holdsPage}) {
		if err != nil {
			return nil, err
		}
		var hold Hold
		hold.Tenant, hold.Route, _ = strings.Cut(e.Name, "\x00")
		w := packed.Reader(e.Value)
		hold.walk(&w)
		holds = append(holds, hold)
	}
	return holds, nil
}

func (l *Ledger) loadHolds() error {
	holds, err := l.Holds(l.ctx)
	if err != nil {
		return err
	}
	before := l.holds
	l.holds = make(map[dispatch.Stream]Hold, len(holds))
	for _, hold := range holds {
		l.holds[hold.Stream] = hold
	}
	for stream, hold := range before {
		if _, held := l.holds[stream]; held {
			continue
		}
		l.endHold(hold, message.At(time.Now()))
		if a := l.accounts[hold.Account]; a != nil {
			delete(a.carried, stream)
		}
	}
	if len(before)+len(holds) > 0 {
		l.confine()
	}
	return nil
}

func (l *Ledger) confine() {
	only := make(map[dispatch.Stream]string, len(l.holds))
	for stream, hold := range l.holds {
		only[stream] = hold.Account
	}
	l.dispatcher.Confine(only)
	l.monitor.holds.Store(int64(len(only)))
}
