package ledger

import (
	"time"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/engine/usage"
	"github.com/shortwire-sms/shortwire/internal/model/message"
)

// day remembers the last date worked out, as nearly every time falls in it.
type day struct {
	usage.Day
	zone       *time.Location
	start, end message.Time
}

func (r *round) dayOf(t message.Time) usage.Day {
	if d, zone := &r.day, r.config.Billing.TimeZone.Location; t < d.start || t >= d.end || d.zone != zone {
		date := usage.DayOf(t.Time().In(zone))
		start := date.Start(zone)
		*d = day{date, zone, message.At(start), message.At(start.AddDate(0, 0, 1))}
	}
	return r.day.Day
}

// usageOf returns a message's row of usage for the day of a time.
func (r *round) usageOf(m *message.Message, when message.Time) *usage.Values {
	key := usage.Key{Day: r.dayOf(when), Tenant: m.Tenant, Label: m.Label, Currency: m.Currency}
	if n := len(m.Attempts); n > 0 {
		key.Channel, key.CostCurrency = m.Attempts[n-1].Channel, m.Attempts[n-1].Currency
	}
	return r.tally.At(&key)
}

func (r *round) count(m *message.Message, measures ...usage.Measure) {
	r.usageOf(m, m.Created).Count(measures...)
	if m.Campaign != "" {
		r.tally.At(&usage.Key{Tenant: m.Tenant, Campaign: m.Campaign}).Count(measures...)
	}
	// Only these protocols can ask for one service's totals.
	if via := m.Origin.Via; m.Service != "" && !m.Inbound && (via == "cmpp" || via == "smgp") {
		r.tally.At(&usage.Key{Day: r.dayOf(m.Created), Tenant: m.Tenant, Service: m.Service}).Count(measures...)
	}
}

func (r *round) countAccepted(m *message.Message) {
	r.postings.AddMessage(m)
	r.count(m, usage.Accepted)
	r.counts.accepted[m.Class]++
}

func (r *round) countSent(m *message.Message) {
	r.count(m, usage.Sent)
	if t := r.config.Tenant(m.Tenant); t == nil || t.BillOn == config.OnSubmit {
		r.charge(m)
	}
}

var finalMeasures = [...]usage.Measure{
	message.Delivered: usage.Delivered, message.Failed: usage.Failed, message.Expired: usage.Expired,
	message.Cancelled: usage.Cancelled, message.Unknown: usage.Unknown,
}

func (r *round) countFinished(m *message.Message) {
	if m.Status == message.Sent {
		r.count(m, usage.Finished)
	} else {
		r.count(m, usage.Finished, finalMeasures[m.Status])
	}
	r.counts.finished[m.Status]++
	if m.Status == message.Delivered {
		r.charge(m)
	} else if attempt := m.Current(); attempt == nil || progressOf(attempt).taken < len(attempt.Parts) {
		r.count(m, usage.Unsent)
	}
	if m.Reserved && !m.Charged {
		r.counter(creditName(m)).delta -= priceOf(m)
	}
}

// charge enters a message in its tenant's ledger, once.
func (r *round) charge(m *message.Message) {
	if !m.Charged {
		m.Charged = true
		row := r.usageOf(m, r.now)
		row[usage.ChargedParts] += int64(m.Parts)
		row[usage.Charge] += priceOf(m)
	}
}

// bill enters tries of a part of the current attempt in the supplier's ledger.
func (r *round) bill(m *message.Message, part *message.Part, tries int) {
	part.Billable += tries
	row := r.usageOf(m, r.now)
	row[usage.BillableParts] += int64(tries)
	row[usage.Cost] += int64(tries) * int64(m.Current().Cost)
}
