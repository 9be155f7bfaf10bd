package view

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/shortwire-sms/shortwire/internal/engine/reports"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/model/phone"
	"github.com/shortwire-sms/shortwire/internal/model/reason"
)

// None, as a filter's value, asks for what has no value in that dimension.
const None = "(none)"

// maxReportSpan leaves room for the longest period that reports keep.
const maxReportSpan = 400 * 24 * time.Hour

// outcomeNames are in the order of message.Status.
var outcomeNames = []string{"pending", "unconfirmed", "delivered", "failed", "expired", "cancelled", "unknown"}

var (
	operatorsOnly = reports.SetOf(reports.Tenant, reports.Route)
	ofSuppliers   = reports.SetOf(reports.Channel, reports.Account)
)

// maySee reports whether a tenant may divide and filter its reports by a dimension. Nil is an operator.
func maySee(tenant *model.Tenant, d reports.Dimension) bool {
	return tenant == nil || !operatorsOnly.Has(d) && (tenant.SeesSuppliers || !ofSuppliers.Has(d))
}

func dimensionsFor(tenant *model.Tenant) (allowed []reports.Dimension) {
	for d := range reports.Dimensions {
		if maySee(tenant, d) {
			allowed = append(allowed, d)
		}
	}
	return allowed
}

func namesOfDimensions(dimensions []reports.Dimension) []string {
	names := make([]string, len(dimensions))
	for i, d := range dimensions {
		names[i] = d.String()
	}
	return names
}

// namesIn returns the names of a dimension's ids. It is nil for a dimension that has none.
func namesIn(cfg *model.Config, d reports.Dimension) *model.Names {
	all := &cfg.Names
	return [reports.Dimensions]*model.Names{
		reports.Tenant: &all.Tenants, reports.Channel: &all.Channels, reports.Account: &all.Accounts, reports.Route: &all.Routes,
	}[d]
}

// ReportRequest is what a caller asks of delivery reports.
type ReportRequest struct {
	reports.Query
	// Compare adds the period before. Limit, unless 0, keeps only so many slices.
	Compare bool
	Limit   int
	CSV     bool

	by []reports.Dimension
	// tenant is nil for an operator.
	tenant *model.Tenant
	config *model.Config
}

// Report reads the parameters of a delivery report. tenant is nil for an operator.
func (p *Params) Report(cfg *model.Config, tenant *model.Tenant, now time.Time) *ReportRequest {
	r := p.Changes(cfg, tenant, now)
	r.by = p.dimensions("by", dimensionsFor(tenant))
	r.By, r.Step = reports.SetOf(r.by...), reports.Step(p.Choice("step", stepNames[1:]...)+1)
	r.Compare, r.CSV = p.Choice("compare", "previous") == 0, p.WantsCSV()
	if _, err := r.Starts(r.Step); err != nil {
		p.Refuse("step", "%v", err)
	}
	return r
}

var stepNames = []string{reports.NoStep: "", reports.EachMinute: "minute", reports.EachHour: "hour", reports.EachDay: "day"}

// Changes reads a period, filters and a limit.
func (p *Params) Changes(cfg *model.Config, tenant *model.Tenant, now time.Time) *ReportRequest {
	r := &ReportRequest{tenant: tenant, config: cfg}
	r.Period, r.Filter = p.period(now.In(cfg.Billing.TimeZone.Location)), p.filter(cfg, tenant, 0)
	if tenant != nil {
		r.Filter.Set(reports.Tenant, tenant.ID)
	}
	r.Limit = p.count("limit", reports.MaxRows)
	return r
}

// Selection reads the filters of a report for a search of messages, but for tenant, medium and campaign, which a search has itself.
func (p *Params) Selection(cfg *model.Config, tenant *model.Tenant) reports.Selection {
	filter := p.filter(cfg, tenant, reports.SetOf(reports.Tenant, reports.Medium, reports.Campaign))
	s := reports.Selection{Filter: filter, Since: p.Time("attempt_since"), Until: p.Time("attempt_until"), SkipRetried: tenant != nil}
	if !s.Until.IsZero() && s.Until.Before(s.Since) {
		p.Refuse("attempt_until", "it is before attempt_since")
	}
	if i := p.Choice("outcome", outcomeNames...); i >= 0 {
		s.Outcome = new(message.Status(i))
	}
	return s
}

