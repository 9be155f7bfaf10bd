package committer

import (
	"sync"

	"github.com/shortwire-sms/shortwire/internal/model"
)

const (
	// A job of this many submits is bulk, which others overtake. So a large batch
	// delays neither an urgent message nor the answers and receipts that drain the queue.
	bulkSubmits = 64
	// A round takes no more bulk once it has this many submits.
	maxRoundSubmits = 512
)

// job is one entry of the inbox. Any of its fields may be set.
type job struct {
	// prepare runs once, before the round, for what touches no stored state.
	prepare func(*round)
	work    *Work
	// step runs in each try of the round, and done when the round has ended.
	step func(*round)
	done func(error)
}

// isBulk leaves out work with outcomes, which the closing of their link must not overtake.
func (j *job) isBulk() bool {
	w := j.work
	return w != nil && len(w.Submits) >= bulkSubmits && len(w.Outcomes) == 0 && w.Submits[0].Message.Class != model.OTP
}

// inbox holds the jobs that no round has taken. It is safe for concurrent use.
type inbox struct {
	posted chan struct{}

	mu           sync.Mutex
	prompt, bulk []job
	stopping     bool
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
	case j.isBulk():
		in.bulk = append(in.bulk, j)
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

// take moves a round's worth to jobs.
func (in *inbox) take(jobs []job) (_ []job, stopping bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	jobs, in.prompt = append(jobs, in.prompt...), emptied(in.prompt)
	for submits := 0; len(in.bulk) > 0 && submits < maxRoundSubmits; in.bulk = in.bulk[1:] {
		submits += len(in.bulk[0].work.Submits)
		jobs, in.bulk[0] = append(jobs, in.bulk[0]), job{}
	}
	return jobs, in.stopping
}
