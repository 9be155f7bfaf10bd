package chaos

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/lab/chaos/check"
	"github.com/shortwire-sms/shortwire/internal/pause"
)

// fault is one kind of trouble. Faults of one lane follow each other; lanes overlap.
type fault struct {
	name              string
	shortest, longest time.Duration
	// breaks is set when it may end carrier connections without a logout.
	breaks bool
	// begin strikes the node or carrier that a number picks, and returns how to undo it.
	begin func(target int) (undo func())
}

// step is a fault at its place in a schedule.
type step struct {
	fault
	pause, length time.Duration
	target        int
}

func chosen(lane []fault, only []string) []fault {
	return slices.DeleteFunc(slices.Clone(lane), func(f fault) bool { return len(only) > 0 && !slices.Contains(only, f.name) })
}

// schedule deals from shuffled decks, so that every fault comes before any comes again.
func schedule(random *rand.Rand, lane []fault, duration time.Duration) (steps []step) {
	between := func(least, most time.Duration) time.Duration {
		return least + time.Duration(random.Int64N(int64(most-least)+1))
	}
	for len(lane) > 0 && duration > 0 {
		for _, i := range random.Perm(len(lane)) {
			f := lane[i]
			s := step{f, between(time.Second/2, 3*time.Second), between(f.shortest, f.longest), random.IntN(1 << 16)}
			steps = append(steps, s)
			duration -= s.pause + s.length
		}
	}
	return steps
}

// follow takes steps until ctx ends. A fault that has begun runs its length.
func (w *world) follow(ctx context.Context, steps []step) {
	for _, s := range steps {
		if pause.For(ctx, s.pause) != nil {
			return
		}
		from := time.Now()
		undo := s.begin(s.target)
		time.Sleep(s.length)
		undo()
		w.note(func(h *check.History) {
			w.struck[s.name]++
			if s.breaks {
				h.Breaks = append(h.Breaks, check.Span{From: from, To: time.Now()})
			}
		})
		w.t.Logf("%s to %s: %s, target %d", from.Format("15:04:05.000"), time.Now().Format("05.000"), s.name, s.target%3)
	}
}
