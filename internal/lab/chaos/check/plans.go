package check

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shortwire-sms/shortwire/internal/lab/providers"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

// The rules for plans.
const (
	StepSkipped  Rule = "step-skipped"
	StepRepeated Rule = "step-repeated"
	StepTooLate  Rule = "step-after-success"
	PlanEnd      Rule = "plan-end"
)

// Planned is all that is known of one accepted message whose plan is an SMS, another SMS and an email.
type Planned struct {
	Phone string
	// Posted is before it was accepted, and Wait is that of each SMS.
	Posted time.Time
	Wait   time.Duration
	// Requests are those that reached a provider, by channel.
	Requests map[string][]providers.Message
	// Finals are the ids of the final events that the tenant has heard.
	Finals map[string]bool
	Record view.Message
}

// MailChannel is the one that a plan's last step takes.
const MailChannel = "mail"

// Plan returns what a message's history breaks.
func Plan(p *Planned) (broken []Violation) {
	report := func(rule Rule, format string, args ...any) {
		broken = append(broken, Violation{Rule: rule, Phone: p.Phone, Detail: fmt.Sprintf(format, args...)})
	}
	if len(p.Finals) != 1 || !p.Record.Final {
		report(PlanEnd, "the tenant heard %d final events, and its status is %v", len(p.Finals), p.Record.Status)
	}
	for channel, requests := range p.Requests {
		taken := slices.DeleteFunc(slices.Clone(requests), func(m providers.Message) bool { return m.Fate > providers.Unanswered })
		if len(taken) > 1 && !p.Record.PossibleDuplicate {
			report(StepRepeated, "%s took it %d times, and it is not marked", channel, len(taken))
		}
		for i := range requests {
			p.checkSuccess(&requests[i], channel, report)
		}
	}
	if mails := p.Requests[MailChannel]; len(mails) > 0 {
		if waited, due := mails[0].At.Sub(p.Posted), p.leastWait(); waited < due-time.Millisecond {
			report(StepSkipped, "the email left after %v, where the steps before it were due %v", waited, due)
		}
	}
	return broken
}

// leastWait is a whole wait for each SMS step, but for those that failed or had no channel left.
func (p *Planned) leastWait() time.Duration {
	waits, firstChannels := 2, map[string]bool{}
	for channel, requests := range p.Requests {
		failed := func(m providers.Message) bool { return m.Fate == providers.Undelivered || m.Fate >= providers.Refused }
		if channel != MailChannel && slices.ContainsFunc(requests, failed) {
			waits--
		}
	}
	for _, attempt := range p.Record.Attempts {
		if attempt.Step == 1 {
			firstChannels[attempt.Channel] = true
		}
	}
	return time.Duration(waits-max(len(firstChannels)-1, 0)) * p.Wait
}

// checkSuccess takes a receipt for stored once it was acknowledged, if the gateway had its id by then.
func (p *Planned) checkSuccess(request *providers.Message, channel string, report func(Rule, string, ...any)) {
	const clocksApart = time.Second
	if request.Fate != providers.Delivered || request.Heard.IsZero() {
		return
	}
	for i, attempt := range p.Record.Attempts {
		if part := &attempt.Parts[0]; attempt.Channel != channel || !strings.HasSuffix(part.CarrierID, request.ID) || part.AnsweredAt.After(request.Heard) {
			continue
		}
		if p.Record.Status != message.Delivered {
			report(PlanEnd, "%s delivered it, and its status is %v", channel, p.Record.Status)
		}
		for _, later := range p.Record.Attempts[i+1:] {
			if late := later.StartedAt.Sub(request.Heard); late > clocksApart {
				report(StepTooLate, "step %d began %v after the receipt from %s was stored", later.Step, late, channel)
			}
		}
	}
}
