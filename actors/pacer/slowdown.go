package pacer

import (
	"math"
	"time"
)

const (
	// Pause is how long nothing leaves after a throttle answer.
	Pause = 100 * time.Millisecond

	// A throttle answer cuts the rate to cut of what was being sent, at most once
	// in cutEvery. It never goes below minRate, or half of a lower configured rate:
	// one message that is always throttled must not stall the rest.
	cut      = 0.8
	cutEvery = 500 * time.Millisecond
	minRate  = 10

	// The rate then doubles every doubling, and is free again after recovery.
	doubling = 3 * time.Second
	recovery = 45 * time.Second
)

// slowdown is the limit that throttle answers have set.
type slowdown struct {
	rate          float64
	cutAt, paused time.Time
}

func (s *slowdown) limit(now time.Time) float64 {
	since := now.Sub(s.cutAt)
	if s.rate == 0 || since >= recovery {
		s.rate = 0
		return Unlimited
	}
	return s.rate * math.Exp2(float64(since)/float64(doubling))
}

// Throttled notes a throttle answer to a part that left at sent. Answers to
// parts that left before the last pause say nothing new.
func (p *Pacer) Throttled(now, sent time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := &p.slowdown
	if !sent.After(s.paused) {
		return
	}
	s.paused, p.due = now, later(p.due, now.Add(Pause))
	if s.rate == 0 || now.Sub(s.cutAt) >= cutEvery {
		p.log.forget(now.Add(-p.memory()))
		sending := min(p.current(now), float64(p.log.total))
		s.rate, s.cutAt = max(cut*sending, min(minRate, p.rate/2)), now
	}
}
