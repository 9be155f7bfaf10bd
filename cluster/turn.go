package cluster

import "slices"

// turn plans one account's slots, up to its limit.
type turn struct {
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

func (t *turn) plan(targets []int) (changes []Change) {
	for number := range targets {
		t.moving = t.moving || t.Slots[Slot{t.account.Account, number}].Phase.moving()
	}
	for number, target := range targets {
		slot := Slot{t.account.Account, number}
		tenure := t.Slots[slot]
		var next Tenure
		if tenure.Holder == t.Self {
			next = t.own(slot, tenure, target)
		} else {
			next = t.foreign(slot, tenure, target)
		}
		if next != tenure {
			changes = append(changes, Change{slot, tenure, next})
		}
	}
	return changes
}

// foreign returns the next tenure of a slot that this node does not hold.
func (t *turn) foreign(slot Slot, tenure Tenure, target int) Tenure {
	free := t.vacantFor(t.situation, slot, t.account.takeoverWait)
	wanted := target == t.self || free >= t.patience && slices.Contains(t.eligible, t.self)
	switch {
	case free < 0 || t.overLimit || !wanted:
		return tenure
	case tenure.Phase.moving():
		return Tenure{t.Self, Arriving}
	default:
		return Tenure{t.Self, Settled}
	}
}

// own returns the next tenure of one of this node's slots.
func (t *turn) own(slot Slot, tenure Tenure, target int) Tenure {
	draining := t.peers[t.self].Draining
	switch {
	case tenure.closing() && t.open(slot):
		return tenure
	case tenure.Phase == Leaving:
		return Tenure{Phase: Arriving}
	case tenure.Phase == Closing:
		return Tenure{}
	case target == Nobody && !t.peers[t.self].quiet, draining && t.bound() == 0:
		// There is nowhere to go, or no service to keep up on the way.
		return Tenure{t.Self, Closing}
	case tenure.Phase == Arriving && t.arrived(slot, tenure):
		return Tenure{t.Self, Settled}
	case target != t.self && t.mayLeave(slot, tenure):
		t.moving = true
		return Tenure{t.Self, Leaving}
	default:
		return tenure
	}
}

func (t *turn) bound() int { return t.host.Bound(t.account.Channel, t.account.Name) }

// arrived reports whether a move is over, so that the account's next may start.
func (t *turn) arrived(slot Slot, tenure Tenure) bool {
	bound := t.waited(slot, tenure, forBind) >= t.account.bindWait || t.bound() >= t.held
	return bound && t.waited(slot, tenure, forInterval) >= t.demands.moveInterval
}

func (t *turn) mayLeave(slot Slot, tenure Tenure) bool {
	forBalance := slices.Contains(t.eligible, t.self)
	if t.moving || t.peers[t.self].quiet || forBalance && !t.agreed() {
		return false
	}
	here := t.bound()
	covered := t.account.limit == 1 || here == 0 || here+t.elsewhere[t.account.Account] > 1
	return covered || t.waited(slot, tenure, forCover) >= t.account.bindWait
}
