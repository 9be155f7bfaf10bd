package view

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/reports"
	"github.com/shortwire-sms/shortwire/internal/engine/usage"
)

// figureColumn is a column of a delivery report's table that is not about money.
type figureColumn struct {
	name         string
	cell         func(*DeliveryFigures) string
	operatorOnly bool
}

func countCell(n int64) string { return strconv.FormatInt(n, 10) }

func decimalCell(x *float64) string {
	if x == nil {
		return ""
	}
	return strconv.FormatFloat(*x, 'f', -1, 64)
}

var figureColumns = []figureColumn{
	{name: "attempts", cell: func(f *DeliveryFigures) string { return countCell(f.Attempts) }},
	{name: "delivered", cell: func(f *DeliveryFigures) string { return countCell(f.Delivered) }},
	{name: "failed", cell: func(f *DeliveryFigures) string { return countCell(f.Failed) }},
	{name: "expired", cell: func(f *DeliveryFigures) string { return countCell(f.Expired) }},
	{name: "unknown", cell: func(f *DeliveryFigures) string { return countCell(f.Unknown) }},
	{name: "cancelled", cell: func(f *DeliveryFigures) string { return countCell(f.Cancelled) }},
	{name: "unconfirmed", cell: func(f *DeliveryFigures) string { return countCell(f.Unconfirmed) }},
	{name: "pending", cell: func(f *DeliveryFigures) string { return countCell(f.Pending) }},
	{name: "retried", cell: func(f *DeliveryFigures) string { return countCell(*f.Retried) }, operatorOnly: true},
	{name: "delivery_rate", cell: func(f *DeliveryFigures) string { return decimalCell(f.DeliveryRate) }},
	{name: "p50_seconds", cell: func(f *DeliveryFigures) string { return decimalCell(f.P50Seconds) }},
	{name: "p95_seconds", cell: func(f *DeliveryFigures) string { return decimalCell(f.P95Seconds) }},
	{name: "charged_parts", cell: func(f *DeliveryFigures) string { return countCell(f.ChargedParts) }},
	{name: "billable_parts", cell: func(f *DeliveryFigures) string { return countCell(*f.BillableParts) }, operatorOnly: true},
}

// Attachment is the Content-Disposition of the table.
func (r *DeliveryReport) Attachment() string {
	return fmt.Sprintf(`attachment; filename="delivery-%d-%d.csv"`, usage.DayOf(r.Since), usage.DayOf(r.Until.Add(-time.Minute)))
}

// WriteCSV writes the report as a table, with the period before, if any, below. A row's further currencies
// have lines of their own with no counts, so that each column can be added up.
func (r *DeliveryReport) WriteCSV(w io.Writer) error {
	forTenant, by := r.request.tenant != nil, r.request.by
	columns := slices.DeleteFunc(slices.Clone(figureColumns), func(c figureColumn) bool { return forTenant && c.operatorOnly })
	header := append([]string{"since", "until"}, r.By...)
	if slices.Contains(by, reports.Network) {
		header = append(header, "network_name")
	}
	for _, column := range columns {
		header = append(header, column.name)
	}
	moneyHeader, moneyCells := []string{"currency", "revenue", "cost", "margin"}, func(m DeliveryMoney) []string {
		return []string{m.Currency, m.Revenue, m.Cost, m.Margin}
	}
	if forTenant {
		moneyHeader, moneyCells = []string{"currency", "charge"}, func(m DeliveryMoney) []string { return []string{m.Currency, m.Charge} }
	}
	table := NewCSV(w, append(header, moneyHeader...)...)
	table.Numeric(moneyHeader[1:]...)
	for _, period := range []*DeliveryPeriod{&r.DeliveryPeriod, cmp.Or(r.Previous, new(DeliveryPeriod))} {
		for i := range period.Items {
			row, figures := &period.Items[i], make([]string, len(columns))
			for j, column := range columns {
				figures[j] = column.cell(&row.DeliveryFigures)
			}
			monies := row.Money
			if len(monies) == 0 {
				monies = make([]DeliveryMoney, 1)
			}
			for _, money := range monies {
				table.Row(slices.Concat(period.keyCells(row, by), figures, moneyCells(money))...)
				clear(figures)
			}
		}
	}
	return table.Flush()
}

// keyCells are a row's times and its slice.
func (p *DeliveryPeriod) keyCells(row *DeliveryRow, by []reports.Dimension) []string {
	until := p.Until
	if step, _ := slices.BinarySearchFunc(p.Starts, row.At, time.Time.Compare); step+1 < len(p.Starts) {
		until = p.Starts[step+1]
	}
	cells := []string{cmp.Or(row.At, p.Since).Format(time.RFC3339), until.Format(time.RFC3339)}
	for _, d := range by {
		cells = append(cells, **row.field(d))
	}
	if row.Network != nil {
		cells = append(cells, row.NetworkName)
	}
	return cells
}
