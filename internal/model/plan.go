package model

import (
	"fmt"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model/medium"
)

// MaxSteps is the most that a plan may have.
const MaxSteps = 8

// Plan is the ways to try, one after another, under one message's id.
type Plan struct {
	Name  string     `key:"name"`
	Steps []PlanStep `key:"steps"`
	// Strategy is the order of the steps: as listed, or the cheapest first.
	Strategy PlanStrategy `key:"strategy"`
	Charge   ChargeRule   `key:"charge"`
}

// PlanStep is one way. The next begins when it fails, or when Wait has passed and Until has not happened.
type PlanStep struct {
	Medium medium.Medium `key:"medium"`
	Until  Milestone     `key:"until"`
	// Wait is 0 for a step that is left only when it has failed.
	Wait time.Duration `key:"wait" min:"1"`
}

// Milestone is what a step waits for. The values are stored.
type Milestone uint8

// The milestones: delivered (default), accepted, read.
const (
	UntilDelivered Milestone = iota
	UntilAccepted
	UntilRead
)

// PlanStrategy is the order in which a plan's steps are taken.
type PlanStrategy uint8

// The orders: listed (default), cheapest.
const (
	ListedOrder PlanStrategy = iota
	CheapestFirst
)

// ChargeRule is which of a plan's steps the tenant pays for. The values are stored.
type ChargeRule uint8

// The rules: each_medium (default), each_step, once.
const (
	EachMedium ChargeRule = iota
	EachStep
	Once
)

// PlanNamed returns the plan with a name, or nil.
func (c *Config) PlanNamed(name string) *Plan { return c.index.plans[name] }

func (v *validator) plans(root *Path, c *Config) {
	names := owners{}
	for i := range c.Plans {
		plan, at := &c.Plans[i], v.item(root.key("plans"), i, c.Plans[i].Name)
		v.name(names, at, plan.Name)
		if v.require(at.key("steps"), len(plan.Steps) > 0, "[{medium: sms, wait: 30s}, {medium: email}]") && len(plan.Steps) > MaxSteps {
			v.fault(at.key("steps"), fmt.Sprintf("a plan may have at most %d steps", MaxSteps), "remove some")
		}
		for j := range plan.Steps {
			v.planStep(at.key("steps").item(j), &plan.Steps[j], c)
		}
	}
	for class := range Class(ClassCount) {
		if name := c.Classes.Of(class).Plan; name != "" && names[name] == nil {
			v.undefined(root.key("classes").key(class.String()).key("plan"), "plan", name, namesOf(c.Plans, func(p *Plan) string { return p.Name }))
		}
	}
}

func (v *validator) planStep(p *Path, step *PlanStep, c *Config) {
	if !slices.ContainsFunc(c.Routes, func(r Route) bool { return r.Match.Has(step.Medium) }) {
		v.fault(p.key("medium"), fmt.Sprintf("no route is for %s, so this step is never taken", step.Medium),
			fmt.Sprintf("add a route like {match: {medium: %s}, channels: [main]}", step.Medium))
	}
	if step.Until == UntilRead && step.Medium != medium.Inbox && step.Medium != medium.Rich {
		v.fault(p.key("until"), fmt.Sprintf("nothing tells when %s has been read", step.Medium), "wait until delivered, or use inbox or rich")
	}
}
