// Package billing turns what happens to messages into usage and money, and holds
// tenants to the limits that must be counted in the store.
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
	var room [5]usage.Measure
	if measures := appendMeasures(room[:0], m, e); len(measures) > 0 {
		day := b.days.of(m.Created, zone)
		b.row(m, day).Count(measures...)
		if m.Campaign != "" {
			b.Tally.At(&usage.Key{Tenant: m.Tenant, Campaign: m.Campaign}).Count(measures...)
		}
		if hasService(m) {
			b.Tally.At(&usage.Key{Day: day, Tenant: m.Tenant, Service: m.Service}).Count(measures...)
		}
	}
	if e.Charged {
		row := b.row(m, b.days.of(now, zone))
		row[usage.ChargedParts] += int64(m.Parts)
		row[usage.Charge] += priceOf(m)
	}
	if tries := int64(e.BillableTries); tries != 0 {
		row := b.row(m, b.days.of(now, zone))
		row[usage.BillableParts] += tries
		row[usage.Cost] += tries * int64(m.Attempts[len(m.Attempts)-1].Cost)
	}
}

var finalMeasures = [...]usage.Measure{
	message.Delivered: usage.Delivered, message.Failed: usage.Failed, message.Expired: usage.Expired,
	message.Cancelled: usage.Cancelled, message.Unknown: usage.Unknown,
}

func appendMeasures(measures []usage.Measure, m *message.Message, e *lifecycle.Effects) []usage.Measure {
	add := func(happened bool, measure usage.Measure) {
		if happened {
			measures = append(measures, measure)
		}
	}
	add(e.Accepted && m.Inbound && m.Tenant != "", usage.Replies)
	add(e.Accepted && !m.Inbound, usage.Accepted)
	add(e.Sent, usage.Sent)
	add(e.Ended, usage.Finished)
	add(e.Unsent, usage.Unsent)
	if e.Ended && m.Status != message.Sent {
		measures = append(measures, finalMeasures[m.Status])
	}
	return measures
}

func (b *Books) row(m *message.Message, day usage.Day) *usage.Values {
	key := usage.Key{Day: day, Tenant: m.Tenant, Label: m.Label, Currency: m.Currency}
	if n := len(m.Attempts); n > 0 {
		key.Channel, key.CostCurrency = m.Attempts[n-1].Channel, m.Attempts[n-1].Currency
	}
	return b.Tally.At(&key)
}

func priceOf(m *message.Message) int64 { return int64(m.Price) * int64(max(m.Parts, 1)) }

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
