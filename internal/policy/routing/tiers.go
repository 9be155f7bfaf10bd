package routing

import (
	"cmp"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
)

const (
	// probePercent is the share of a channel that is only being measured.
	probePercent = 3
	// A channel is demoted when it delivers under this fraction of the best rate.
	demotion = 0.5
	// presumedRate stands for a channel that has not been measured.
	presumedRate = 0.5
	// Under the quality strategy, rates this close to the best share the traffic.
	qualityTie = 0.02
)

// Condition is why a channel has the share that it has.
type Condition string

// The conditions.
const (
	Active Condition = "active"
	Paused Condition = "paused"
	// Off has a weight of 0.
	Off Condition = "off"
	// Probing is behind another under the quality strategy.
	Probing Condition = "probing"
	// Demoted accepts messages and does not deliver them.
	Demoted Condition = "demoted"
)

// Standing is one channel's place in a route.
type Standing struct {
	Channel   string    `json:"channel"`
	Condition Condition `json:"condition"`
	// ConfiguredShare is the fraction of ConfiguredTier that the file gives it.
	ConfiguredTier   int     `json:"configured_tier"`
	ConfiguredWeight int     `json:"configured_weight"`
	ConfiguredShare  float64 `json:"configured_share"`
	// Override is the weight that an operator has set.
	Override *int `json:"override,omitempty"`
	// Share is the fraction of Tier that it has now, while all are connected.
	// Both are 0 when it is paused or off.
	Tier  int     `json:"tier"`
	Share float64 `json:"share"`
	// DeliveryRate is nil until it has been measured.
	DeliveryRate *float64 `json:"delivery_rate,omitempty"`
	// Cost is of one part to the destination, when there is one and it has a price.
	Cost     *model.Money `json:"cost,omitempty"`
	Currency string       `json:"currency,omitempty"`

	channelID string
	weight    int
	// rank orders the channels of one configured tier.
	rank     byte
	measured measurement
}

// Tiers returns a route's channels, best tier first, less those that are paused
// or off. ok is false when there is no such route.
func (r *Router) Tiers(route, zone string, now time.Time) (tiers [][]model.Share, ok bool) {
	found := r.table.Load().byID[route]
	if found == nil {
		return nil, false
	}
	for _, tier := range arrange(found.Strategy, r.standings(found, zone, now)) {
		shares := make([]model.Share, len(tier))
		for i, s := range tier {
			shares[i] = model.Share{ID: s.channelID, Name: s.Channel, Weight: s.weight, Tier: s.Tier, Demoted: s.Condition == Demoted}
		}
		tiers = append(tiers, shares)
	}
	return tiers, true
}

// standings gathers what is known of each channel, with its rank in a zone.
func (r *Router) standings(route *Route, zone string, now time.Time) []Standing {
	all := make([]Standing, len(route.Members))
	for i, share := range route.Channels {
		s, channel := &all[i], route.Members[i]
		*s = Standing{
			Channel: share.Name, Condition: Active, ConfiguredTier: share.Tier, ConfiguredWeight: share.Weight,
			channelID: share.ID, weight: share.Weight, rank: route.rankIn(zone, i), measured: channel.measure(now),
		}
		if weight, ok := r.catalog.Weight(route.ID, share.ID); ok {
			s.Override, s.weight = &weight, weight
		}
		if s.measured.known {
			s.DeliveryRate = &s.measured.rate
		}
		switch {
		case r.catalog.Paused(share.ID):
			s.Condition = Paused
		case s.weight == 0:
			s.Condition = Off
		}
	}
	return all
}

// arrange groups the usable channels into tiers, and completes their standings.
func arrange(strategy model.Strategy, all []Standing) (tiers [][]*Standing) {
	var usable []*Standing
	for i := range all {
		if all[i].Condition == Active {
			usable = append(usable, &all[i])
		}
	}
	slices.SortStableFunc(usable, byPreference)
	demote(usable)
	// A tier of demoted channels joins the next one, which takes its traffic.
	start := 0
	for i, s := range usable {
		last := i == len(usable)-1
		if tier := usable[start : i+1]; last || byPreference(s, usable[i+1]) != 0 && slices.ContainsFunc(tier, isActive) {
			tiers, start = append(tiers, tier), i+1
		}
	}
	for i, tier := range tiers {
		if strategy == model.Quality {
			preferBest(tier)
		}
		weigh(tier, i+1)
	}
	return tiers
}

func byPreference(a, b *Standing) int {
	return cmp.Or(cmp.Compare(a.ConfiguredTier, b.ConfiguredTier), cmp.Compare(a.rank, b.rank))
}

func isActive(s *Standing) bool { return s.Condition == Active }

func bestRate(standings []*Standing) (best float64) {
	for _, s := range standings {
		best = max(best, s.measured.rate)
	}
	return best
}

// demote marks the channels that another would do much better than. One that has
// never reported, though declared to, gives way only to one known to deliver.
func demote(usable []*Standing) {
	best := bestRate(usable)
	untried := slices.ContainsFunc(usable, func(s *Standing) bool { return !s.measured.known })
	for _, s := range usable {
		rival := best
		if untried && s.measured.reports {
			rival = max(best, presumedRate)
		}
		if s.measured.known && s.measured.rate < rival*demotion {
			s.Condition = Demoted
		}
	}
}

// preferBest leaves an unmeasured channel its share, which is what measures it.
func preferBest(tier []*Standing) {
	best := bestRate(tier)
	for _, s := range tier {
		if isActive(s) && s.measured.known && s.measured.rate < best-qualityTie {
			s.Condition = Probing
		}
	}
}

// weigh scales the weights so that each channel that is not active gets a probe's share.
func weigh(tier []*Standing, number int) {
	active, probes := 0, 0
	for _, s := range tier {
		if isActive(s) {
			active += s.weight
		} else {
			probes++
		}
	}
	total := 0
	for _, s := range tier {
		switch {
		case active == 0 || probes == 0:
		case isActive(s):
			s.weight *= max(100-probes*probePercent, 80)
		default:
			// A probe is never more than the share that the channel would have had.
			s.weight = min(active*probePercent, s.weight*80)
		}
		total += s.weight
	}
	for _, s := range tier {
		s.Tier, s.Share = number, float64(s.weight)/float64(total)
	}
}
