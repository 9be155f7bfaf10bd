package pebblestore

import "github.com/cockroachdb/pebble/v2"

// scheduler holds compactions back while Pebble opens, which would wait for one that had begun.
type scheduler struct {
	pebble.CompactionScheduler
	// turn is the only one that there is.
	turn pebble.CompactionGrantHandle
}

func newScheduler() *scheduler {
	// The default wakes ten times a second to see whether the limit on concurrent
	// compactions has changed. Here it never does.
	return &scheduler{CompactionScheduler: pebble.NewConcurrencyLimitSchedulerWithNoPeriodicGrantingForTest()}
}

func (s *scheduler) Register(goroutines int, db pebble.DBForCompaction) {
	s.CompactionScheduler.Register(goroutines, db)
	_, s.turn = s.TrySchedule()
}

// opened lets compactions begin.
func (s *scheduler) opened() { s.turn.Done() }
