package view

import (
	"cmp"
	"encoding"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/reports"
	"github.com/shortwire-sms/shortwire/internal/engine/search"
	"github.com/shortwire-sms/shortwire/internal/engine/usage"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/model/phone"
	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Params reads a URL's query. Ask for each parameter that a route takes, and then
// call Problem. An empty value counts as absent.
type Params struct {
	values url.Values
	known  []string
	first  *Problem
}

// NewParams reads values, and does not change them.
func NewParams(values url.Values) *Params { return &Params{values: values} }

// Problem names the first bad value, or else a parameter that was never asked for.
func (p *Params) Problem() *Problem {
	for _, name := range slices.Sorted(maps.Keys(p.values)) {
		switch {
		case len(p.known) == 0:
			p.Refuse(name, "this route takes no parameters")
		case !slices.Contains(p.known, name):
			p.Refuse(name, "there is no such parameter; this route takes %s", strings.Join(p.known, ", "))
		}
	}
	return p.first
}

// Refuse records a fault in a parameter.
func (p *Params) Refuse(name, format string, args ...any) {
	if p.first == nil {
		p.first = NewProblem(http.StatusBadRequest, "bad_request", name, fmt.Sprintf(format, args...))
	}
}

// String returns a parameter without the space that pasting adds around it.
func (p *Params) String(name string) string { return search.Trim(p.Exact(name)) }

// Exact returns a parameter as it was given.
func (p *Params) Exact(name string) string {
	p.allow(name)
	if len(p.values[name]) > 1 {
		p.Refuse(name, "give it only once")
	}
	return p.values.Get(name)
}

// allow makes a parameter one that the route takes.
func (p *Params) allow(name string) {
	if !slices.Contains(p.known, name) {
		p.known = append(p.known, name)
	}
}

// Has reports whether a parameter is given, and is more than space.
func (p *Params) Has(name string) bool { return p.String(name) != "" }

// Choice returns the position of a parameter among choices, or -1 when it is absent.
func (p *Params) Choice(name string, choices ...string) int {
	value := p.String(name)
	i := slices.Index(choices, value)
	if i < 0 && value != "" {
		p.Refuse(name, "it must be one of %s", strings.Join(choices, ", "))
	}
	return i
}

// Limit returns the size of a page, from the parameter "limit".
func (p *Params) Limit() int { return cmp.Or(p.count("limit", search.MaxLimit), search.DefaultLimit) }

// count returns a number from 1 to most, or 0 when it is absent.
func (p *Params) count(name string, most int) int {
	value := p.String(name)
	n, err := strconv.Atoi(value)
	if value != "" && (err != nil || n < 1 || n > most) {
		p.Refuse(name, "it must be a whole number from 1 to %d", most)
	}
	return n
}

// Cursor returns the parameter "cursor" of a listing that is ordered by id.
func (p *Params) Cursor() (id protocol.ID) {
	p.parse("cursor", &id, "the next of the page before")
	return id
}

// Time returns an RFC 3339 time.
func (p *Params) Time(name string) (t time.Time) {
	p.parse(name, &t, "a time with its offset, such as 2027-03-01T09:00:00+08:00")
	return t
}

// parse takes a space for a plus that was not escaped.
func (p *Params) parse(name string, into encoding.TextUnmarshaler, form string) {
	if value := p.String(name); value != "" && into.UnmarshalText([]byte(strings.ReplaceAll(value, " ", "+"))) != nil {
		p.Refuse(name, "it must be %s", form)
	}
}

// Medium returns the parameter "medium", or nil.
func (p *Params) Medium() *medium.Medium {
	name := p.String("medium")
	if name == "" {
		return nil
	}
	in := new(medium.Medium)
	if err := in.UnmarshalText([]byte(name)); err != nil {
		p.Refuse("medium", "%v", err)
	}
	return in
}

// Page reads "cursor" and "limit" for one of the catalog's listings.
func (p *Params) Page() catalog.Query {
	return catalog.Query{Cursor: p.String("cursor"), Limit: p.Limit()}
}

// Search reads every field of a search but its tenant. asker is nil for an operator.
func (p *Params) Search(normal NumberReader, cfg *model.Config, asker *model.Tenant) search.Query {
	q := search.Query{
		CarrierID: p.String("carrier_id"), Campaign: p.String("campaign"), Reference: p.String("reference"),
		From: p.Time("since"), To: p.Time("until"), Cursor: p.Cursor(), Limit: p.Limit(),
		Direction: search.Direction(p.Choice("direction", "outbound", "inbound") + 1),
	}
	if !q.To.IsZero() && q.To.Before(q.From) {
		p.Refuse("until", "it is before since")
	}
	var statuses []string
	for status := range message.Received + 1 {
		statuses = append(statuses, status.String())
	}
	if i := p.Choice("status", statuses...); i >= 0 {
		q.Status = new(message.Status(i))
	}
	q.Medium = p.Medium()
	number, address := p.Phone("phone", normal), p.Phone("address", normal)
	if q.Phone = cmp.Or(number, address); address != "" && address != q.Phone {
		p.Refuse("address", "give either phone or address")
	}
	if q.Selection = p.Selection(cfg, asker); q.Campaign == None {
		q.Campaign = ""
		q.Selection.Filter.Set(reports.Campaign, "")
	}
	if q.Medium != nil && !q.Selection.IsZero() { // The attempt that matches the other filters must be in that medium too.
		q.Selection.Filter.Set(reports.Medium, q.Medium.String())
	}
	return q
}

// NumberReader is Admission.Number, by which a send reads its recipients.
type NumberReader func(typed string) (string, *message.Refusal)

const ambiguousNumber = "ambiguous_number"

// Phone returns a number in normal form, or "".
func (p *Params) Phone(name string, normal NumberReader) string {
	typed := p.Recipient(name, normal)
	if typed == "" {
		return ""
	}
	number, refusal := normal(typed)
	switch {
	case refusal == nil || p.first != nil:
	case refusal.Code == ambiguousNumber:
		p.first = NewProblem(http.StatusBadRequest, refusal.Code, name, refusal.Detail)
	default:
		p.Refuse(name, "%s", refusal.Detail)
	}
	return number
}

// Recipient returns a number as a send would be given it. In a query a pasted space
// and a plus that was not escaped look the same, so a leading space is taken for a
// plus only when that makes a likelier number.
func (p *Params) Recipient(name string, normal NumberReader) string {
	given := p.Exact(name)
	typed := search.Trim(given)
	if !strings.HasPrefix(given, " ") || strings.ContainsAny(typed, "@:") {
		return typed
	}
	number, refusal := normal(typed)
	if refusal != nil && refusal.Code == ambiguousNumber {
		return typed
	}
	if withPlus, _ := normal("+" + typed); phone.Likelier(withPlus, number) {
		return withPlus
	}
	return typed
}

// Days reads "first_day" and "last_day", which default to the month so far. now
// must be in the billing time zone.
func (p *Params) Days(now time.Time) (first, last usage.Day) {
	end := p.day("last_day", now)
	start := p.day("first_day", end.AddDate(0, 0, 1-end.Day()))
	if end.Before(start) {
		p.Refuse("last_day", "it is before first_day")
	} else if !end.Before(start.AddDate(0, 0, usage.MaxDays)) {
		p.Refuse("last_day", "a report covers at most %d days", usage.MaxDays)
	}
	return usage.DayOf(start), usage.DayOf(end)
}

func (p *Params) day(name string, otherwise time.Time) time.Time {
	value := p.String(name)
	if value == "" {
		value = otherwise.Format(time.DateOnly)
	}
	day, err := time.Parse(time.DateOnly, value)
	if err != nil {
		p.Refuse(name, "it must be a date such as 2027-03-01")
	}
	return day
}

// WantsCSV reads "format", which is json by default.
func (p *Params) WantsCSV() bool { return p.Choice("format", "json", "csv") == 1 }
