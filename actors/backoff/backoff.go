// Package backoff spaces a session's restarts, with decorrelated jitter.
package backoff

import (
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
)

// Loss is how a session ended.
type Loss struct {
	// Lived is how long it had been logged in, if LoggedIn.
	LoggedIn bool
	Lived    time.Duration
	// Urgent asks for a retry at once. It is granted to the first loss in a row only.
	Urgent bool
}

// Backoff remembers one session's run of failures. The zero value is ready.
type Backoff struct {
	previous     time.Duration
	failures     int
	everLoggedIn bool
}

// Next returns the delay before the next try. random is uniform in [0, 1).
func (b *Backoff) Next(settings model.Backoff, loss Loss, random float64) time.Duration {
	b.everLoggedIn = b.everLoggedIn || loss.LoggedIn
	stable := loss.LoggedIn && loss.Lived >= settings.StableAfter
	if stable {
		b.previous, b.failures = 0, 0
	}
	b.failures++
	if stable || loss.Urgent && b.failures == 1 {
		return 0
	}
	centre := 2 * b.previous
	switch {
	case b.previous > 0:
	case b.everLoggedIn:
		centre = settings.Initial
	default:
		centre = settings.FirstLogin
	}
	b.previous = time.Duration(float64(centre) * (0.5 + random))
	if b.previous < settings.Max {
		return b.previous
	}
	// Clipping alone would bring every session at the cap into step.
	b.previous = settings.Max
	return time.Duration(float64(settings.Max) * (0.5 + random/2))
}

// Failures returns the number of losses since the session was last stable,
// counting the one that ended that spell.
func (b *Backoff) Failures() int { return b.failures }
