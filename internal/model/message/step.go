package message

import (
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/medium"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Step is one way to try. The next begins when it fails, or when Wait has passed and Until has not happened.
type Step struct {
	Medium medium.Medium
	// From is empty when the channel is to choose it.
	From, Address string
	Route, Zone   string
	Until         model.Milestone
	// Wait is 0 for a step that is left only when it has failed.
	Wait time.Duration
	// The tenant pays Price for each of Parts, if the step is charged.
	Parts int
	Price model.Money
}

// StepSet holds indexes of steps.
type StepSet uint8

// Has reports whether a step is in the set.
func (s StepSet) Has(step int) bool { return s&(1<<step) != 0 }

// StepAt returns a step. A message that has none is an SMS, which is its own only step.
func (m *Message) StepAt(i int) Step {
	if len(m.Steps) == 0 {
		return Step{From: m.From, Address: m.To, Route: m.Route, Zone: m.Zone, Parts: m.Parts, Price: m.Price}
	}
	return m.Steps[i]
}

// CurrentStep returns the step under way.
func (m *Message) CurrentStep() Step { return m.StepAt(m.Step) }

// AtStep returns the message as if one step were all that it had, for routes, prices and lists to read.
func (m *Message) AtStep(i int) *Message {
	if len(m.Steps) == 0 || len(m.Steps) == 1 && m.Steps[0].Address == m.To {
		return m
	}
	one, step := *m, &m.Steps[i]
	one.From, one.To, one.Route, one.Zone, one.Parts, one.Price = step.From, step.Address, step.Route, step.Zone, step.Parts, step.Price
	if one.Steps, one.Step = m.Steps[i:i+1], 0; step.Medium != medium.SMS {
		one.Extras, one.Rewrite = nil, nil
	}
	first, last := 0, 0
	for ; last < len(m.Attempts) && m.Attempts[last].Step <= i; last++ {
		if m.Attempts[last].Step < i {
			first++
		}
	}
	one.Attempts = m.Attempts[first:last]
	return &one
}

// SetRoute changes the route of the step under way.
func (m *Message) SetRoute(route, zone string) {
	if m.Step == 0 {
		m.Route, m.Zone = route, zone
	}
	if len(m.Steps) > 0 {
		m.Steps = slices.Clone(m.Steps)
		m.Steps[m.Step].Route, m.Steps[m.Step].Zone = route, zone
	}
}

// Uses reports whether any step is in a medium.
func (m *Message) Uses(in medium.Medium) bool {
	return len(m.Steps) == 0 && in == medium.SMS || slices.ContainsFunc(m.Steps, func(s Step) bool { return s.Medium == in })
}

// mediumOfTo is the medium in which To is an address.
func (m *Message) mediumOfTo() medium.Medium {
	for i := range m.Steps {
		if m.Steps[i].Address == m.To {
			return m.Steps[i].Medium
		}
	}
	return medium.SMS
}

// Medium returns that of the step under way.
func (m *Message) Medium() medium.Medium { return m.MediumAt(m.Step) }

// MediumAt returns that of a step.
func (m *Message) MediumAt(step int) medium.Medium {
	if len(m.Steps) == 0 {
		return medium.SMS
	}
	return m.Steps[step].Medium
}

// HasNextStep reports whether another step may still begin.
func (m *Message) HasNextStep() bool { return m.Step+1 < len(m.Steps) && !m.NoMoreSteps }

// WantsReceipt reports whether the sender, or the message's steps, need to know its outcome.
func (m *Message) WantsReceipt() bool {
	return m.Origin.Receipt != protocol.NoReceipt || len(m.Steps) > 0
}

// Amount is what the tenant pays if the step is charged.
func (s Step) Amount() model.Money { return s.Price * model.Money(max(s.Parts, 1)) }

// IsCharged reports whether the tenant owes a step's price.
func (m *Message) IsCharged(step int) bool {
	return m.ChargedSteps.Has(step) || m.Charged && len(m.Steps) == 0
}

// PaysOnceFor reports whether the charge for one step covers another.
func (m *Message) PaysOnceFor(a, b int) bool {
	return a == b || m.ChargeRule == model.Once || m.ChargeRule == model.EachMedium && m.MediumAt(a) == m.MediumAt(b)
}

// Owed is what the tenant has been charged so far.
func (m *Message) Owed() (sum model.Money) {
	for i := range max(len(m.Steps), 1) {
		if m.IsCharged(i) {
			sum += m.StepAt(i).Amount()
		}
	}
	return sum
}

// MostOwed is the most that the message can come to cost its tenant.
func (m *Message) MostOwed() (sum model.Money) {
	var dearest [model.MaxSteps]model.Money
	for i := range max(len(m.Steps), 1) {
		first := 0
		for !m.PaysOnceFor(first, i) {
			first++
		}
		dearest[first] = max(dearest[first], m.StepAt(i).Amount())
	}
	for _, amount := range dearest {
		sum += amount
	}
	return sum
}

// Details are what a message says beyond Content. They leave the store with its text.
type Details struct {
	// Bodies has one for each medium that says more than Content's text, or something else.
	Bodies []Body
	// Templates are the ids under which suppliers have registered the template.
	Templates []SupplierTemplate
}

// Size is the bytes of the bodies. The details may be nil.
func (d *Details) Size() (size int) {
	for i := 0; d != nil && i < len(d.Bodies); i++ {
		size += d.Bodies[i].Size()
	}
	return size
}

// Body is what is said in one medium. With no Text, the text is the message's Content.
type Body struct {
	Medium medium.Medium
	medium.Body
}

// SupplierTemplate is the id of a template at the channel with an id.
type SupplierTemplate struct {
	Channel string
	Medium  medium.Medium
	ID      string
	// Variables have the supplier's names, in its order.
	Variables []medium.Value
}

// BodyIn returns what the message says in a medium.
func (m *Message) BodyIn(in medium.Medium) (body medium.Body) {
	if d := m.Details; d != nil {
		if i := slices.IndexFunc(d.Bodies, func(b Body) bool { return b.Medium == in }); i >= 0 {
			body = d.Bodies[i].Body
		}
	}
	if body.Text == "" {
		body.Text = m.Content.Body
	}
	return body
}

// TemplateAt returns the message's template at a channel, in a medium. Its ID is empty if there is none.
func (m *Message) TemplateAt(channel string, in medium.Medium) SupplierTemplate {
	for i := 0; m.Details != nil && i < len(m.Details.Templates); i++ {
		if t := &m.Details.Templates[i]; t.Channel == channel && t.Medium == in {
			return *t
		}
	}
	return SupplierTemplate{}
}
