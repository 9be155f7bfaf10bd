package reports

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"
)

// A fall is at least leastFall of the rate, and fallDeviations standard deviations, among enough attempts.
const (
	leastFall      = 0.2
	fallDeviations = 5
	fewestRecent   = 30
	fewestUsual    = 100
)

const (
	// usualSpan is how far back the usual rate goes.
	usualSpan = 24 * time.Hour
	// Attempts are judged in three windows: the last, the one before, and one whose receipts should long have come.
	window  = 15 * time.Minute
	windows = 3
	// promptReceipts is the 95th percentile up to which a receipt is overdue after two windows.
	promptReceipts = 5 * time.Minute
)

// Fall is a sharp fall in the delivery rate of one channel to one network.
type Fall struct {
	// Channel is an id.
	Channel, Network string
	Rate, Usual      float64
	Attempts         int64
	// Overdue is set when receipts have stopped coming, rather than reporting failures.
	Overdue bool
}

// recentHistory is a channel and network's last windows, the latest first, and the day before them.
type recentHistory struct {
	windows [windows]Counts
	before  Figures
}

// Falls returns those that are under way, in order.
func (k *Keeper) Falls(ctx context.Context, now time.Time) (falls []Fall, _ error) {
	by, recent := SetOf(Channel, Network), PeriodOf(now.Add(time.Minute-windows*window), now.Add(time.Nanosecond))
	minutes, err := k.Read(ctx, Query{Period: recent, Step: EachMinute, By: by, SkipDelays: true})
	if err != nil || len(minutes) == 0 {
		return nil, err
	}
	before, err := read(ctx, k.store, &Query{Period: Period{recent.Since.Add(-usualSpan), recent.Since}, By: by})
	if err != nil {
		return nil, err
	}
	histories := map[Slice]*recentHistory{}
	for i := range minutes {
		row := &minutes[i]
		if histories[row.Slice] == nil {
			histories[row.Slice] = new(recentHistory)
		}
		histories[row.Slice].windows[windows-1-row.Start.Sub(recent.Since)/window].Add(&row.Counts)
	}
	for i := range before {
		if h := histories[before[i].Slice]; h != nil {
			h.before = before[i].Figures
		}
	}
	for slice, h := range histories {
		if fall, fell := h.judge(); fell && slice[Channel] != "" {
			fall.Channel, fall.Network = slice[Channel], slice[Network]
			falls = append(falls, fall)
		}
	}
	slices.SortFunc(falls, func(a, b Fall) int {
		return cmp.Or(cmp.Compare(a.Channel, b.Channel), cmp.Compare(a.Network, b.Network))
	})
	return falls, nil
}

func (h *recentHistory) judge() (_ Fall, fell bool) {
	last, earlier, all := &h.windows[0], h.before.Counts, h.windows[0]
	for i := 1; i < windows; i++ {
		earlier.Add(&h.windows[i])
		all.Add(&h.windows[i])
	}
	// Failures may be reported sooner than deliveries, so what is still due is given the benefit of the doubt.
	if atBest(last).whole >= fewestRecent {
		if fall, fell := fallBetween(proportion{earlier[Delivered], earlier.Settled()}, atBest(last)); fell {
			return fall, true
		}
	} else if fall, fell := fallBetween(proportion{h.before.Counts[Delivered], h.before.Settled()}, atBest(&all)); fell {
		return fall, true
	}
	usual := soFar(&h.before.Counts)
	if slowest, known := h.before.Delays.Percentile(95); !known || slowest > promptReceipts || soFar(last).rate() > usual.rate()-leastFall {
		return Fall{}, false
	}
	overdue := &h.windows[windows-1]
	fall, fell := fallBetween(usual, soFar(overdue))
	fall.Overdue = true
	return fall, fell && share(overdue[Pending], fall.Attempts) >= leastFall
}

// proportion is a part of so many attempts.
type proportion struct{ part, whole int64 }

func (p proportion) rate() float64 { return share(p.part, p.whole) }

func atBest(c *Counts) proportion {
	return proportion{c[Delivered] + c[Pending], c.Settled() + c[Pending]}
}

func soFar(c *Counts) proportion { return proportion{c[Delivered], c.Settled() + c[Pending]} }

// varianceOfDifference is that of the two rates' difference, if chance alone makes them differ. It takes the rate
// midway between them: with the pooled one, two failures out of two would look far beyond chance.
func varianceOfDifference(a, b proportion) float64 {
	midway := (a.rate() + b.rate()) / 2
	return midway * (1 - midway) * (share(1, a.whole) + share(1, b.whole))
}

func fallBetween(usual, recent proportion) (_ Fall, fell bool) {
	drop := usual.rate() - recent.rate()
	return Fall{Rate: recent.rate(), Usual: usual.rate(), Attempts: recent.whole},
		recent.whole >= fewestRecent && usual.whole >= fewestUsual && drop >= max(leastFall, fallDeviations*math.Sqrt(varianceOfDifference(usual, recent)))
}
