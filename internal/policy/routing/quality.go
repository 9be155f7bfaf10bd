package routing

import (
	"math"
	"sync"
	"time"
)

// Counts are parts: those a channel accepted with a receipt asked for, and
// those it reported.
type Counts struct{ Accepted, Delivered, Undelivered int }

const (
	// halfLife is how fast results fade, but never to fewer than memory of them.
	halfLife = 10 * time.Second
	memory   = 100
	// minResults is the fewest results that make a measurement.
	minResults = 20
	// staleAfter forgets a channel that has had no result for this long, so that
	// an idle backup is not judged by an old fault.
	staleAfter = time.Hour

	// A part with no receipt counts as undelivered once the channel's patience
	// has run out. That starts long, is set by the first receipt, and grows
	// whenever receipts come for parts that were given up.
	firstPatience = 10 * time.Minute
	minPatience   = time.Minute
	maxPatience   = time.Hour
	// patienceKept is how long a grown patience lasts before it is halved.
	patienceKept = 24 * time.Hour
)

// meter measures one channel's delivery rate. It sees only counts, so it takes
// each receipt to be for the oldest part that awaits one.
type meter struct {
	mu sync.Mutex

	delivered, results float64
	lastResult         time.Time

	// waiting holds the parts without a receipt, by the second of their acceptance.
	waiting []acceptance
	// patience is 0 until the channel has reported anything.
	patience    time.Duration
	patienceSet time.Time
	// gaveUp is the acceptance of the earliest part given up since patience was set.
	gaveUp time.Time
}

type acceptance struct {
	accepted time.Time
	parts    int
}

// measurement is a meter's reading.
type measurement struct {
	rate float64
	// known is false when there are too few results for a rate.
	known bool
	// reports is true once the channel has sent any receipt.
	reports bool
}

func (m *meter) observe(c Counts, now time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.giveUp(now)
	if last := len(m.waiting) - 1; last >= 0 && now.Sub(m.waiting[last].accepted) < time.Second {
		m.waiting[last].parts += c.Accepted
	} else if c.Accepted > 0 {
		m.waiting = append(m.waiting, acceptance{now, c.Accepted})
	}
	if reported := c.Delivered + c.Undelivered; reported > 0 {
		m.settle(reported, now)
		m.add(c.Delivered, reported, now)
	}
}

func (m *meter) read(now time.Time) measurement {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.giveUp(now)
	if m.results < minResults || now.Sub(m.lastResult) > staleAfter {
		return measurement{reports: m.patience != 0}
	}
	return measurement{m.delivered / m.results, true, m.patience != 0}
}

func (m *meter) silent(now time.Time) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.giveUp(now)
	return m.patience == 0 && !m.gaveUp.IsZero()
}

func (m *meter) settle(reported int, now time.Time) {
	if m.patience == 0 {
		// What was given up before the first receipt may only have been slow.
		m.delivered, m.results = 0, 0
		oldest := m.gaveUp
		if oldest.IsZero() && len(m.waiting) > 0 {
			oldest = m.waiting[0].accepted
		}
		if oldest.IsZero() { // The receipt is for a part from before this process.
			oldest = now
		}
		m.setPatience(3*now.Sub(oldest), now)
	}
	for len(m.waiting) > 0 && m.waiting[0].parts <= reported {
		reported -= m.waiting[0].parts
		m.waiting = m.waiting[1:]
	}
	switch {
	case len(m.waiting) > 0:
		m.waiting[0].parts -= reported
	case reported > 0 && !m.gaveUp.IsZero():
		m.setPatience(max(2*m.patience, now.Sub(m.gaveUp)), now)
	}
	if now.Sub(m.patienceSet) > patienceKept {
		m.setPatience(m.patience/2, now)
	}
}

func (m *meter) setPatience(patience time.Duration, now time.Time) {
	m.patience, m.patienceSet, m.gaveUp = min(max(patience, minPatience), maxPatience), now, time.Time{}
}

func (m *meter) giveUp(now time.Time) {
	patience := m.patience
	if patience == 0 {
		patience = firstPatience
	}
	for len(m.waiting) > 0 && now.Sub(m.waiting[0].accepted) > patience {
		overdue := m.waiting[0]
		m.waiting = m.waiting[1:]
		m.add(0, overdue.parts, overdue.accepted.Add(patience))
		if m.gaveUp.IsZero() || now.Sub(m.gaveUp) > maxPatience {
			m.gaveUp = overdue.accepted
		}
	}
}

func (m *meter) add(delivered, results int, at time.Time) {
	if age := at.Sub(m.lastResult); age > 0 {
		keep := 0.0
		if age <= staleAfter {
			keep = max(math.Exp2(-age.Seconds()/halfLife.Seconds()), min(1, memory/m.results))
		}
		m.delivered, m.results, m.lastResult = m.delivered*keep, m.results*keep, at
	}
	m.delivered += float64(delivered)
	m.results += float64(results)
}
