package cluster

import (
	"cmp"
	"slices"
)

// Demand is one account's part in a placement. Nodes are numbered from 0.
type Demand struct {
	// Holders has, for each slot, the node that holds it now, or Nobody.
	Holders []int
	// Eligible are the nodes that may hold the account's slots.
	Eligible []int
}

// Nobody stands for no node.
const Nobody = -1

// Place returns, for each demand, the node that should hold each slot; Nobody if
// none is eligible. In order of priority, it evens out the nodes' loads, spreads
// each account over the nodes, and moves as few slots as it can. The same
// arguments always give the same result.
//
// It is a minimum-cost flow: from the present holders, slots are shifted around
// cycles of nodes for as long as some cycle lowers the cost.
func Place(nodes int, demands []Demand) [][]int {
	p := placement{load: make([]int, nodes), shares: make([]share, len(demands))}
	for i, demand := range demands {
		p.shares[i] = p.keep(demand)
	}
	for i, demand := range demands {
		p.fill(&p.shares[i], len(demand.Holders))
	}
	for p.improve() {
	}
	targets := make([][]int, len(demands))
	for i, demand := range demands {
		targets[i] = p.shares[i].assign(demand.Holders)
	}
	return targets
}

// A node's nth slot costs n×loadCost, and its nth of one account n×spreadCost.
// Each weight exceeds all that a cycle can gather of the lesser ones.
const (
	moveCost   int64 = 1
	spreadCost int64 = 1 << 12
	loadCost   int64 = 1 << 38
)

type placement struct {
	load   []int
	shares []share
}

// share counts one account's slots on each node.
type share struct {
	eligible     []int
	held, placed []int
}

// cost is that of the account's nth slot on a node.
func (s *share) cost(node, n int) int64 {
	if n > s.held[node] {
		return int64(n)*spreadCost + moveCost
	}
	return int64(n) * spreadCost
}

// keep leaves slots with their holders, where those are eligible.
func (p *placement) keep(demand Demand) share {
	s := share{eligible: demand.Eligible, held: make([]int, len(p.load))}
	for _, node := range demand.Holders {
		if slices.Contains(s.eligible, node) {
			s.held[node]++
			p.load[node]++
		}
	}
	s.placed = slices.Clone(s.held)
	return s
}

// fill puts the remaining slots where they cost least for now.
func (p *placement) fill(s *share, slots int) {
	if len(s.eligible) == 0 {
		return
	}
	for _, n := range s.placed {
		slots -= n
	}
	for range slots {
		node := slices.MinFunc(s.eligible, func(a, b int) int {
			return cmp.Or(cmp.Compare(s.placed[a], s.placed[b]), cmp.Compare(p.load[a], p.load[b]))
		})
		s.placed[node]++
		p.load[node]++
	}
}

// shift passes one slot between two nodes. One with no share joins a node and the
// vertex after the last node, and carries the cost of that node's change of load.
type shift struct {
	from, to int
	cost     int64
	share    *share
}

// shifts returns the cheapest shift between each pair of vertices.
func (p *placement) shifts() []shift {
	nodes := len(p.load)
	cheapest := make([]shift, nodes*nodes)
	for i := range p.shares {
		s := &p.shares[i]
		for _, from := range s.eligible {
			if s.placed[from] == 0 {
				continue
			}
			for _, to := range s.eligible {
				cost := s.cost(to, s.placed[to]+1) - s.cost(from, s.placed[from])
				if best := &cheapest[from*nodes+to]; from != to && (best.share == nil || cost < best.cost) {
					*best = shift{from, to, cost, s}
				}
			}
		}
	}
	shifts := slices.DeleteFunc(cheapest, func(s shift) bool { return s.share == nil })
	for node, load := range p.load {
		shifts = append(shifts,
			shift{from: node, to: nodes, cost: int64(load+1) * loadCost},
			shift{from: nodes, to: node, cost: -int64(load) * loadCost})
	}
	return shifts
}

// improve applies one cycle that lowers the cost, and reports whether there was one.
func (p *placement) improve() bool {
	cycle := negativeCycle(len(p.load)+1, p.shifts())
	for _, s := range cycle {
		if s.share != nil {
			s.share.placed[s.from]--
			s.share.placed[s.to]++
			p.load[s.from]--
			p.load[s.to]++
		}
	}
	return len(cycle) > 0
}

// negativeCycle is Bellman-Ford's algorithm.
func negativeCycle(vertices int, shifts []shift) []shift {
	distance, via := make([]int64, vertices), make([]shift, vertices)
	var last int
	for range vertices {
		last = Nobody
		for _, s := range shifts {
			if distance[s.from]+s.cost < distance[s.to] {
				distance[s.to], via[s.to], last = distance[s.from]+s.cost, s, s.to
			}
		}
		if last == Nobody {
			return nil
		}
	}
	for range vertices {
		last = via[last].from
	}
	cycle := []shift{via[last]}
	for at := via[last].from; at != last; at = via[at].from {
		cycle = append(cycle, via[at])
	}
	return cycle
}

// assign turns the counts into a node for each slot, and uses them up.
func (s *share) assign(holders []int) []int {
	targets := slices.Repeat([]int{Nobody}, len(holders))
	for slot, node := range holders {
		if node != Nobody && s.placed[node] > 0 {
			targets[slot] = node
			s.placed[node]--
		}
	}
	for slot := range targets {
		if targets[slot] != Nobody {
			continue
		}
		if node := slices.IndexFunc(s.placed, func(n int) bool { return n > 0 }); node >= 0 {
			targets[slot] = node
			s.placed[node]--
		}
	}
	return targets
}
