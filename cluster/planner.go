package cluster

import (
	"cmp"
	"reflect"
	"slices"
	"time"
)

// planner decides this node's next step for each slot. It does no I/O, and all
// that it remembers is how long it has waited: so a change whose outcome was
// never learnt is simply seen, or not, in the next snapshot.
type planner struct {
	host Host
	// patience is how long a free slot is left to the node that should take it.
	patience time.Duration
	waits    stopwatch[wait]

	// The placement is computed again only when its arguments change.
	nodes   int
	placed  []Demand
	targets [][]int
}

type wait struct {
	slot   Slot
	tenure Tenure
	reason waitReason
}

type waitReason uint8

const (
	forTakeover waitReason = iota
	forBind
	forInterval
	forOtherConnection
)

// situation is what one round knows.
type situation struct {
	Snapshot
	demands   *demands
	peers     []peer
	elsewhere map[Account]int
}

// position returns where a lease is among the peers, or Nobody.
func (s *situation) position(lease LeaseID) int {
	return slices.IndexFunc(s.peers, func(p peer) bool { return p.lease == lease })
}

func (s *situation) live(lease LeaseID) bool {
	return slices.ContainsFunc(s.Leases, func(l Lease) bool { return l.ID == lease })
}

// agreed reports whether all nodes are present and would place slots alike.
// Otherwise a slot that was moved for balance might only come back.
func (s *situation) agreed() bool {
	return !slices.ContainsFunc(s.peers, func(p peer) bool { return p.quiet || p.Demands != s.demands.digest })
}

// holdings returns the slots that this node may have open.
func (s *situation) holdings() map[Account][]int {
	held := map[Account][]int{}
	for _, account := range s.demands.accounts {
		for number := range account.limit {
			if tenure := s.Slots[Slot{account.Account, number}]; tenure.Holder == s.Self && !tenure.closing() {
				held[account.Account] = append(held[account.Account], number)
			}
		}
	}
	return held
}

func (t Tenure) closing() bool { return t.Phase == Leaving || t.Phase == Closing }

// plan returns the changes to make. The host has been given s.holdings().
func (p *planner) plan(s *situation, now time.Time) []Change {
	p.waits.round(now)
	p.place(s)
	changes, overLimit := p.planExcess(s)
	held := s.holdings()
	for i := range s.demands.accounts {
		account := &s.demands.accounts[i]
		step := accountPlan{
			planner: p, situation: s, account: account, self: s.position(s.Self),
			eligible: p.placed[i].Eligible, held: len(held[account.Account]), overLimit: overLimit[account.Account],
		}
		changes = append(changes, step.changes(p.targets[i])...)
	}
	// One order on all nodes keeps their swaps from deadlock.
	slices.SortFunc(changes, func(a, b Change) int { return a.compare(b.Slot) })
	return changes
}

func (s Slot) compare(other Slot) int {
	return cmp.Or(s.Account.compare(other.Account), cmp.Compare(s.Number, other.Number))
}

func (p *planner) place(s *situation) {
	wanted := make([]Demand, len(s.demands.accounts))
	for i, account := range s.demands.accounts {
		wanted[i] = Demand{Eligible: account.eligible(s.peers), Holders: slices.Repeat([]int{Nobody}, account.limit)}
		for number := range account.limit {
			if tenure := s.Slots[Slot{account.Account, number}]; !tenure.closing() {
				wanted[i].Holders[number] = s.position(tenure.Holder)
			}
		}
	}
	if p.nodes != len(s.peers) || !reflect.DeepEqual(wanted, p.placed) {
		p.nodes, p.placed, p.targets = len(s.peers), wanted, Place(len(s.peers), wanted)
	}
}

// planExcess clears away slots that are past their account's limit, or whose
// account has gone. It also returns the accounts that still have some.
func (p *planner) planExcess(s *situation) (changes []Change, overLimit map[Account]bool) {
	overLimit = map[Account]bool{}
	for slot, tenure := range s.Slots {
		var account accountDemand
		at, known := s.demands.find(slot.Account)
		if known {
			account = s.demands.accounts[at]
		}
		if slot.Number < account.limit {
			continue
		}
		vacant := p.vacantFor(s, slot, account.takeoverWait) >= 0
		overLimit[slot.Account] = overLimit[slot.Account] || !vacant
		switch {
		case tenure.Holder == s.Self && !tenure.closing():
			changes = append(changes, Change{slot, tenure, Tenure{s.Self, Closing}})
		case tenure.Holder == s.Self && !p.open(slot),
			vacant && s.agreed(): // A node with other settings may still be waiting for it.
			changes = append(changes, Change{Slot: slot, From: tenure})
		}
	}
	return changes, overLimit
}

func (p *planner) open(slot Slot) bool {
	return slices.Contains(p.host.Open(slot.Channel, slot.Name), slot.Number)
}

func (p *planner) waited(slot Slot, tenure Tenure, reason waitReason) time.Duration {
	return p.waits.age(wait{slot, tenure, reason})
}

// vacantFor returns how long a slot has been free to take; less than 0 if it is not.
func (p *planner) vacantFor(s *situation, slot Slot, takeoverWait time.Duration) time.Duration {
	tenure := s.Slots[slot]
	switch {
	case s.live(tenure.Holder):
		return -1
	case tenure.Holder == 0:
		return p.waited(slot, tenure, forTakeover)
	default:
		return p.waited(slot, tenure, forTakeover) - takeoverWait
	}
}
