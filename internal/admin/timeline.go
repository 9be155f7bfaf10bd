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

func timelineOf(m *view.Message) []step {
	steps := []step{{At: m.CreatedAt, What: "accepted", Detail: m.Via}}
	if m.SendAt.After(m.CreatedAt) {
		steps = append(steps, step{At: m.SendAt, What: "scheduled"})
	}
	for _, attempt := range m.Attempts {
		account := attempt.Channel + "/" + attempt.Account
		steps = append(steps, step{At: attempt.StartedAt, What: "attempt", Account: account})
		for i := range attempt.Parts {
			steps = append(steps, stepsOfPart(account, &attempt.Parts[i])...)
		}
	}
	if m.Final {
		steps = append(steps, step{At: m.DoneAt, What: m.Status.String(), Detail: m.Reason})
	}
	slices.SortStableFunc(steps, func(a, b step) int { return a.At.Compare(b.At) })
	return steps
}

func stepsOfPart(account string, p *view.Part) (steps []step) {
	switch {
	case p.AnsweredAt.IsZero():
	case p.State == message.Accepted.String() || p.State == message.Reported.String():
		steps = append(steps, step{p.AnsweredAt, "carrier_accepted", account, p.Number, p.CarrierID})
	default:
		steps = append(steps, step{p.AnsweredAt, "carrier_refused", account, p.Number, p.Code})
	}
	if r := p.Receipt; r != nil {
		steps = append(steps, step{r.At, "receipt", account, p.Number, strings.TrimSpace(r.CarrierStatus + " " + r.CarrierError)})
	}
	return steps
}
