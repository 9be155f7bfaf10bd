package ledger

import (
	"context"
	"encoding/binary"
	"slices"
	"strconv"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/engine/usage"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// counter is a store counter in memory.
type counter struct {
	stored, delta, ceiling int64
	loaded                 bool
}

func (r *round) counter(name string) *counter {
	c := r.counters[name]
	if c == nil {
		if r.counters == nil {
			r.counters = map[string]*counter{}
		}
		c = new(counter)
		r.counters[name] = c
	}
	return c
}

func (r *round) loadCounters(names []string) {
	if len(names) == 0 || !r.mayRead() {
		return
	}
	slices.Sort(names)
	names = slices.Compact(names)
	values, err := r.store.Counters(r.ctx, names)
	r.fail(err)
	for i, value := range values {
		r.counter(names[i]).stored, r.counter(names[i]).loaded = value, true
	}
}

// room returns a counter, and whether amount more stays within the ceiling.
func (r *round) room(name string, amount, ceiling int64) (*counter, bool) {
	c := r.counter(name)
	if !c.loaded {
		r.loadCounters([]string{name})
	}
	c.ceiling = ceiling
	return c, c.stored+c.delta+amount <= ceiling
}

func (r *round) writeCounters() {
	for name, c := range r.counters {
		if c.delta < 0 {
			c.ceiling = 0
		}
		if c.delta != 0 {
			r.batch.Counters = append(r.batch.Counters, store.Addition{Name: name, Delta: c.delta, Ceiling: c.ceiling})
		}
	}
}

func (r *round) quotaName(m *message.Message) string {
	return quotaNameOn(m.Tenant, r.dayOf(m.Created))
}

func quotaNameOn(tenant string, day usage.Day) string {
	return "quota\x1f" + tenant + "\x1f" + strconv.Itoa(int(day))
}

// Drawn returns how much a tenant has used of one day's quota, and of its credit limit.
func (l *Ledger) Drawn(ctx context.Context, t *config.Tenant, day usage.Day) (parts int64, credit config.Money, err error) {
	account := &message.Message{Tenant: t.ID, Currency: t.Currency}
	values, err := l.store.Counters(ctx, []string{quotaNameOn(t.ID, day), creditName(account)})
	if err != nil {
		return 0, 0, err
	}
	return values[0], config.Money(values[1]), nil
}

func creditName(m *message.Message) string { return "credit\x1f" + m.Tenant + "\x1f" + m.Currency }

func frequencyKey(m *message.Message) store.Key { return entryKey(store.Frequency, m.Tenant, m.To) }

func priceOf(m *message.Message) int64 { return int64(m.Price) * int64(max(m.Parts, 1)) }

// limited returns the message's tenant if it has a limit that the ledger keeps.
func (r *round) limited(m *message.Message) *config.Tenant {
	if t := r.config.Tenant(m.Tenant); t != nil && (t.DailyQuota > 0 || t.CreditLimit > 0 || t.PerPhone.Messages > 0) {
		return t
	}
	return nil
}

// limitsOf adds the entries and counters that a message's limits are kept in.
func (r *round) limitsOf(m *message.Message, keys []store.Key, counters []string) ([]store.Key, []string) {
	t := r.limited(m)
	if t == nil {
		return keys, counters
	}
	if t.PerPhone.Messages > 0 {
		keys = append(keys, frequencyKey(m))
	}
	if t.DailyQuota > 0 {
		counters = append(counters, r.quotaName(m))
	}
	if t.CreditLimit > 0 {
		counters = append(counters, creditName(m))
	}
	return keys, counters
}

// applyLimits sets each submit's Refusal, and reports whether any is accepted.
func (r *round) applyLimits(w *Work) (some bool) {
	var undo []func()
	var refused *message.Refusal
	for i := range w.Submits {
		submit := &w.Submits[i]
		var giveBack func()
		giveBack, submit.Refusal = r.drawOnce(submit.Message, w.Once)
		if submit.Refusal != nil {
			refused = submit.Refusal
			continue
		}
		some = true
		if len(submit.Message.Fragments) > 0 && giveBack != nil {
			// A part is only checked. The whole message draws once it is joined.
			giveBack()
		} else if giveBack != nil {
			undo = append(undo, giveBack)
		}
	}
	if !w.Whole || refused == nil {
		return some
	}
	for _, giveBack := range slices.Backward(undo) {
		giveBack()
	}
	for i := range w.Submits {
		if w.Submits[i].Refusal == nil {
			w.Submits[i].Refusal = refused
		}
	}
	return false
}

// draw counts a message against all its tenant's limits, or against none. The
// function that it returns, if any, undoes that.
func (r *round) draw(m *message.Message) (giveBack func(), _ *message.Refusal) {
	m.Reserved = false
	t := r.limited(m)
	if t == nil {
		return nil, nil
	}
	quota, credit, recent := new(counter), new(counter), new(entry)
	parts, price := int64(max(m.Parts, 1)), priceOf(m)
	var ok bool
	if t.DailyQuota > 0 {
		if quota, ok = r.room(r.quotaName(m), parts, t.DailyQuota); !ok {
			return nil, message.Refuse(protocol.QuotaExceeded, "daily_quota", "",
				"the daily quota of %d parts does not cover this message", t.DailyQuota)
		}
	}
	if t.CreditLimit > 0 && price > 0 {
		if credit, ok = r.room(creditName(m), price, int64(t.CreditLimit)); !ok {
			return nil, message.Refuse(protocol.QuotaExceeded, "credit_limit", "",
				"the credit limit of %s %s does not cover this message", t.CreditLimit, m.Currency)
		}
	}
	var times []byte
	if limit := t.PerPhone; limit.Messages > 0 {
		recent = r.guarded(frequencyKey(m))
		if times = since(recent.Value, r.now.Add(-limit.Period)); countFrom(times, m.Class) >= limit.Messages {
			return nil, message.Refuse(protocol.QuotaExceeded, "per_phone_limit", "to",
				"this phone has had %d messages in %s already", limit.Messages, limit.Period)
		}
	}
	before := *recent
	recent.set(binary.BigEndian.AppendUint64(slices.Clip(times), uint64(m.Class)<<classShift|uint64(r.now)), r.now.Add(t.PerPhone.Period)+1000)
	quota.delta, credit.delta, m.Reserved = quota.delta+parts, credit.delta+price, t.CreditLimit > 0
	return func() {
		*recent = before
		quota.delta, credit.delta, m.Reserved = quota.delta-parts, credit.delta-price, false
	}, nil
}

// A phone's entry has 8 bytes for each recent message: its class, then its time.
const classShift = 56

// since drops the messages up to start from a phone's entry, which is oldest first.
func since(times []byte, start message.Time) []byte {
	for len(times) >= 8 && message.Time(binary.BigEndian.Uint64(times)&(1<<classShift-1)) <= start {
		times = times[8:]
	}
	return times
}

// countFrom counts the messages of a class and of those above it, so that lower
// classes cannot use up its allowance.
func countFrom(times []byte, class config.Class) (n int) {
	for sent := range slices.Chunk(times, 8) {
		if config.Class(sent[0]) <= class {
			n++
		}
	}
	return n
}
