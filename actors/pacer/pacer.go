// Package pacer holds an account's sessions to its rate, and slows them when
// the carrier throttles.
package pacer

import (
	"math"
	"slices"
	"sync"
	"time"
)

const (
	// span stands for a second. It is a little longer, so that a carrier that sees
	// one part late and another on time still counts no more than the rate.
	span = 1013 * time.Millisecond
	// catchUp is how late a sender may be and still send all that fell due.
	catchUp = 10 * time.Millisecond
	// grain is the shortest wait, and the resolution of the log.
	grain = time.Millisecond
)

// Unlimited is the rate of an account that has none.
var Unlimited = math.Inf(1)

// Waiter is one sender's place in the line, which keeps a busy sender from
// starving the others. The zero value is not in line.
type Waiter struct{ waiting bool }

// Pacer spaces parts evenly, and keeps a log of the last second so that no
// catching up can exceed the rate. It is safe for concurrent use. The zero
// value lets nothing through.
type Pacer struct {
	mu    sync.Mutex
	rate  float64
	turns turns
	// coming replaces rate at comingAt.
	coming   float64
	comingAt time.Time
	slowdown slowdown

	// due is when the next part may leave.
	due  time.Time
	log  log
	line []*Waiter
}

// SetShare sets the rate. A fall applies at once, and a rise after delay.
func (p *Pacer) SetShare(now time.Time, share Share, delay time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.current(now)
	rate := share.rate
	// The first part waits its interval too, since the last process, or the node that had
	// the connection, may just have sent one.
	if rate > 0 && (p.coming == 0 || !slices.Equal(p.turns, share.turns)) {
		p.due = now.Add(intervalOf(rate))
	}
	p.turns = share.turns
	if rate != p.coming {
		p.rate, p.coming, p.comingAt = min(p.rate, rate), rate, now.Add(delay)
	}
}

// Rate returns the parts a second now allowed.
func (p *Pacer) Rate(now time.Time) float64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.current(now) * p.turns.fraction()
}

func (p *Pacer) current(now time.Time) float64 {
	if !now.Before(p.comingAt) {
		p.rate = p.coming
	}
	return min(p.rate, p.slowdown.limit(now))
}

// Take returns how many of want parts may leave now. When that is fewer, the
// sender is in line, and must Take again at retry or else Leave.
func (p *Pacer) Take(now time.Time, want int, waiter *Waiter) (granted int, retry time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	rate := p.current(now)
	p.log.forget(now.Add(-p.memory()))
	if rate == Unlimited {
		p.leave(waiter)
		p.log.add(now, want)
		return want, time.Time{}
	}
	if rate == 0 {
		return 0, now.Add(Pause)
	}
	interval := max(intervalOf(rate), 1)
	// The log guards the contract. A slowed rate needs only the spacing.
	room := int(min(math.Ceil(p.rate), math.MaxInt32)) - p.log.total
	p.schedule(now, interval)
	if !now.Before(p.due) {
		available := min(int(now.Sub(p.due)/interval)+1, room)
		granted = max(min(want, available-p.place(waiter)), 0)
	}
	if granted > 0 {
		p.leave(waiter)
		p.log.add(now, granted)
		p.due = p.due.Add(time.Duration(granted) * interval)
	}
	if granted == want {
		return granted, time.Time{}
	}
	if !waiter.waiting {
		waiter.waiting, p.line = true, append(p.line, waiter)
	}
	retry = p.due
	if room <= granted {
		retry = later(retry, p.log.oldest().Add(p.memory()))
	}
	// No wait is over a span, so that a sender notices when a very low rate is raised.
	wait := retry.Sub(now) + time.Duration(p.place(waiter))*interval
	return granted, now.Add(min(max(wait, grain), span))
}

func intervalOf(rate float64) time.Duration { return time.Duration(float64(span) / rate) }

// memory is how long the log keeps a part: the time in which the rate, rounded up, may leave.
func (p *Pacer) memory() time.Duration {
	if whole := math.Ceil(p.rate); whole != p.rate {
		return intervalOf(p.rate / whole)
	}
	return span
}

// schedule moves due to the next time at which a part may leave.
func (p *Pacer) schedule(now time.Time, interval time.Duration) {
	late, ahead := catchUp, max(interval, Pause)
	if p.turns != nil {
		ahead += time.Duration(len(p.turns)) * intervalOf(p.rate)
		if len(p.line) > 0 { // To miss a turn costs a whole round.
			late = max(late, intervalOf(p.rate)/4)
		}
	}
	if p.due.Sub(now) > ahead { // It was set under a lower rate.
		p.due = now.Add(interval)
	}
	if p.due = later(p.due, now.Add(-late)); p.turns != nil {
		p.due = p.turns.next(p.due, intervalOf(p.rate))
	}
}

// Leave gives up a place in the line. Only the waiter's owner may call it.
func (p *Pacer) Leave(waiter *Waiter) {
	if waiter.waiting {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.leave(waiter)
	}
}

func (p *Pacer) leave(waiter *Waiter) {
	if waiter.waiting {
		place := p.place(waiter)
		waiter.waiting, p.line = false, slices.Delete(p.line, place, place+1)
	}
}

// place returns the number of senders ahead of waiter.
func (p *Pacer) place(waiter *Waiter) int {
	if !waiter.waiting {
		return len(p.line)
	}
	return slices.Index(p.line, waiter)
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
