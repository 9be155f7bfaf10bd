package view

import (
	"cmp"
	"context"
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/reports"
	"github.com/shortwire-sms/shortwire/internal/model/reason"
	"github.com/shortwire-sms/shortwire/internal/policy/tariff"
)

const defaultCauses = 10

// DeliveryChanges says why a period's delivery rate differs from that of the period before.
type DeliveryChanges struct {
	Since         time.Time `json:"since"`
	Until         time.Time `json:"until"`
	PreviousSince time.Time `json:"previous_since"`
	PreviousUntil time.Time `json:"previous_until"`
	ComparedRates `json:",inline"`
	Items         []DeliveryCause `json:"items"`
	Reasons       []ReasonChange  `json:"reasons"`
}

// ComparedRates are the delivery rates of two periods, and the attempts that each is a share of.
type ComparedRates struct {
	Rate            *float64 `json:"rate,omitzero"`
	PreviousRate    *float64 `json:"previous_rate,omitzero"`
	Settled         int64    `json:"settled"`
	PreviousSettled int64    `json:"previous_settled"`
}

// DeliveryCause is a slice that moved the whole rate by Effect, which is Share of the change.
type DeliveryCause struct {
	Slice         DeliverySlice `json:"slice"`
	Effect        float64       `json:"effect"`
	Share         *float64      `json:"share,omitzero"`
	ComparedRates `json:",inline"`
}

// ReasonChange is a reason that moved the whole rate by Effect.
type ReasonChange struct {
	Reason        string      `json:"reason"`
	ReasonText    reason.Text `json:"reason_text"`
	Effect        float64     `json:"effect"`
	Count         int64       `json:"count"`
	PreviousCount int64       `json:"previous_count"`
}

func comparedRates(now, before *reports.Counts) ComparedRates {
	return ComparedRates{rateOf(now), rateOf(before), now.Settled(), before.Settled()}
}

// Explain ranks the slices that explain a change. An error that is the caller's is a *Problem.
func (r *ReportRequest) Explain(ctx context.Context, keeper *reports.Keeper, networks *tariff.Networks) (*DeliveryChanges, error) {
	change, err := keeper.Explain(ctx, r.Period, r.Filter)
	if err != nil {
		return nil, asReportProblem(err)
	}
	previous, limit := r.Previous(), cmp.Or(r.Limit, defaultCauses)
	shown := &DeliveryChanges{
		Since: r.Since, Until: r.Until, PreviousSince: previous.Since, PreviousUntil: previous.Until, ComparedRates: comparedRates(&change.Now, &change.Before),
	}
	for i := range min(len(change.Causes), limit) {
		cause := &change.Causes[i]
		item := DeliveryCause{Slice: r.ofSlice(&cause.Slice, cause.By, networks), Effect: rounded(cause.Effect), ComparedRates: comparedRates(&cause.Now, &cause.Before)}
		if difference := change.Difference(); difference != 0 {
			item.Share = new(rounded(cause.Effect / difference))
		}
		shown.Items = append(shown.Items, item)
	}
	for _, each := range change.Reasons[:min(len(change.Reasons), limit)] {
		shown.Reasons = append(shown.Reasons, ReasonChange{each.Reason, reason.Code(each.Reason).Text(), rounded(each.Effect), each.Now, each.Before})
	}
	return shown, nil
}
