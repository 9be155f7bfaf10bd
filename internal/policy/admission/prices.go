package admission

import (
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/model/reason"
	"github.com/shortwire-sms/shortwire/internal/policy/routing"
	"github.com/shortwire-sms/shortwire/protocol"
)

const belowCost = string(reason.BelowCost)

// price sets the price of a draft that has its route. Its refusals say nothing of what suppliers charge.
func (d *draft) price(router *routing.Router, now time.Time) *message.Refusal {
	var priced bool
	if d.Price, priced = d.tenant.prices.At(routing.TargetOf(&d.Message), now); !priced {
		return message.Refuse(protocol.Forbidden, "no_price", "to", "the tenant has no price for %s by %v", d.To, d.Medium())
	}
	fits := func(channel *model.Channel) bool {
		return d.policy.carries(router, d.tenant, &d.Message, channel) && d.policy.refuse(&d.Message, channel) == nil
	}
	if d.tenant.RefuseBelowCost && router.BelowCost(&d.Message, fits, now) {
		return message.Refuse(protocol.Forbidden, belowCost, "to", "the tenant's price does not cover sending to %s", d.To)
	}
	return nil
}

func (r rules) Clear(m *message.Message, channel *model.Channel, now message.Time) committer.Clearance {
	c := r.router.Clear(m.AtStep(m.Step), channel.ID, now.Time())
	cleared := committer.Clearance{Cost: c.Cost, Moves: c.Moves, Zone: c.Zone}
	if c.BelowCost {
		cleared.Failure = belowCost
	}
	return cleared
}
