// Package billing turns what happens to messages into usage and money, keeps prepaid
// balances, and holds tenants to the limits that must be counted in the store.
package billing

import (
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/lifecycle"
	"github.com/shortwire-sms/shortwire/internal/engine/usage"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
)

// Books gathers one commit's usage.
type Books struct {
	Tally usage.Tally
	days  calendar
}

// Enter books the effects of one event in a message's life.
func (b *Books) Enter(m *message.Message, e *lifecycle.Effects, cfg *model.Config, now message.Time) {
	zone := cfg.Billing.TimeZone.Location
	var change usage.Values
	if count(&change, m, e); change != (usage.Values{}) {
		day := b.days.of(m.Created, zone)
		// A message that has several steps is no one channel's, and counts under its first medium.
		var attempt *message.Attempt
		if len(m.Steps) <= 1 {
			attempt = lastAttempt(m, 0)
		}
		b.row(m, 0, attempt, day).Add(&change)
		if m.Campaign != "" {
			b.Tally.At(&usage.Key{Tenant: m.Tenant, Campaign: m.Campaign}).Add(&change)
		}
		if hasService(m) {
			b.Tally.At(&usage.Key{Day: day, Tenant: m.Tenant, Service: m.Service}).Add(&change)
		}
	}
	for i := 0; e.Charged>>i != 0; i++ {
		if e.Charged.Has(i) {
			row, step := b.row(m, i, lastAttempt(m, i), b.days.of(now, zone)), m.StepAt(i)
			row[usage.ChargedParts] += int64(step.Parts)
			row[usage.Charge] += int64(step.Amount())
		}
	}
	if e.BillableTries != 0 {
		attempt, at := &m.Attempts[e.Billed], now
		if attempt.Terms.OnDelivery {
			at = attempt.Started
		}
		row, parts := b.row(m, attempt.Step, attempt, b.days.of(at, zone)), int64(attempt.BilledParts(e.BillableTries))
		row[usage.BillableParts] += parts
		row[usage.Cost] += parts * int64(attempt.Cost)
	}
}

var finalMeasures = [...]usage.Measure{
	message.Delivered: usage.Delivered, message.Failed: usage.Failed, message.Expired: usage.Expired,
	message.Cancelled: usage.Cancelled, message.Unknown: usage.Unknown,
}

// count adds to the counts of messages what some effects change in them.
func count(change *usage.Values, m *message.Message, e *lifecycle.Effects) {
	add := func(happened bool, measure usage.Measure) {
		if happened {
			change[measure]++
		}
	}
	add(e.Accepted && m.Inbound && m.Tenant != "", usage.Replies)
	add(e.Accepted && !m.Inbound, usage.Accepted)
	add(e.Sent, usage.Sent)
	add(e.Ended, usage.Finished)
	add(e.Unsent, usage.Unsent)
	if (e.Ended || e.Corrected) && m.Status != message.Sent {
		change[finalMeasures[m.Status]]++
	}
	if e.Corrected && e.Sent {
		change[usage.Unsent]--
	}
	if e.Corrected && e.Was != message.Sent {
		change[finalMeasures[e.Was]]--
	}
}

// lastAttempt returns the last one up to a step, or nil.
func lastAttempt(m *message.Message, step int) *message.Attempt {
	for i := len(m.Attempts) - 1; i >= 0; i-- {
		if m.Attempts[i].Step <= step {
			return &m.Attempts[i]
		}
	}
	return nil
}

func (b *Books) row(m *message.Message, step int, attempt *message.Attempt, day usage.Day) *usage.Values {
	key := usage.Key{Day: day, Tenant: m.Tenant, Label: m.Label, Medium: m.MediumAt(step), Currency: m.Currency}
	if attempt != nil {
		key.Channel, key.CostCurrency = attempt.Channel, attempt.Currency
	}
	return b.Tally.At(&key)
}

// calendar remembers the last date worked out, as nearly every time falls in it.
type calendar struct {
	day        usage.Day
	zone       *time.Location
	start, end message.Time
}

func (c *calendar) of(t message.Time, zone *time.Location) usage.Day {
	if t < c.start || t >= c.end || c.zone != zone {
		day := usage.DayOf(t.Time().In(zone))
		start := day.Start(zone)
		*c = calendar{day, zone, message.At(start), message.At(start.AddDate(0, 0, 1))}
	}
	return c.day
}
