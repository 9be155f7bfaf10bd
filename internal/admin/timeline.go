package admin

import (
	"slices"
	"strings"
	"time"

	"github.com/shortwire-sms/shortwire/internal/message"
	"github.com/shortwire-sms/shortwire/internal/view"
)

// step is one thing that happened to a message.
type step struct {
	At time.Time `json:"at"`
	// What is accepted, scheduled, attempt, carrier_accepted, carrier_refused, receipt, or the final status.
	What    string `json:"what"`
	Account string `json:"account,omitzero"`
	Part    int    `json:"part,omitzero"`
	Detail  string `json:"detail,omitzero"`
}

// timelineOf is in the order of cause, not of time: a receipt's time is by the
// carrier's clock, and often only to the minute.
func timelineOf(m *view.Message) []step {
	steps := []step{{At: m.CreatedAt, What: "accepted", Detail: m.Via}}
	if m.SendAt.After(m.CreatedAt) {
		steps = append(steps, step{At: m.SendAt, What: "scheduled"})
	}
	for i := range m.Attempts {
		steps = append(steps, stepsOfAttempt(&m.Attempts[i])...)
	}
	if m.Final {
		steps = append(steps, step{At: m.DoneAt, What: m.Status.String(), Detail: m.Reason})
	}
	return steps
}

// stepsOfAttempt gives the answers, and then the receipts.
func stepsOfAttempt(a *view.Attempt) []step {
	account := a.Channel + "/" + a.Account
	var answers, receipts []step
	for i := range a.Parts {
		p := &a.Parts[i]
		switch {
		case p.AnsweredAt.IsZero():
		case p.State == message.Accepted.String() || p.State == message.Reported.String():
			answers = append(answers, step{p.AnsweredAt, "carrier_accepted", account, p.Number, p.CarrierID})
		default:
			answers = append(answers, step{p.AnsweredAt, "carrier_refused", account, p.Number, p.Code})
		}
		if r := p.Receipt; r != nil {
			receipts = append(receipts, step{r.At, "receipt", account, p.Number, strings.TrimSpace(r.CarrierStatus + " " + r.CarrierError)})
		}
	}
	return slices.Concat([]step{{At: a.StartedAt, What: "attempt", Account: account}}, answers, receipts)
}
