package view

import (
	"cmp"
	"context"
	"errors"
	"math"
	"net/http"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/reports"
	"github.com/shortwire-sms/shortwire/internal/model/phone"
	"github.com/shortwire-sms/shortwire/internal/model/reason"
	"github.com/shortwire-sms/shortwire/internal/policy/tariff"
)

// DeliveryReport is the attempts of a period, by some dimensions.
type DeliveryReport struct {
	DeliveryPeriod `json:",inline"`
	TimeZone       string `json:"time_zone"`
	Step           string `json:"step,omitzero"`
	// By are the dimensions that were asked for, and Dimensions those that the caller may ask for.
	By         []string        `json:"by"`
	Dimensions []string        `json:"dimensions"`
	Previous   *DeliveryPeriod `json:"previous,omitzero"`

	request *ReportRequest
}

// DeliveryPeriod is the figures of one period.
type DeliveryPeriod struct {
	Since time.Time `json:"since"`
	Until time.Time `json:"until"`
	// Starts has every step of a series, with or without traffic.
	Starts []time.Time   `json:"starts,omitzero"`
	Items  []DeliveryRow `json:"items"`
	// Total includes the slices that the limit has left out, which Omitted counts.
	Total   DeliveryFigures `json:"total"`
	Omitted int             `json:"omitted"`
}

// DeliveryRow is one slice, in one step of a series.
type DeliveryRow struct {
	At              time.Time `json:"at,omitzero"`
	DeliverySlice   `json:",inline"`
	DeliveryFigures `json:",inline"`
}

// DeliverySlice has a value, which may be empty, for each dimension that was asked for.
type DeliverySlice struct {
	Tenant       *string     `json:"tenant,omitzero"`
	Medium       *string     `json:"medium,omitzero"`
	Channel      *string     `json:"channel,omitzero"`
	Account      *string     `json:"account,omitzero"`
	Route        *string     `json:"route,omitzero"`
	Country      *string     `json:"country,omitzero"`
	Network      *string     `json:"network,omitzero"`
	NetworkName  string      `json:"network_name,omitzero"`
	Province     *string     `json:"province,omitzero"`
	ProvinceText reason.Text `json:"province_text,omitzero"`
	Class        *string     `json:"class,omitzero"`
	Template     *string     `json:"template,omitzero"`
	Campaign     *string     `json:"campaign,omitzero"`
	Reason       *string     `json:"reason,omitzero"`
	ReasonText   reason.Text `json:"reason_text,omitzero"`
}

func (s *DeliverySlice) field(d reports.Dimension) **string {
	return [...]**string{
		&s.Tenant, &s.Medium, &s.Channel, &s.Account, &s.Route, &s.Country, &s.Network, &s.Province, &s.Class, &s.Template, &s.Campaign, &s.Reason,
	}[d]
}

// DeliveryFigures count attempts by their outcomes, which add up to Attempts.
type DeliveryFigures struct {
	Attempts    int64 `json:"attempts"`
	Delivered   int64 `json:"delivered"`
	Failed      int64 `json:"failed"`
	Expired     int64 `json:"expired"`
	Unknown     int64 `json:"unknown"`
	Cancelled   int64 `json:"cancelled"`
	Unconfirmed int64 `json:"unconfirmed"`
	Pending     int64 `json:"pending"`
	// Retried counts those of Failed and Unknown that another attempt followed. A tenant's report leaves them out altogether.
	Retried       *int64          `json:"retried,omitzero"`
	DeliveryRate  *float64        `json:"delivery_rate,omitzero"`
	P50Seconds    *float64        `json:"p50_seconds,omitzero"`
	P95Seconds    *float64        `json:"p95_seconds,omitzero"`
	ChargedParts  int64           `json:"charged_parts"`
	BillableParts *int64          `json:"billable_parts,omitzero"`
	Money         []DeliveryMoney `json:"money"`
}

// DeliveryMoney is the amounts in one currency. A tenant's report has only Charge, and an operator's the others.
type DeliveryMoney struct {
	Currency string `json:"currency"`
	Charge   string `json:"charge,omitzero"`
	Revenue  string `json:"revenue,omitzero"`
	Cost     string `json:"cost,omitzero"`
	// Margin is left out where traffic is bought in one currency and sold in another.
	Margin string `json:"margin,omitzero"`
}

// Answer reads the report. An error that is the caller's is a *Problem.
func (r *ReportRequest) Answer(ctx context.Context, keeper *reports.Keeper, networks *tariff.Networks) (*DeliveryReport, error) {
	report := &DeliveryReport{
		TimeZone: r.config.Billing.TimeZone.String(), Step: stepNames[r.Step],
		By: namesOfDimensions(r.by), Dimensions: namesOfDimensions(dimensionsFor(r.tenant)), request: r,
	}
	rows, err := r.read(ctx, keeper, r.Period)
	if err != nil {
		return nil, err
	}
	ranks := ranksOf(rows, nil)
	if report.DeliveryPeriod = r.ofPeriod(r.Period, rows, ranks, networks); !r.Compare {
		return report, nil
	}
	if rows, err = r.read(ctx, keeper, r.Previous()); err != nil {
		return nil, err
	}
	report.Previous = new(r.ofPeriod(r.Previous(), rows, ranksOf(rows, ranks), networks))
	return report, nil
}

func (r *ReportRequest) read(ctx context.Context, keeper *reports.Keeper, period reports.Period) ([]reports.Row, error) {
	q := r.Query
	q.Period = period
	rows, err := keeper.Read(ctx, q)
	if err != nil || r.tenant == nil {
		return rows, asReportProblem(err)
	}
	// A tenant's report leaves out the attempts that another followed, and the suppliers' costs.
	for i := range rows {
		row := &rows[i]
		row.Counts[reports.RetriedFailed], row.Counts[reports.RetriedUnknown] = 0, 0
		row.Money = slices.DeleteFunc(row.Money, func(a reports.Amounts) bool { return a.Charge == 0 })
	}
	return slices.DeleteFunc(rows, func(row reports.Row) bool { return row.Attempts()+row.Counts[reports.ChargedParts] == 0 }), nil
}

