package ledger

import (
	"sync"
	"time"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/model/message"
)

const (
	// A job of this many submits is bulk, which others overtake. So a large batch
	// delays neither an urgent message nor the answers and receipts that drain the queue.
	bulkSubmits = 64
	// A round takes no more bulk once it has this many submits.
	maxRoundSubmits = 256
)

// job is one entry of the inbox. Any of its fields may be set.
type job struct {
	// first runs once, before the round, for what touches no stored state.
	first func(now message.Time)
	work  *Work
	// step runs in each try of the round, and done when the round has ended.
	step func(*round)
	done func(error)
}

func (j *job) weight() int {
	if w := j.work; w != nil {
		return len(w.Submits) + len(w.Outcomes) + len(w.Receipts) + len(w.Replies)
	}
	return 0
}

// isBulk leaves out work with outcomes, which the closing of their link must not overtake.
func (j *job) isBulk() bool {
	w := j.work
	return w != nil && len(w.Submits) >= bulkSubmits && len(w.Outcomes) == 0 && w.Submits[0].Message.Class != config.OTP
}

// inbox holds the jobs that no round has taken. It is safe for concurrent use.
type inbox struct {
	posted chan struct{}

	mu     sync.Mutex
	prompt []job
	// weight is that of prompt.
	weight   int
	bulk     []bulkJob
	stopping bool
}

type bulkJob struct {
	job
	since time.Time
}

// waiting is the inbox at one moment.
type waiting struct {
	prompt, weight int
	// bulkSince is when the oldest bulk job came, and zero if there is none.
	bulkSince time.Time
	stopping  bool
}

func (in *inbox) post(j job) {
	in.mu.Lock()
	stopping, news := in.stopping, false
	switch {
	case stopping:
	case j.isBulk():
		in.bulk, news = append(in.bulk, bulkJob{j, time.Now()}), len(in.bulk) == 0
	default:
		before := in.weight
		in.prompt, in.weight = append(in.prompt, j), before+j.weight()
		news = len(in.prompt) == 1 || before < worthOverlapping && in.weight >= worthOverlapping
	}
	in.mu.Unlock()
	if news {
		signal(in.posted)
	} else if stopping && j.done != nil {
		j.done(ErrStopped)
	}
}

func (in *inbox) stop() {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.stopping = true
	signal(in.posted)
}

func (in *inbox) peek() waiting {
	in.mu.Lock()
	defer in.mu.Unlock()
	w := waiting{prompt: len(in.prompt), weight: in.weight, stopping: in.stopping}
	if len(in.bulk) > 0 {
		w.bulkSince = in.bulk[0].since
	}
	return w
}

// take moves a round's worth to jobs.
func (in *inbox) take(jobs []job, withBulk bool) []job {
	in.mu.Lock()
	defer in.mu.Unlock()
	jobs = append(jobs, in.prompt...)
	in.prompt, in.weight = emptied(in.prompt), 0
	for submits := 0; withBulk && len(in.bulk) > 0 && submits < maxRoundSubmits; in.bulk = in.bulk[1:] {
		submits += len(in.bulk[0].work.Submits)
		jobs, in.bulk[0] = append(jobs, in.bulk[0].job), bulkJob{}
	}
	return jobs
}
