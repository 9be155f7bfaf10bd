package cluster

import (
	"context"
	"time"

	"github.com/rs/zerolog"
)

// trouble logs when a repeated task starts and stops failing.
type trouble struct {
	log     zerolog.Logger
	task    string
	failing bool
}

func (t *trouble) note(ctx context.Context, err error) {
	if t.failing == (err != nil) || ctx.Err() != nil {
		return
	}
	if t.failing = err != nil; t.failing {
		t.log.Warn().Err(err).Msg(t.task + " fails; trying again")
	} else {
		t.log.Info().Msg(t.task + " works again")
	}
}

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
