package admission

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/rewriting"
	"github.com/shortwire-sms/shortwire/internal/policy/routing"
	"github.com/shortwire-sms/shortwire/protocol"
)

// way is one medium's way to one recipient: a message that has that step alone, or else why there is none.
// Both are nil when the recipient has no address in the medium.
type way struct {
	*message.Message
	refusal *message.Refusal
}

// addressSteps makes one recipient's message of a draft that has a plan, or another medium than SMS.
func (d *draft) addressSteps(router *routing.Router, typed string, now time.Time, trace *[]rewriting.Change) (*message.Message, *message.Refusal) {
	var all [medium.Count]way
	to := d.ways.mediumOf(typed)
	for _, in := range medium.All() {
		address, field := d.ways.addressIn(in, to, typed)
		switch w := &all[in]; {
		case address == "" && d.ways.plan.Name != "" || !d.ways.has(in):
			continue
		case in == medium.SMS:
			w.Message, w.refusal = d.addressSMS(router, address, now, trace)
		default:
			w.Message, w.refusal = d.addressOther(router, in, address, now)
		}
		if r := all[in].refusal; r != nil && r.Field == "to" {
			all[in].refusal = new(*r)
			all[in].refusal.Field = field
		}
	}
	m, refusal := d.combine(router, &all, to, now)
	if m == nil && refusal == nil && d.ways.implied {
		return d.addressSMS(router, typed, now, trace)
	}
	if m == nil && refusal == nil {
		return nil, badWays("addresses", "no step of the plan has an address")
	}
	return m, refusal
}

// mediumOf tells what kind of address a recipient is. SMS stands for any phone number.
func (w *ways) mediumOf(typed string) medium.Medium {
	switch {
	case w.to != nil:
		return *w.to
	case w.has(medium.Email) && strings.Contains(typed, "@"):
		return medium.Email
	case w.implied || slices.ContainsFunc(w.plan.Steps, func(s model.PlanStep) bool { return s.Medium.UsesPhone() }):
		return medium.SMS
	}
	return w.plan.Steps[0].Medium
}

// addressIn also names the request's field that the address is from. One phone number serves every medium that uses one.
func (w *ways) addressIn(in, to medium.Medium, typed string) (address, field string) {
	if address = strings.TrimSpace(w.addresses[in]); address != "" {
		return address, "addresses." + in.String()
	}
	switch {
	case typed != "" && (in == to || in.UsesPhone() && to.UsesPhone()):
		return typed, "to"
	case in.UsesPhone():
		return strings.TrimSpace(w.addresses[medium.SMS]), "addresses.sms"
	}
	return "", "to"
}

// addressOther makes one recipient's message in a medium other than SMS.
func (d *draft) addressOther(router *routing.Router, in medium.Medium, typed string, now time.Time) (*message.Message, *message.Refusal) {
	one := *d
	var refusal *message.Refusal
	if in.UsesPhone() {
		if one.To, refusal = one.recipient(typed, nil); refusal == nil {
			refusal = one.checkDestination(one.To)
		}
	} else if one.To, refusal = readAddress(in, typed); in == medium.Email {
		one.From = d.ways.emailFrom
	} else {
		one.From = ""
	}
	if refusal = cmp.Or(refusal, d.ways.unfit[in]); refusal != nil {
		return nil, refusal
	}
	if !one.hasChosen() {
		one.Route = ""
	}
	one.Steps, one.Parts, one.Extras, one.Rewrite = []message.Step{{Medium: in, Address: one.To}}, 1, nil, nil
	one.Screened = d.tenant.catalog.ListsVersion()
	if refusal = screen(d.tenant.catalog, &one.Message); refusal != nil {
		return nil, refusal
	}
	if _, refusal = d.policy.route(router, d.tenant, &one.Message); refusal != nil {
		return nil, refusal
	}
	if refusal = one.price(router, now); refusal != nil {
		return nil, refusal
	}
	return new(one.Message), nil
}

func readAddress(in medium.Medium, typed string) (string, *message.Refusal) {
	address, err := in.ReadAddress(typed)
	if err != nil {
		return "", message.Refuse(protocol.BadRecipient, "bad_address", "to", "%.60q is not usable for %s: %v", typed, in, err)
	}
	return address, nil
}

// combine makes one message of the ways that are open. It returns neither when none has an address.
func (d *draft) combine(router *routing.Router, all *[medium.Count]way, to medium.Medium, now time.Time) (*message.Message, *message.Refusal) {
	var steps []message.Step
	var skipped *message.Refusal
	for _, planned := range d.ways.plan.Steps {
		switch w := all[planned.Medium]; {
		case w.refusal != nil && d.ways.failsFor(planned.Medium, w.refusal):
			return nil, w.refusal
		case w.refusal != nil:
			skipped = cmp.Or(skipped, w.refusal)
		case w.Message != nil:
			steps = append(steps, message.Step{
				Medium: planned.Medium, From: w.From, Address: w.To, Route: w.Route, Zone: w.Zone,
				Until: planned.Until, Wait: planned.Wait, Parts: w.Parts, Price: w.Price,
			})
		}
	}
	switch {
	case len(steps) == 0:
		return nil, skipped
	case len(steps) == 1 && steps[0].Medium == medium.SMS && d.ways.implied:
		return all[medium.SMS].Message, nil
	case d.ways.plan.Strategy == model.CheapestFirst:
		slices.SortStableFunc(steps, func(a, b message.Step) int {
			return cmp.Or(cmp.Compare(a.Amount(), b.Amount()),
				d.policy.Billing.Compare(router.LeastCost(all[a.Medium].Message, now), router.LeastCost(all[b.Medium].Message, now)))
		})
	}
	first := &steps[0]
	m, named := cmp.Or(all[medium.SMS].Message, all[first.Medium].Message), cmp.Or(all[to].Message, all[first.Medium].Message)
	m.From, m.To, m.Route, m.Zone, m.Parts, m.Price = named.From, named.To, first.Route, first.Zone, first.Parts, first.Price
	m.Steps, m.Plan, m.ChargeRule, m.Screened = steps, d.ways.plan.Name, d.ways.plan.Charge, 0
	for i := 0; !m.ValidityAsked && i < len(steps)-1; i++ {
		m.ValidUntil = m.ValidUntil.Add(steps[i].Wait)
	}
	return m, nil
}

// failsFor reports whether a step's refusal is a mistake in the request, where any other only skips the step.
func (w *ways) failsFor(in medium.Medium, r *message.Refusal) bool {
	if r.Code == "forbidden_word" {
		return true
	}
	return r.Why != protocol.Forbidden && r.Why != protocol.NoRoute && (!w.implied || in == medium.SMS || r.Why == protocol.BadRecipient && r.Field != "to")
}

// completeSteps gives a long message, once it is joined and has its route, the steps of its default plan.
func (d *draft) completeSteps(router *routing.Router, now time.Time) {
	var all [medium.Count]way
	for _, in := range medium.All() {
		if in == medium.SMS {
			all[in].Message = new(d.Message)
		} else if in.UsesPhone() && d.ways.has(in) {
			all[in].Message, _ = d.addressOther(router, in, d.Routed(), now)
		}
	}
	if m, _ := d.combine(router, &all, medium.SMS, now); m != nil {
		d.Message = *m
	}
}
