// Package breaker pauses an account whose carrier keeps failing, and lets
// traffic return in steps.
package breaker

import (
	"sync"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
)

// State is where a breaker stands.
type State uint8

// The states.
const (
	Closed State = iota
	Open
	Recovering
)

func (s State) String() string { return [...]string{"closed", "open", "recovering"}[s] }

const (
	// slices is the number of parts in which the period is counted.
	slices = 10
	// A step of recovery lasts at least stepTime, and is judged on stepResults.
	stepTime    = time.Second
	stepResults = 5
)

// stepPercents is the share of its window that a session may use in each step.
// It may always have one request.
var stepPercents = [...]int{0, 25, 50}

type tally struct {
	began           time.Time
	results, errors int
}

func (t tally) failing(settings model.Breaker) bool {
	return t.errors*100 >= t.results*settings.ErrorPercent
}

// Breaker is safe for concurrent use. The zero value is closed.
type Breaker struct {
	mu     sync.Mutex
	recent [slices]tally
	newest int

	tripped bool
	until   time.Time
	step    int
	trial   tally
}

// Record counts results, of which some were system errors. It reports whether
// they opened the breaker.
func (b *Breaker) Record(now time.Time, settings model.Breaker, results, errors int) (opened bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch b.state(now) {
	case Closed:
		opened = b.count(now, settings, results, errors)
	case Recovering:
		opened = b.try(now, settings, results, errors)
	case Open: // These left before it opened.
	}
	if opened {
		b.open(now, settings)
	}
	return opened
}

// Trip opens the breaker, and reports whether it was not open already.
func (b *Breaker) Trip(now time.Time, settings model.Breaker) (opened bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if opened = b.state(now) != Open; opened {
		b.open(now, settings)
	}
	return opened
}

// State returns where the breaker stands.
func (b *Breaker) State(now time.Time) State {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.state(now)
}

// Allow returns how much of a window may be used. When that is 0, until is
// when the pause ends.
func (b *Breaker) Allow(now time.Time, window int) (allowed int, until time.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch b.state(now) {
	case Open:
		return 0, b.until
	case Recovering:
		return max(window*stepPercents[b.step]/100, 1), time.Time{}
	default:
		return window, time.Time{}
	}
}

func (b *Breaker) state(now time.Time) State {
	switch {
	case !b.tripped:
		return Closed
	case now.Before(b.until):
		return Open
	default:
		return Recovering
	}
}

func (b *Breaker) open(now time.Time, settings model.Breaker) {
	b.tripped, b.until, b.step = true, now.Add(settings.Pause), 0
	b.trial = tally{began: b.until}
	clear(b.recent[:])
}

func (b *Breaker) count(now time.Time, settings model.Breaker, results, errors int) (failing bool) {
	if now.Sub(b.recent[b.newest].began) >= settings.Period/slices {
		b.newest = (b.newest + 1) % slices
		b.recent[b.newest] = tally{began: now}
	}
	b.recent[b.newest].results += results
	b.recent[b.newest].errors += errors
	if errors == 0 {
		return false
	}
	var sum tally
	for _, slice := range b.recent {
		if now.Sub(slice.began) < settings.Period {
			sum.results += slice.results
			sum.errors += slice.errors
		}
	}
	return sum.errors >= settings.MinErrors && sum.failing(settings)
}

func (b *Breaker) try(now time.Time, settings model.Breaker, results, errors int) (failing bool) {
	b.trial.results += results
	b.trial.errors += errors
	if b.trial.results < stepResults {
		return false
	}
	if b.trial.errors > 0 && b.trial.failing(settings) {
		return true
	}
	if now.Sub(b.trial.began) >= stepTime {
		b.step++
		b.tripped, b.trial = b.step < len(stepPercents), tally{began: now}
	}
	return false
}
