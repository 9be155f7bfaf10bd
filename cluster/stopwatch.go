package cluster

import "time"

// stopwatch times, on this node's own clock, how long things have been seen
// in every round.
type stopwatch[K comparable] struct {
	now           time.Time
	before, since map[K]time.Time
}

// round starts a round, and forgets what the last one did not ask about.
func (s *stopwatch[K]) round(now time.Time) {
	s.now, s.before, s.since = now, s.since, map[K]time.Time{}
}

// age returns how long key has been seen.
func (s *stopwatch[K]) age(key K) time.Duration {
	since, seen := s.before[key]
	if !seen {
		since = s.now
	}
	s.since[key] = since
	return s.now.Sub(since)
}
