package pacer

import "time"

// log counts the parts that left lately, in steps of one grain.
type log struct {
	steps []step
	total int
}

// step is dated by its last part, so that none is forgotten early.
type step struct {
	first, last time.Time
	parts       int
}

func (l *log) add(now time.Time, parts int) {
	l.total += parts
	if n := len(l.steps); n > 0 && now.Sub(l.steps[n-1].first) < grain {
		newest := &l.steps[n-1]
		newest.last, newest.parts = later(newest.last, now), newest.parts+parts
		return
	}
	l.steps = append(l.steps, step{now, now, parts})
}

func (l *log) forget(upTo time.Time) {
	for len(l.steps) > 0 && !l.steps[0].last.After(upTo) {
		l.total -= l.steps[0].parts
		l.steps = l.steps[1:]
	}
}

func (l *log) oldest() time.Time { return l.steps[0].last }
