// Package timeline tells what happened to a message, in order, to operators and to its tenant.
package timeline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/routing"
)

// Step is one thing that happened to a message.
type Step struct {
	At time.Time `json:"at"`
	// What is accepted, scheduled, held, attempt, carrier_accepted, carrier_refused,
	// unanswered, receipt, or the final status.
	What    string `json:"what"`
	Account string `json:"account,omitzero"`
	Part    int    `json:"part,omitzero"`
	Cause   string `json:"cause,omitzero"`
	// Count is set when it happened several times in a row, from At on.
	Count  int    `json:"count,omitzero"`
	Detail string `json:"detail,omitzero"`

	// Steps are ordered by our own clock, and then by attempt. A receipt's At is by
	// the carrier's clock, and often only to the minute.
	clock   message.Time
	attempt int
}

// Of takes the hold that a message is in now, if its record cannot show that.
func Of(m *message.Message, now *message.Setback, names *model.Identities) []Step {
	var steps []Step
	if m.SendAt > m.Created {
		steps = append(steps, Step{At: m.SendAt.Time(), What: "scheduled"})
	}
	for i := range m.Attempts {
		steps = append(steps, stepsOfAttempt(m, i)...)
	}
	setbacks := m.Setbacks
	if now != nil {
		setbacks = append(slices.Clip(setbacks), *now)
	}
	for i := range setbacks {
		if s := &setbacks[i]; attemptOf(m, s) == len(m.Attempts) {
			steps = append(steps, stepOfSetback(s, len(m.Attempts)))
		}
	}
	slices.SortStableFunc(steps, func(a, b Step) int { return cmp.Or(cmp.Compare(a.clock, b.clock), cmp.Compare(a.attempt, b.attempt)) })
	for i := range steps {
		steps[i].Account = names.Accounts.Name(steps[i].Account)
	}
	via := m.Origin.Via
	if m.Inbound {
		via = names.Channels.Name(via)
	}
	steps = slices.Insert(steps, 0, Step{At: m.Created.Time(), What: "accepted", Detail: via})
	if m.Done != 0 {
		steps = append(steps, Step{At: m.Done.Time(), What: m.Status.String(), Cause: CauseOfReason(m), Detail: m.Reason})
	}
	return steps
}

// ForTenant is Of with nothing about suppliers, unless the tenant may see them.
func ForTenant(m *message.Message, tenant *model.Tenant, names *model.Identities) []Step {
	steps := Of(m, nil, names)
	if tenant.SeesSuppliers {
		return steps
	}
	for i := range steps {
		s := &steps[i]
		s.Account = ""
		// These causes tell of the operator's accounts, such as one that is out of credit.
		if s.What == "carrier_refused" || s.Cause == routing.MarketingHeld {
			s.Cause = ""
		}
	}
	if m.Inbound {
		steps[0].Detail = ""
	}
	return steps
}

// attemptOf returns the index of the attempt that met a setback, or else the count of attempts.
func attemptOf(m *message.Message, s *message.Setback) int {
	for i := len(m.Attempts) - 1; i >= 0 && s.Kind != message.Hold; i-- {
		if a := &m.Attempts[i]; a.Account == s.Account && a.Started <= s.At {
			return i
		}
	}
	return len(m.Attempts)
}

// stepsOfAttempt gives its start, its setbacks, the answers, and then the receipts.
func stepsOfAttempt(m *message.Message, index int) []Step {
	a := &m.Attempts[index]
	account, latest := a.Account, a.Started
	steps := []Step{{At: a.Started.Time(), What: "attempt", Account: account, clock: a.Started, attempt: index}}
	if m.Plan != "" {
		steps[0].Detail = fmt.Sprintf("%d · %v", a.Step+1, m.MediumAt(a.Step))
	}
	for i := range m.Setbacks {
		if s := &m.Setbacks[i]; attemptOf(m, s) == index {
			steps = append(steps, stepOfSetback(s, index))
		}
	}
	for i := range a.Parts {
		p := &a.Parts[i]
		answer := Step{At: p.Answered.Time(), Account: account, Part: i + 1, clock: p.Answered, attempt: index}
		switch latest = max(latest, p.Answered); {
		case p.Answered == 0:
			continue
		case p.Taken():
			answer.What, answer.Detail = "carrier_accepted", p.CarrierID
		case p.Code == "" || slices.ContainsFunc(steps, func(s Step) bool { return s.Part == 0 && s.Detail == p.Code }):
			continue
		default: // The message has no setback for it: it is an old one, or has had too many.
			answer.What, answer.Cause, answer.Detail = "carrier_refused", causeOfResult(p.Result), p.Code
		}
		steps = append(steps, answer)
	}
	for i := range a.Parts {
		if r := &a.Parts[i].Report; r.At != 0 {
			steps = append(steps, Step{
				At: r.At.Time(), What: "receipt", Account: account, Part: i + 1, Detail: strings.TrimSpace(r.Word + " " + r.Error),
				clock: latest, attempt: index,
			})
		}
	}
	return steps
}

func stepOfSetback(s *message.Setback, attempt int) Step {
	shown := Step{At: s.At.Time(), Account: s.Account, clock: s.At, attempt: attempt}
	if s.Count > 1 {
		shown.Count = s.Count
	}
	switch s.Kind {
	case message.CarrierRefusal:
		shown.What, shown.Cause, shown.Detail = "carrier_refused", causeOfResult(s.Result), s.Code
	case message.NoAnswer:
		shown.What = "unanswered"
	case message.Hold:
		shown.What, shown.Cause = "held", CauseOfHold(s)
	}
	return shown
}
