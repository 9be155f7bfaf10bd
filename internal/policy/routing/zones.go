package routing

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
)

// A zone names the order of a cheapest route's channels. Each zone has its own queues, so
// thousands of networks must share a few: it is a digest of the route's channels, a mark,
// and a rank for each channel within its tier, such as "9c1f02aa:102".
//
// A message starts in a brief zone, which for a route of many channels names only the cheapest.
// It moves to the full zone if it has to go by another, and whenever prices have changed its zone.
const (
	digestLength        = 8
	briefMark, fullMark = ":", "="
	// ranks are in the order of their bytes. unranked comes after them all.
	ranks    = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	unranked = '~'
	// rankedInFull is the most channels whose orders are so few that a brief zone has all the ranks.
	rankedInFull = 3
)

func digestOf(shares []model.Share) string {
	digest := crc32.NewIEEE()
	for _, share := range shares {
		fmt.Fprintln(digest, share.ID, share.Tier)
	}
	return fmt.Sprintf("%0*x", digestLength, digest.Sum32())
}

// Zone is what a new message waits under. It is empty unless the strategy is cheapest.
func (r *Route) Zone(to Target) string {
	if r.Strategy != model.Cheapest {
		return ""
	}
	return r.quote(to, time.Now()).briefZone
}

func (r *Route) zonesOf(costs []model.Money) (brief, full string) {
	byCost := func(a, b int) int {
		if costs[a] < 0 || costs[b] < 0 { // A channel with no price is last.
			return cmp.Compare(max(-1, min(costs[b], 0)), max(-1, min(costs[a], 0)))
		}
		return r.billing.Compare(model.Amount{Money: costs[a], Currency: r.Members[a].Currency}, model.Amount{Money: costs[b], Currency: r.Members[b].Currency})
	}
	order := make([]int, len(costs))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(r.Channels[a].Tier-r.Channels[b].Tier, byCost(a, b)) })
	all, first := make([]byte, len(order)), make([]byte, len(order))
	rank := 0
	for i, member := range order {
		if i == 0 || r.Channels[order[i-1]].Tier != r.Channels[member].Tier {
			rank = 0
		} else if byCost(order[i-1], member) != 0 {
			rank = min(rank+1, len(ranks)-1)
		}
		if all[member], first[member] = ranks[rank], ranks[rank]; rank > 0 && len(order) > rankedInFull {
			first[member] = unranked
		}
	}
	return r.digest + briefMark + string(first), r.digest + fullMark + string(all)
}

// rankIn is unranked for a zone that was made for other channels, or by an earlier release.
func (r *Route) rankIn(zone string, member int) byte {
	if r.Strategy != model.Cheapest || len(zone) != digestLength+1+len(r.Members) || !strings.HasPrefix(zone, r.digest) {
		return unranked
	}
	return zone[digestLength+1+member]
}

func isFull(zone string) bool { return strings.Contains(zone, fullMark) }
