// Package reconcile compares a supplier's statement with what the gateway expects to be billed. It does no I/O.
package reconcile

import (
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/policy/pricefile"
	"github.com/shortwire-sms/shortwire/internal/sheet"
)

// Outcome is how the two sides compare on one message or one day.
type Outcome string

// The outcomes. A count that differs is named before a price that does.
const (
	Matched      Outcome = "matched"
	OnlyTheirs   Outcome = "only_theirs"
	OnlyOurs     Outcome = "only_ours"
	CountDiffers Outcome = "count_differs"
	PriceDiffers Outcome = "price_differs"
)

var outcomes = [...]Outcome{Matched, OnlyTheirs, OnlyOurs, CountDiffers, PriceDiffers}

// Hint is a likely cause of a difference.
type Hint string

// The hints.
const (
	// NotDelivered has parts of which no delivery is known, on a channel that bills on delivery.
	NotDelivered Hint = "not_delivered"
	// Repeated has an id that is on more rows than the message has parts.
	Repeated Hint = "repeated"
	// Unanswered has a try that the carrier never answered, and so may never have had.
	Unanswered Hint = "unanswered"
)

// bill is some parts and what they cost.
type bill struct {
	parts  int64
	amount model.Money
}

func (b bill) plus(other bill) bill { return bill{b.parts + other.parts, b.amount + other.amount} }

// Side is what one side bills. What the statement has no column for is left out of theirs.
type Side struct {
	Parts  *int64 `json:"parts,omitzero"`
	Amount string `json:"amount,omitzero"`
}

// Sides sets the supplier's figures beside the gateway's.
type Sides struct {
	Theirs Side `json:"theirs"`
	Ours   Side `json:"ours"`
	// Difference is their amount less ours.
	Difference string `json:"difference,omitzero"`
}

// Total adds up the messages, or the days, of one outcome or of all.
type Total struct {
	Outcome Outcome `json:"outcome,omitzero"`
	Items   int64   `json:"items"`
	Sides
}

// Difference is a message or a day on which the sides disagree.
type Difference struct {
	Outcome Outcome `json:"outcome"`
	Day     string  `json:"day,omitzero"`
	// Line is the first of the statement's that are about it.
	Line      int    `json:"line,omitzero"`
	CarrierID string `json:"carrier_id,omitzero"`
	MessageID string `json:"message_id,omitzero"`
	Sides
	Hint Hint `json:"hint,omitzero"`
}

// MaxListed is the most differences of each outcome that a Report lists.
const MaxListed = 100

// Report is the result of a comparison.
type Report struct {
	// By is "message" or "day".
	By       string                     `json:"by"`
	FirstDay string                     `json:"first_day"`
	LastDay  string                     `json:"last_day"`
	TimeZone string                     `json:"time_zone"`
	Currency string                     `json:"currency"`
	Columns  pricefile.StatementColumns `json:"columns"`
	// Outcomes add up to Total.
	Outcomes    []Total      `json:"outcomes"`
	Total       Total        `json:"total"`
	Differences []Difference `json:"differences"`
	// OtherDays and OtherChannels count the rows that were not compared for being about those.
	OtherDays     int `json:"other_days"`
	OtherChannels int `json:"other_channels"`
	sheet.LeftOut
}

// Differing counts the messages, or the days, that do not match.
func (r *Report) Differing() int64 { return r.Total.Items - r.Outcomes[0].Items }
