package cluster

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func upTo(n int) (numbers []int) {
	for i := range n {
		numbers = append(numbers, i)
	}
	return numbers
}

func randomDemands(random *rand.Rand, nodes, accounts, limit int, restricted bool) []Demand {
	demands := make([]Demand, accounts)
	for i := range demands {
		demands[i].Eligible = slices.DeleteFunc(upTo(nodes), func(int) bool { return restricted && random.IntN(3) == 0 })
		for range 1 + random.IntN(limit) {
			demands[i].Holders = append(demands[i].Holders, random.IntN(nodes+1)-1)
		}
	}
	return demands
}

func loads(nodes int, targets ...[]int) []int {
	load := make([]int, nodes)
	for _, node := range slices.Concat(targets...) {
		if node != Nobody {
			load[node]++
		}
	}
	return load
}

// score rates a placement's imbalance, crowding and moves; lower is better.
func score(nodes int, demands []Demand, targets [][]int) []int {
	squares := func(load []int) (sum int) {
		for _, n := range load {
			sum += n * n
		}
		return sum
	}
	var crowding, moves int
	for i, demand := range demands {
		crowding += squares(loads(nodes, targets[i]))
		for slot, holder := range demand.Holders {
			if holder != Nobody && holder != targets[i][slot] {
				moves++
			}
		}
	}
	return []int{squares(loads(nodes, targets...)), crowding, moves}
}

// bestScore tries every placement.
func bestScore(nodes int, demands []Demand) (best []int) {
	targets := make([][]int, len(demands))
	var try func(account int)
	try = func(account int) {
		switch {
		case account == len(demands):
			if s := score(nodes, demands, targets); best == nil || slices.Compare(s, best) < 0 {
				best = s
			}
		case len(targets[account]) == len(demands[account].Holders):
			try(account + 1)
		default:
			choices := demands[account].Eligible
			if len(choices) == 0 {
				choices = []int{Nobody}
			}
			for _, node := range choices {
				targets[account] = append(targets[account], node)
				try(account)
				targets[account] = targets[account][:len(targets[account])-1]
			}
		}
	}
	try(0)
	return best
}

func TestPlaceIsAsGoodAsAnExhaustiveSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		nodes := 1 + random.IntN(4)
		demands := randomDemands(random, nodes, 1+random.IntN(3), 3, true)
		targets := Place(nodes, demands)
		for i, demand := range demands {
			if len(demand.Eligible) > 0 {
				require.Subset(t, demand.Eligible, targets[i])
			}
		}
		require.Equal(t, bestScore(nodes, demands), score(nodes, demands, targets), "%+v", demands)
	}
}

func TestPlaceBalancesSpreadsAndRests(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 100 {
		nodes := 1 + random.IntN(8)
		demands := randomDemands(random, nodes, 1+random.IntN(30), 12, false)
		targets := Place(nodes, demands)
		require.Equal(t, targets, Place(nodes, demands))
		total := loads(nodes, targets...)
		require.LessOrEqual(t, slices.Max(total)-slices.Min(total), 1)
		for i := range demands {
			require.NotContains(t, targets[i], Nobody)
			share := loads(nodes, targets[i])
			require.LessOrEqual(t, slices.Max(share)-slices.Min(share), 1)
			demands[i].Holders = targets[i]
		}
		require.Equal(t, targets, Place(nodes, demands))
	}
}

func TestAJoinOrLeaveMovesOnlyThatNodesShare(t *testing.T) {
	demands := make([]Demand, 4)
	settle := func(nodes int) (moves int) {
		for i := range demands {
			demands[i].Eligible = upTo(nodes)
		}
		targets := Place(4, demands)
		moves = score(4, demands, targets)[2]
		for i := range demands {
			demands[i].Holders = targets[i]
		}
		return moves
	}
	for i, limit := range []int{1, 3, 4, 7} {
		demands[i].Holders = slices.Repeat([]int{Nobody}, limit)
	}
	settle(3)
	require.Equal(t, 3, settle(4))
	require.Equal(t, 3, settle(3))
}

func BenchmarkPlaceAJoinAmongAThousandAccounts(b *testing.B) {
	demands := randomDemands(rand.New(rand.NewPCG(3, 3)), 5, 1000, 8, false)
	for i, targets := range Place(5, demands) {
		demands[i] = Demand{Holders: targets, Eligible: upTo(6)}
	}
	for b.Loop() {
		Place(6, demands)
	}
}
