package billing

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/lifecycle"
	"github.com/shortwire-sms/shortwire/internal/engine/usage"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Limits draws on tenants' daily quotas, credit, prepaid balances and limits for one recipient, in a draft.
type Limits struct {
	Draft   *store.Draft
	Config  *model.Config
	Now     message.Time
	days    calendar
	names   names
	wallets map[Wallet]*walletDraft
}

// Reset follows the draft's.
func (l *Limits) Reset(now message.Time) {
	if l.Now = now; l.wallets == nil {
		l.wallets = map[Wallet]*walletDraft{}
	}
	clear(l.wallets)
}

func quotaName(tenant string, day usage.Day) string {
	return "quota\x1f" + tenant + "\x1f" + strconv.Itoa(int(day))
}

func creditName(tenant, currency string) string { return "credit\x1f" + tenant + "\x1f" + currency }

// Drawn returns how much a tenant has used of one day's quota, and of its credit limit.
func Drawn(ctx context.Context, from store.Reader, t *model.Tenant, day usage.Day) (parts int64, credit model.Money, err error) {
	values, err := from.Counters(ctx, []string{quotaName(t.ID, day), creditName(t.ID, t.Currency)})
	if err != nil {
		return 0, 0, err
	}
	return values[0], model.Money(values[1]), nil
}

func (l *Limits) quotaOf(m *message.Message) string {
	return quotaName(m.Tenant, l.days.of(m.Created, l.Config.Billing.TimeZone.Location))
}

// limited returns the message's tenant if it has any of these limits.
func (l *Limits) limited(m *message.Message) *model.Tenant {
	if t := l.Config.Tenant(m.Tenant); t != nil && (t.Prepaid || t.DailyQuota > 0 || t.CreditLimit > 0 || t.PerPhone.Messages > 0) {
		return t
	}
	return nil
}

// Want has all that Draw will need read in one batch.
func (l *Limits) Want(m *message.Message) {
	t := l.limited(m)
	if t == nil {
		return
	}
	if t.PerPhone.Messages > 0 {
		l.Draft.Want(store.RecentSendings(m.Tenant, m.Listed()).Key)
	}
	if t.DailyQuota > 0 {
		l.Draft.WantRoom(l.quotaOf(m), int64(max(m.Parts, 1)), t.DailyQuota)
	}
	if t.CreditLimit > 0 {
		l.Draft.WantRoom(creditName(m.Tenant, m.Currency), int64(m.MostOwed()), int64(t.CreditLimit))
	}
	if t.Prepaid {
		l.Draft.WantRoom(l.wallet(m).drawnName, int64(needed(m)), 0)
	}
}

// Draw counts a message against all its tenant's limits, or against none. The
// function that it returns, if any, undoes that.
func (l *Limits) Draw(m *message.Message) (giveBack func(), _ *message.Refusal) {
	if !hasNames(m) {
		return l.drawConfigured(m)
	}
	forget, refusal := l.names.add(m, l.days.of(l.Now, l.Config.Billing.TimeZone.Location))
	if refusal == nil {
		giveBack, refusal = l.drawConfigured(m)
	}
	if refusal != nil {
		undo(forget)
		return nil, refusal
	}
	return both(giveBack, forget), nil
}

func (l *Limits) drawConfigured(m *message.Message) (giveBack func(), _ *message.Refusal) {
	m.Reserved, m.Prepaid, m.Held = false, false, 0
	t := l.limited(m)
	if t == nil {
		return nil, nil
	}
	quota, credit := new(store.Sum), new(store.Sum)
	parts, price := int64(max(m.Parts, 1)), int64(m.MostOwed())
	if t.Prepaid {
		if refusal := l.checkBalance(m); refusal != nil {
			return nil, refusal
		}
	}
	var ok bool
	if t.DailyQuota > 0 {
		if quota, ok = l.Draft.Room(l.quotaOf(m), parts, t.DailyQuota); !ok {
			return nil, message.Refuse(protocol.QuotaExceeded, "daily_quota", "",
				"the daily quota of %d parts does not cover this message", t.DailyQuota)
		}
	}
	if t.CreditLimit > 0 && price > 0 {
		if credit, ok = l.Draft.Room(creditName(m.Tenant, m.Currency), price, int64(t.CreditLimit)); !ok {
			return nil, message.Refuse(protocol.QuotaExceeded, "credit_limit", "",
				"the credit limit of %s %s does not cover this message", t.CreditLimit, m.Currency)
		}
	}
	forget, refusal := l.countSending(m, t.PerPhone)
	if refusal != nil {
		return nil, refusal
	}
	quota.Add(parts)
	credit.Add(price)
	if m.Reserved, m.Prepaid = t.CreditLimit > 0, t.Prepaid; m.Prepaid {
		l.hold(m, model.Money(price))
	}
	return func() {
		forget()
		quota.Add(-parts)
		credit.Add(-price)
		if m.Prepaid {
			l.hold(m, 0)
		}
		m.Reserved, m.Prepaid = false, false
	}, nil
}

// countSending counts only a message's own class and those above it, so that lower
// classes cannot use up its allowance.
func (l *Limits) countSending(m *message.Message, limit model.Frequency) (forget func(), _ *message.Refusal) {
	if limit.Messages == 0 {
		return func() {}, nil
	}
	fact, count := store.RecentSendings(m.Tenant, m.Listed()), 0
	recent, _ := fact.Get(l.Draft)
	recent = slices.DeleteFunc(recent, func(s store.Sending) bool { return s.At <= l.Now.Add(-limit.Period) })
	for _, sending := range recent {
		if sending.Class <= m.Class {
			count++
		}
	}
	if count >= limit.Messages {
		return nil, message.Refuse(protocol.QuotaExceeded, "per_phone_limit", "to",
			"this phone has had %d messages in %s already", limit.Messages, limit.Period)
	}
	expires := l.Now.Add(limit.Period + time.Second)
	fact.Set(l.Draft, append(recent, store.Sending{Class: m.Class, At: l.Now}), expires)
	return func() { fact.Set(l.Draft, recent, expires) }, nil
}

// Settle charges or frees what was reserved for a message, as the effects of an event in its life say.
func (l *Limits) Settle(m *message.Message, e *lifecycle.Effects) {
	if e.Released != 0 {
		l.Draft.Sum(creditName(m.Tenant, m.Currency)).Add(-int64(e.Released))
	}
	if m.Prepaid && (e.Unheld != 0 || e.Charged != 0) {
		l.settleBalance(m, e)
	}
}
