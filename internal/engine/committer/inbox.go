package committer

import (
	"cmp"
	"slices"
	"sync"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/priority"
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
	// finish is its place in the inbox's order.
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

// turnOf gives a request of several classes the lowest, so that none rides on a code. Work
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

// classCost gives each class about a twentieth of the time of the one above, while both want more.
var classCost = [model.ClassCount]uint64{1, priority.Patience, priority.Patience * priority.Patience}

// inbox holds the jobs that no round has taken, and shares the rounds among streams by
// self-clocked fair queueing: a job finishes its cost after the later of its stream's
// last job and the job last taken. It is safe for concurrent use.
type inbox struct {
	posted chan struct{}

	mu     sync.Mutex
	prompt []job
	// ordered is sorted by finish, and size is the sum of its turns.
	ordered    []job
	size       int
	clock      uint64
	lastFinish map[stream]uint64
	// putOff is set when the last round left out a large job.
	putOff   bool
	stopping bool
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
	case j.turn.size > 0:
		in.order(&j)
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

func (in *inbox) order(j *job) {
	j.finish = max(in.clock, in.lastFinish[j.turn.stream]) + uint64(j.turn.size)*classCost[j.turn.class]
	in.lastFinish[j.turn.stream], in.size = j.finish, in.size+j.turn.size
	at, _ := slices.BinarySearchFunc(in.ordered, j.finish+1, func(other job, finish uint64) int { return cmp.Compare(other.finish, finish) })
	in.ordered = slices.Insert(in.ordered, at, *j)
}

func (in *inbox) stop() {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.stopping = true
	signal(in.posted)
}

// take moves a round's worth to jobs. A request is stored whole, so one that is larger than a
// round lets those ahead of it commit first. It does so once, or a steady trickle would starve it.
func (in *inbox) take(jobs []job) (_ []job, stopping bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	taken, size, wasPutOff := 0, 0, in.putOff
	for in.putOff = false; taken < len(in.ordered) && size < batchLimit; taken++ {
		next := &in.ordered[taken]
		if in.putOff = next.turn.size > batchLimit && taken > 0 && !wasPutOff; in.putOff {
			break
		}
		size, in.clock = size+next.turn.size, next.finish
	}
	jobs = append(append(jobs, in.prompt...), in.ordered[:taken]...)
	in.prompt, in.ordered, in.size = emptied(in.prompt), slices.Delete(in.ordered, 0, taken), in.size-size
	return jobs, in.stopping
}

// load returns how many records wait for a round, and the tenant whose work comes last.
func (in *inbox) load() (size int, last string) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if n := len(in.ordered); n > 0 {
		last = in.ordered[n-1].turn.tenant
	}
	return in.size, last
}