func asReportProblem(err error) error {
	if errors.Is(err, reports.ErrTooManyRows) || errors.Is(err, reports.ErrTooManySteps) {
		return NewProblem(http.StatusBadRequest, "report_too_large", "", err.Error())
	}
	return err
}

// ranksOf ranks the rows' slices by their attempts, after those that have a rank already.
func ranksOf(rows []reports.Row, ranks map[reports.Slice]int) map[reports.Slice]int {
	attempts := map[reports.Slice]int64{}
	for i := range rows {
		if _, ranked := ranks[rows[i].Slice]; !ranked {
			attempts[rows[i].Slice] += rows[i].Attempts()
		}
	}
	type counted struct {
		slice    *reports.Slice
		attempts int64
	}
	order := make([]counted, 0, len(attempts))
	for slice, count := range attempts {
		order = append(order, counted{&slice, count})
	}
	slices.SortFunc(order, func(a, b counted) int {
		if a.attempts != b.attempts {
			return cmp.Compare(b.attempts, a.attempts)
		}
		return slices.Compare(a.slice[:], b.slice[:])
	})
	if ranks == nil {
		ranks = make(map[reports.Slice]int, len(order))
	}
	for _, each := range order {
		ranks[*each.slice] = len(ranks)
	}
	return ranks
}

func (r *ReportRequest) ofPeriod(period reports.Period, rows []reports.Row, ranks map[reports.Slice]int, networks *tariff.Networks) DeliveryPeriod {
	shown := DeliveryPeriod{Since: period.Since, Until: period.Until}
	if r.Step != reports.NoStep {
		shown.Starts, _ = period.Starts(r.Step) // The period has been read.
	}
	var total reports.Figures
	byRank := make([][]*reports.Row, len(ranks))
	for i := range rows {
		total.Add(&rows[i].Figures)
		rank := ranks[rows[i].Slice]
		byRank[rank] = append(byRank[rank], &rows[i])
	}
	shown.Total = r.ofFigures(&total)
	for rank, steps := range byRank {
		if len(steps) == 0 {
			continue
		}
		if r.Limit > 0 && rank >= r.Limit {
			shown.Omitted++
			continue
		}
		slices.SortFunc(steps, func(a, b *reports.Row) int { return a.Start.Compare(b.Start) })
		slice := r.ofSlice(&steps[0].Slice, r.By, networks)
		for _, row := range steps {
			item := DeliveryRow{DeliverySlice: slice, DeliveryFigures: r.ofFigures(&row.Figures)}
			if r.Step != reports.NoStep {
				item.At = row.Start
			}
			shown.Items = append(shown.Items, item)
		}
	}
	return shown
}

func (r *ReportRequest) ofSlice(slice *reports.Slice, by reports.DimensionSet, networks *tariff.Networks) (shown DeliverySlice) {
	for d := range reports.Dimensions {
		if !by.Has(d) {
			continue
		}
		value := slice[d]
		if names := namesIn(r.config, d); names != nil {
			value = names.Name(value)
		}
		*shown.field(d) = &value
	}
	shown.ReasonText = reason.Code(slice[reports.Reason]).Text()
	if slice[reports.Province] != "" {
		province, _ := phone.ParseProvince(slice[reports.Province]) // It is a province's own name.
		shown.ProvinceText = reason.Text{English: province.String(), Chinese: province.Chinese()}
	}
	if slice[reports.Network] != "" {
		if network, err := phone.ParseNetwork(slice[reports.Network]); err == nil {
			shown.NetworkName = networks.NameOf(network)
		}
	}
	return shown
}

func (r *ReportRequest) ofFigures(f *reports.Figures) DeliveryFigures {
	c := &f.Counts
	shown := DeliveryFigures{
		Attempts: c.Attempts(), Delivered: c[reports.Delivered], Failed: c[reports.Failed] + c[reports.RetriedFailed],
		Expired: c[reports.Expired], Unknown: c[reports.Unknown] + c[reports.RetriedUnknown], Cancelled: c[reports.Cancelled],
		Unconfirmed: c[reports.Unconfirmed], Pending: c[reports.Pending], ChargedParts: c[reports.ChargedParts],
		DeliveryRate: rateOf(c), P50Seconds: percentileOf(f.Delays, 50), P95Seconds: percentileOf(f.Delays, 95),
	}
	if r.tenant == nil {
		shown.Retried, shown.BillableParts = new(c[reports.RetriedFailed]+c[reports.RetriedUnknown]), new(c[reports.BillableParts])
	}
	for _, a := range f.Money {
		money := DeliveryMoney{Currency: a.Currency, Revenue: a.Charge.String(), Cost: a.Cost.String()}
		if r.tenant != nil {
			money = DeliveryMoney{Currency: a.Currency, Charge: a.Charge.String()}
		} else if !a.Mixed {
			money.Margin = (a.Charge - a.Cost).String()
		}
		shown.Money = append(shown.Money, money)
	}
	return shown
}

// rounded keeps six decimals.
func rounded(x float64) float64 { return math.Round(x*1e6) / 1e6 }

func rateOf(c *reports.Counts) *float64 {
	if rate, known := c.Rate(); known {
		return new(rounded(rate))
	}
	return nil
}

func percentileOf(delays reports.Histogram, percent int64) *float64 {
	if delay, known := delays.Percentile(percent); known {
		return new(rounded(delay.Seconds()))
	}
	return nil
}
