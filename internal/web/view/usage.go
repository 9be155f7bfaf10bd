package view

import (
	"io"
	"strconv"

	"github.com/shortwire-sms/shortwire/internal/engine/usage"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
)

// Counts are messages by what became of them. Sent counts those that a carrier
// took, whatever followed; the others, with those pending, add up to Accepted.
type Counts struct {
	Accepted  int64 `json:"accepted"`
	Sent      int64 `json:"sent"`
	Delivered int64 `json:"delivered"`
	Failed    int64 `json:"failed"`
	Expired   int64 `json:"expired"`
	Cancelled int64 `json:"cancelled"`
	Unknown   int64 `json:"unknown"`
	// Unconfirmed were sent with no receipt asked for, or by a supplier that gives none.
	Unconfirmed int64 `json:"unconfirmed"`
}

// Totals are Counts with the messages that have no final status yet.
type Totals struct {
	Counts  `json:",inline"`
	Pending int64 `json:"pending"`
}

func ofCounts(v *usage.Values) Counts {
	return Counts{
		v[usage.Accepted], v[usage.Sent], v[usage.Delivered], v[usage.Failed],
		v[usage.Expired], v[usage.Cancelled], v[usage.Unknown], v.Unconfirmed(),
	}
}

// Usage is a report.
type Usage struct {
	TimeZone string     `json:"time_zone"`
	Items    []UsageRow `json:"items"`

	suppliers bool
}

// UsageRow is one day's usage under one label, in one medium.
type UsageRow struct {
	Day          string        `json:"day"`
	Tenant       string        `json:"tenant"`
	Label        string        `json:"label"`
	Medium       medium.Medium `json:"medium"`
	Counts       `json:",inline"`
	Pending      int64  `json:"pending"`
	Replies      int64  `json:"replies"`
	ChargedParts int64  `json:"charged_parts"`
	Charge       string `json:"charge"`
	Currency     string `json:"currency"`
	// Supplier is for operators alone.
	Supplier *Supplier `json:"supplier,omitzero"`
}

// Supplier is what one channel may bill.
type Supplier struct {
	Channel       string `json:"channel"`
	BillableParts int64  `json:"billable_parts"`
	Cost          string `json:"cost"`
	Currency      string `json:"currency"`
}

// OfOperatorUsage returns both ledgers, with a row for each channel.
func OfOperatorUsage(rows []usage.Row, cfg *model.Config) Usage {
	report := Usage{TimeZone: cfg.Billing.TimeZone.String(), suppliers: true}
	for i := range rows {
		r := &rows[i]
		row := ofUsageRow(r, cfg)
		row.Supplier = &Supplier{cfg.Names.Channels.Name(r.Channel), r.Values[usage.BillableParts], model.Money(r.Values[usage.Cost]).String(), r.CostCurrency}
		report.Items = append(report.Items, row)
	}
	return report
}

// OfTenantUsage returns the tenants' own ledger, with the channels added together.
func OfTenantUsage(rows []usage.Row, cfg *model.Config) Usage {
	var merged usage.Tally
	for _, r := range rows {
		r.Values[usage.BillableParts], r.Values[usage.Cost] = 0, 0
		if r.Values == (usage.Values{}) {
			continue
		}
		merged.At(&usage.Key{Day: r.Day, Tenant: r.Tenant, Label: r.Label, Medium: r.Medium, Currency: r.Currency}).Add(&r.Values)
	}
	report := Usage{TimeZone: cfg.Billing.TimeZone.String()}
	for _, r := range merged.Rows() {
		report.Items = append(report.Items, ofUsageRow(&r, cfg))
	}
	return report
}

func ofUsageRow(r *usage.Row, cfg *model.Config) UsageRow {
	return UsageRow{
		Day: r.Day.String(), Tenant: cfg.Names.Tenants.Name(r.Tenant), Label: r.Label, Medium: r.Medium, Counts: ofCounts(&r.Values),
		Pending: r.Pending(), Replies: r.Values[usage.Replies], ChargedParts: r.Values[usage.ChargedParts],
		Charge: model.Money(r.Values[usage.Charge]).String(), Currency: r.Currency,
	}
}

// WriteCSV writes the report as a table.
func (u Usage) WriteCSV(w io.Writer) error {
	header := []string{
		"day", "tenant", "label", "accepted", "sent", "delivered", "failed", "expired", "cancelled", "unknown",
		"replies", "charged_parts", "charge", "currency",
	}
	if u.suppliers {
		header = append(header, "channel", "billable_parts", "cost", "cost_currency")
	}
	table := NewCSV(w, append(header, "unconfirmed", "pending", "medium")...)
	for i := range u.Items {
		table.Row(u.Items[i].cells()...)
	}
	return table.Flush()
}

func (r *UsageRow) cells() []string {
	cells := []string{r.Day, r.Tenant, r.Label}
	for _, n := range []int64{r.Accepted, r.Sent, r.Delivered, r.Failed, r.Expired, r.Cancelled, r.Unknown, r.Replies, r.ChargedParts} {
		cells = append(cells, strconv.FormatInt(n, 10))
	}
	cells = append(cells, r.Charge, r.Currency)
	if s := r.Supplier; s != nil {
		cells = append(cells, s.Channel, strconv.FormatInt(s.BillableParts, 10), s.Cost, s.Currency)
	}
	return append(cells, strconv.FormatInt(r.Unconfirmed, 10), strconv.FormatInt(r.Pending, 10), r.Medium.String())
}
