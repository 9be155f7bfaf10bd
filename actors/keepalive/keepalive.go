// Package keepalive decides when a quiet link is probed, and when it is dead.
// Only what is received counts as a sign of life.
package keepalive

import (
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
)

// Action is what the link's owner must do.
type Action uint8

// The actions.
const (
	Wait Action = iota
	Probe
	// ProbeAgain means that a probe went unanswered.
	ProbeAgain
	Dead
)

const (
	// spread is the most by which a link's interval is shortened, so that links
	// that came up together do not probe together.
	spread = 0.15
	// Probes fall on this many instants of an interval, as waking the process for
	// each of thousands of links would cost more than the probes do.
	steps = 64
	// maxRefusals bounds the doubling of the interval.
	maxRefusals = 2
)

// Keepalive is one link's state.
type Keepalive struct {
	heard time.Time
	// probed is when the probe in flight was sent, or zero.
	probed time.Time
	scale  float64

	// count is the traffic in the second that began at second.
	second time.Time
	count  int
	// earlier is the traffic in the second before.
	earlier int

	misses, refusals int
}

// New starts watching a link. random is uniform in [0, 1).
func New(now time.Time, random float64) Keepalive {
	return Keepalive{heard: now, second: now, scale: 1 - spread*random}
}

// Heard notes received PDUs, which prove the link whatever they are.
func (k *Keepalive) Heard(now time.Time, pdus int) {
	if age := now.Sub(k.second); age >= time.Second {
		k.earlier = 0
		if age < 2*time.Second {
			k.earlier = k.count
		}
		k.second, k.count = now, 0
	}
	k.count += pdus
	k.heard, k.probed, k.misses = now, time.Time{}, 0
}

// Answered notes a probe's answer. A peer that refuses probes gets fewer.
func (k *Keepalive) Answered(refused bool) {
	if refused {
		k.refusals = min(k.refusals+1, maxRefusals)
	} else {
		k.refusals = 0
	}
}

// LastHeard returns when something was last received.
func (k *Keepalive) LastHeard() time.Time { return k.heard }

// Misses returns the number of probes in a row that went unanswered.
func (k *Keepalive) Misses() int { return k.misses }

// Deadline returns when Check will next have something to say.
func (k *Keepalive) Deadline(settings *model.Session) time.Time {
	if !k.probed.IsZero() {
		return k.probed.Add(settings.Keepalive.Timeout)
	}
	interval := settings.Keepalive.Interval
	if max(k.count, k.earlier) > settings.Keepalive.BusyRate {
		interval = settings.Keepalive.BusyInterval
	}
	for range k.refusals {
		if settings.IdleTimeout == 0 || 2*interval < settings.IdleTimeout {
			interval *= 2
		}
	}
	due := k.heard.Add(time.Duration(float64(interval) * k.scale))
	// Truncate would drop the monotonic clock.
	return due.Add(-time.Duration(due.UnixNano()) % max(interval/steps, 1))
}

// Check returns what is due, and takes it as done.
func (k *Keepalive) Check(now time.Time, settings *model.Session) Action {
	if now.Before(k.Deadline(settings)) {
		return Wait
	}
	first := k.probed.IsZero()
	k.probed = now
	if first {
		return Probe
	}
	if k.misses++; k.misses >= settings.Keepalive.Misses {
		return Dead
	}
	return ProbeAgain
}