// period reads either two times or two days. now must be in the billing time zone.
func (p *Params) period(now time.Time) reports.Period {
	since, until, zone := p.Time("since"), p.Time("until"), now.Location()
	first, last := p.Days(now)
	if p.Has("first_day") || p.Has("last_day") {
		if !since.IsZero() || !until.IsZero() {
			p.Refuse("since", "give either since and until, or first_day and last_day")
		}
		// Noon is in the day whatever the clocks do, which midnight may not be.
		return reports.Days(first.Start(zone).Add(12*time.Hour), last.Start(zone).Add(12*time.Hour))
	}
	// By default the period has the minute that is under way, even at its first instant.
	until = cmp.Or(until, now.Truncate(time.Minute).Add(time.Minute))
	since = cmp.Or(since, until.Add(-24*time.Hour))
	if !until.After(since) {
		p.Refuse("until", "it must be after since")
	} else if until.Sub(since) > maxReportSpan {
		p.Refuse("since", "a report covers at most %d days", maxReportSpan/(24*time.Hour))
	}
	return reports.PeriodOf(since.In(zone), until)
}

// dimensions reads a list, which may have commas or be given several times.
func (p *Params) dimensions(name string, allowed []reports.Dimension) (list []reports.Dimension) {
	p.allow(name)
	for word := range strings.FieldsFuncSeq(strings.Join(p.values[name], ","), func(r rune) bool { return r == ',' || r == '，' || unicode.IsSpace(r) }) {
		switch d, known := reports.DimensionNamed(strings.ToLower(word)); {
		case !known || !slices.Contains(allowed, d):
			p.Refuse(name, "%.40q is not a dimension; use any of %s", word, strings.Join(namesOfDimensions(allowed), ", "))
		case !slices.Contains(list, d):
			list = append(list, d)
		}
	}
	return list
}

func (p *Params) filter(cfg *model.Config, tenant *model.Tenant, except reports.DimensionSet) (filter reports.Filter) {
	if tenant != nil {
		except |= operatorsOnly
	}
	for d := range reports.Dimensions {
		if except.Has(d) {
			continue
		}
		switch typed := p.String(d.String()); {
		case typed == "":
		case !maySee(tenant, d):
			p.Refuse(d.String(), "this tenant is not shown its suppliers")
		case typed == None:
			filter.Set(d, "")
		default:
			filter.Set(d, p.storedValue(cfg, d, typed))
		}
	}
	return filter
}

// storedValue turns a filter as it was typed into what reports hold.
func (p *Params) storedValue(cfg *model.Config, d reports.Dimension, typed string) string {
	var err error
	switch d {
	case reports.Medium:
		err = new(medium.Medium).UnmarshalText([]byte(typed))
	case reports.Class:
		err = new(model.Class).UnmarshalText([]byte(typed))
	case reports.Reason:
		err = new(reason.Code).UnmarshalText([]byte(typed))
	case reports.Province:
		var province phone.Province
		province, err = phone.ParseProvince(typed)
		typed = province.String()
	case reports.Network:
		typed, err = storedNetwork(typed)
	case reports.Country:
		if typed = strings.ToUpper(typed); len(typed) != len("CN") && typed != "001" {
			p.Refuse(d.String(), "it must be a country's two letters, such as CN")
		}
	case reports.Account:
		if !strings.Contains(typed, "/") {
			p.Refuse(d.String(), "write it with its channel, such as mobile/main")
		}
	}
	if err != nil {
		p.Refuse(d.String(), "%v", err)
	}
	if names := namesIn(cfg, d); names != nil {
		return names.ID(typed)
	}
	return typed
}

// storedNetwork reads a network's number, or the name of a carrier that is Chinese or has no number.
func storedNetwork(typed string) (string, error) {
	if network, err := phone.ParseNetwork(typed); err == nil {
		return network.String(), nil
	}
	carrier, err := phone.ParseCarrier(typed)
	operator := phone.NewOperator(0, carrier)
	return cmp.Or(operator.Network.String(), operator.Key), err
}
