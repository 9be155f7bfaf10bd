package committer

import (
	"slices"
	"sync"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
)

// job is one entry of the inbox. Any of its fields may be set.
type job struct {
	// prepare runs once, before the round, for what touches no stored state.
	prepare func(*round)
	work    *Work
	// step runs in each try of the round, and done when the round has ended.
	step func(*round)
	done func(error)
	// A job with no turn goes into the next round. Such are the answers and receipts,
	// which drain the queues, and which the links' windows bound.
	turn turn
	// finish is its place in a fairQueue.
	finish uint64
}

// stream is one tenant's work of one class.
type stream struct {
	tenant string
	class  model.Class
}

// turn is a tenant's claim on the committer's time, for size records.
type turn struct {
	stream
	size int
}

// turnOf gives a request of several classes the lowest, so that a code cannot take the rest ahead. Work
// with outcomes has no turn, since the closing of their link must not overtake them.
func turnOf(w *Work) (t turn) {
	switch {
	case len(w.Outcomes) > 0:
	case len(w.Submits) > 0:
		t.tenant, t.size = w.Submits[0].Message.Tenant, len(w.Submits)
		for i := range w.Submits {
			t.class = max(t.class, w.Submits[i].Message.Class)
		}
	case w.Idempotency != nil:
		t = turn{stream{w.Idempotency.Tenant, model.Transactional}, 1}
	}
	return t
}

const (
	// After a large job, the next waits this many times as long as it took, if others are sending.
	// That leaves them the processor too, which the store needs for a while to absorb it.
	restFactor  = 3
	longestRest = time.Second
	// Others are sending if one of their jobs was taken this lately.
	lately = 2 * time.Second
)

// inbox holds the jobs that no round has taken. It is safe for concurrent use.
type inbox struct {
	posted chan struct{}

	mu     sync.Mutex
	prompt []job
	// A request is stored whole, so those in large each exceed a round.
	small, large fairQueue
	stopping     bool

	// lastLarge is whose the latest large job was, and largeBegan is set during its round.
	lastLarge                      stream
	largeBegan, restEnds, othersAt time.Time
	// putOff is set when the last round left out a large job that was ready.
	putOff bool
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (in *inbox) post(j job) {
	in.mu.Lock()
	stopping := in.stopping
	switch {
	case stopping:
	case j.turn.size > batchLimit:
		in.large.push(&j)
	case j.turn.size > 0:
		in.small.push(&j)
	default:
		in.prompt = append(in.prompt, j)
	}
	in.mu.Unlock()
	if !stopping {
		signal(in.posted)
	} else if j.done != nil {
		j.done(ErrStopped)
	}
}

func (in *inbox) stop() {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.stopping = true
	signal(in.posted)
}

// take moves a round's worth to jobs. rest is how long a large job has yet to wait, or 0 if none does.
func (in *inbox) take(jobs []job, now time.Time) (_ []job, rest time.Duration, stopping bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	jobs, in.prompt = append(jobs, in.prompt...), emptied(in.prompt)
	first := len(jobs)
	jobs = in.small.pop(jobs, batchLimit)
	if slices.ContainsFunc(jobs[first:], func(j job) bool { return j.turn.stream != in.lastLarge }) {
		in.othersAt = now
	}
	if !in.largeBegan.IsZero() && now.Sub(in.othersAt) < lately {
		in.restEnds = now.Add(min(restFactor*now.Sub(in.largeBegan), longestRest))
	}
	switch in.largeBegan = (time.Time{}); {
	case in.large.size == 0:
	case now.Before(in.restEnds) && !in.stopping:
		rest = in.restEnds.Sub(now)
	case len(jobs) > first && !in.putOff:
		// The small jobs commit first. That is so only once, or a steady trickle would starve the large one.
		in.putOff = true
	default:
		jobs = in.large.pop(jobs, 1)
		in.lastLarge, in.largeBegan, in.putOff = jobs[len(jobs)-1].turn.stream, now, false
	}
	return jobs, rest, in.stopping
}

// load returns how many records wait for a round, and the tenant that is furthest ahead of its turn.
func (in *inbox) load() (size int, last string) {
	in.mu.Lock()
	defer in.mu.Unlock()
	fuller := &in.small
	if in.large.size > in.small.size {
		fuller = &in.large
	}
	if n := len(fuller.jobs); n > 0 {
		last = fuller.jobs[n-1].turn.tenant
	}
	return in.small.size + in.large.size, last
}
