package reports

import (
	"cmp"
	"context"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"
)

// causeDeviations is how many standard deviations a slice must stand out by. It is high, as thousands are compared.
const causeDeviations = 4

// candidates are the ways of slicing that are compared. Those of one list are read together, from one roll-up.
// Of slices that hold the same attempts, that with fewer dimensions is shown, and then the earlier one here.
var candidates = [][]DimensionSet{
	{
		SetOf(Channel), SetOf(Network), SetOf(Account), SetOf(Route), SetOf(Country), SetOf(Medium), SetOf(Class),
		SetOf(Channel, Network), SetOf(Channel, Country), SetOf(Account, Network), SetOf(Channel, Class), SetOf(Channel, Route),
	},
	{SetOf(Tenant), SetOf(Tenant, Channel)},
	{SetOf(Tenant, Network), SetOf(Tenant, Country)},
	{SetOf(Province), SetOf(Channel, Province), SetOf(Network, Province)},
	// A template's or a campaign's name means something only within its tenant.
	{SetOf(Tenant, Template)},
	{SetOf(Tenant, Campaign)},
}

// Change is how the delivery rate of a period differs from that of the one before, and why.
type Change struct {
	Now, Before Counts
	// Causes has the best explanation first. They overlap, so their effects do not add up.
	Causes []Cause
	// Reasons are those whose shares moved the same way as the failures, the largest move first.
	Reasons []ReasonChange
}

// Cause is a slice that moved the rate more than the rest did.
type Cause struct {
	By          DimensionSet
	Slice       Slice
	Now, Before Counts
	// Effect is how far it moved the whole rate, by its own rate or by its share of the traffic.
	Effect float64

	score      float64
	preference int
}

// ReasonChange is how far one reason moved the whole rate.
type ReasonChange struct {
	Reason      string
	Now, Before int64
	Effect      float64
}

// Explain compares a period with the one before. If that has no settled attempt, the causes are
// the slices that do worse than the period as a whole.
func (k *Keeper) Explain(ctx context.Context, p Period, filter Filter) (*Change, error) {
	if err := k.Fold(ctx); err != nil {
		return nil, err
	}
	reads := append(slices.Clip(candidates), []DimensionSet{SetOf(Reason)})
	rows := make([][2][]Row, len(reads))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(2)
	for i, ways := range reads {
		var by DimensionSet
		for _, way := range ways {
			by |= way
		}
		for j, period := range []Period{p, p.Previous()} {
			group.Go(func() (err error) {
				rows[i][j], err = read(ctx, k.store, &Query{Period: period, By: by, Filter: filter, SkipDelays: true})
				return err
			})
		}
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	c, byReason := new(Change), rows[len(candidates)]
	for _, all := range regroup(byReason, 0) {
		c.Now, c.Before = all.Now, all.Before
	}
	if c.Now.Settled() > 0 {
		c.findCauses(rows)
		c.findReasons(regroup(byReason, SetOf(Reason)))
	}
	return c, nil
}

// regroup adds up the rows of a period and of the one before, by fewer dimensions.
func regroup(rows [2][]Row, by DimensionSet) map[Slice]*Cause {
	groups := map[Slice]*Cause{}
	for period := range rows {
		for i := range rows[period] {
			slice := rows[period][i].Slice.only(by)
			if groups[slice] == nil {
				groups[slice] = &Cause{By: by, Slice: slice}
			}
			[...]*Counts{&groups[slice].Now, &groups[slice].Before}[period].Add(&rows[period][i].Counts)
		}
	}
	return groups
}

func settled(c *Counts) proportion { return proportion{c[Delivered], c.Settled()} }

// baseline is what the period is compared with.
func (c *Change) baseline() proportion {
	if c.Before.Settled() == 0 {
		return settled(&c.Now)
	}
	return settled(&c.Before)
}

// Difference is the rise in the rate. It is 0 if either period has no settled attempt.
func (c *Change) Difference() float64 {
	if c.Now.Settled() == 0 {
		return 0
	}
	return settled(&c.Now).rate() - c.baseline().rate()
}

func (c *Change) direction() float64 {
	if c.Difference() > 0 {
		return 1
	}
	return -1
}

func (c *Change) findCauses(rows [][2][]Row) {
	preference := 0
	for i, ways := range candidates {
		for _, by := range ways {
			for _, cause := range regroup(rows[i], by) {
				if cause.preference = by.size()<<8 + preference; c.weigh(cause) {
					c.Causes = append(c.Causes, *cause)
				}
			}
			preference++
		}
	}
	slices.SortFunc(c.Causes, func(a, b Cause) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.preference, b.preference), slices.Compare(a.Slice[:], b.Slice[:]))
	})
	c.Causes = slices.CompactFunc(c.Causes, func(a, b Cause) bool { return a.By != b.By && a.Now == b.Now && a.Before == b.Before })
}

// weigh sets a slice's effect and score, and reports whether it stands out. The score is the variance that
// parting the slice from the rest explains, which is greatest for one that holds all of a fault and little else.
func (c *Change) weigh(cause *Cause) bool {
	all, baseline := settled(&c.Now), c.baseline()
	now, before := settled(&cause.Now), settled(&cause.Before)
	weight, weightBefore := proportion{now.whole, all.whole}, proportion{before.whole, baseline.whole}
	if before.whole == 0 {
		before = baseline
	}
	standing := before.rate() - baseline.rate()
	cause.Effect = weight.rate()*(now.rate()-before.rate()) + (weight.rate()-weightBefore.rate())*standing
	excess := (cause.Effect - weight.rate()*c.Difference()) * c.direction()

	size := max(weight.rate(), weightBefore.rate())
	if min(weight.rate(), weightBefore.rate()) == 1 || excess <= 0 || cause.Effect*c.direction() <= 0 {
		return false
	}
	if size == 1 {
		size = (weight.rate() + weightBefore.rate()) / 2
	}
	cause.score = excess * excess / (size * (1 - size))
	chance := weight.rate()*weight.rate()*(1-weight.rate())*varianceOfDifference(now, before) + standing*standing*varianceOfDifference(weight, weightBefore)
	return excess >= causeDeviations*math.Sqrt(chance)
}

func (c *Change) findReasons(groups map[Slice]*Cause) {
	for slice, group := range groups {
		now, before := proportion{group.Now.Settled(), c.Now.Settled()}, proportion{group.Before.Settled(), c.Before.Settled()}
		if effect := before.rate() - now.rate(); slice[Reason] != "" && effect*c.direction() > 0 {
			c.Reasons = append(c.Reasons, ReasonChange{slice[Reason], now.part, before.part, effect})
		}
	}
	slices.SortFunc(c.Reasons, func(a, b ReasonChange) int {
		return cmp.Or(cmp.Compare(math.Abs(b.Effect), math.Abs(a.Effect)), cmp.Compare(a.Reason, b.Reason))
	})
}
