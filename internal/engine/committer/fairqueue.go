package committer

import (
	"cmp"
	"slices"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/priority"
)

// classCost gives each class about a twentieth of the turns of the one above, while both want more.
var classCost = [model.ClassCount]uint64{1, priority.Patience, priority.Patience * priority.Patience}

// fairQueue orders jobs by self-clocked fair queueing: a job finishes its cost after the
// later of its stream's last job and the job last taken. The zero value is ready.
type fairQueue struct {
	// jobs are sorted by finish, and size is the sum of their turns.
	jobs       []job
	size       int
	clock      uint64
	lastFinish map[stream]uint64
}

func (q *fairQueue) push(j *job) {
	if q.lastFinish == nil {
		q.lastFinish = map[stream]uint64{}
	}
	j.finish = max(q.clock, q.lastFinish[j.turn.stream]) + uint64(j.turn.size)*classCost[j.turn.class]
	q.lastFinish[j.turn.stream], q.size = j.finish, q.size+j.turn.size
	at, _ := slices.BinarySearchFunc(q.jobs, j.finish+1, func(other job, finish uint64) int { return cmp.Compare(other.finish, finish) })
	q.jobs = slices.Insert(q.jobs, at, *j)
}

// pop moves jobs to dst until their turns add up to size.
func (q *fairQueue) pop(dst []job, size int) []job {
	n := 0
	for left := q.size - size; n < len(q.jobs) && q.size > left; n++ {
		q.size, q.clock = q.size-q.jobs[n].turn.size, q.jobs[n].finish
	}
	dst = append(dst, q.jobs[:n]...)
	q.jobs = slices.Delete(q.jobs, 0, n)
	return dst
}
