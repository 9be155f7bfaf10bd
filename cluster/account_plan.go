package cluster

import "slices"

// accountPlan plans one account's slots, up to its limit.
type accountPlan struct {
	*planner
	*situation
	account *accountDemand
	// self and eligible are positions among the peers.
	self      int
	eligible  []int
	held      int
	overLimit bool
	// moving is set while one of the account's slots is on its way.
	moving bool
}

func (p *accountPlan) changes(targets []int) (changes []Change) {
	for number := range targets {
		p.moving = p.moving || p.Slots[Slot{p.account.Account, number}].Phase.moving()
	}
	for number, target := range targets {
		slot := Slot{p.account.Account, number}
		tenure := p.Slots[slot]
		var next Tenure
		if tenure.Holder == p.Self {
			next = p.own(slot, tenure, target)
		} else {
			next = p.foreign(slot, tenure, target)
		}
		if next != tenure {
			changes = append(changes, Change{slot, tenure, next})
		}
	}
	return changes
}

// foreign returns the next tenure of a slot that this node does not hold.
func (p *accountPlan) foreign(slot Slot, tenure Tenure, target int) Tenure {
	free := p.vacantFor(p.situation, slot, p.account.takeoverWait)
	wanted := target == p.self || free >= p.patience && slices.Contains(p.eligible, p.self)
	switch {
	case free < 0 || p.overLimit || !wanted:
		return tenure
	case tenure.Phase.moving():
		return Tenure{p.Self, Arriving}
	default:
		return Tenure{p.Self, Settled}
	}
}

// own returns the next tenure of one of this node's slots.
func (p *accountPlan) own(slot Slot, tenure Tenure, target int) Tenure {
	draining := p.peers[p.self].Draining
	switch {
	case tenure.closing() && p.open(slot):
		return tenure
	case tenure.Phase == Leaving:
		return Tenure{Phase: Arriving}
	case tenure.Phase == Closing:
		return Tenure{}
	case target == Nobody && !p.peers[p.self].quiet, draining && p.bound() == 0:
		// There is nowhere to go, or no service to keep up on the way.
		return Tenure{p.Self, Closing}
	case tenure.Phase == Arriving && p.arrived(slot, tenure):
		return Tenure{p.Self, Settled}
	case target != p.self && p.mayLeave(slot, tenure):
		p.moving = true
		return Tenure{p.Self, Leaving}
	default:
		return tenure
	}
}

func (p *accountPlan) bound() int { return p.host.Bound(p.account.Channel, p.account.Name) }

// arrived reports whether a move is over, so that the account's next may start.
func (p *accountPlan) arrived(slot Slot, tenure Tenure) bool {
	bound := p.waited(slot, tenure, forBind) >= p.account.bindWait || p.bound() >= p.held
	return bound && p.waited(slot, tenure, forInterval) >= p.demands.moveInterval
}

// mayLeave holds a move back until the account would still have a bound connection, or has waited long enough for one.
func (p *accountPlan) mayLeave(slot Slot, tenure Tenure) bool {
	forBalance := slices.Contains(p.eligible, p.self)
	if p.moving || p.peers[p.self].quiet || forBalance && !p.agreed() {
		return false
	}
	here := p.bound()
	staysBound := p.account.limit == 1 || here == 0 || here+p.elsewhere[p.account.Account] > 1
	return staysBound || p.waited(slot, tenure, forOtherConnection) >= p.account.bindWait
}
