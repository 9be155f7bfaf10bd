package committer

import (
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/dispatch"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
)

type (
	dispatcher = dispatch.Dispatcher[head, *Link]
	queue      = dispatch.Queue[head, *Link]
)

// queues is the dispatcher, with the part of each queue that the round has in memory.
type queues struct {
	*dispatcher
	inRound []*queue
}

// head is the part of a queue that one round has in memory.
type head struct {
	inRound bool
	// want is how many stored records the round reads, and taken what it got.
	want  int
	taken []*record
	// fresh were queued by this round. They come after all that is stored.
	fresh []*record
	// planned counts the records that the dry run has used.
	planned         int64
	next, nextFresh int
	storeExhausted  bool
	// moved is the change in its depth that the round has committed.
	moved int64

	// unsure is set when another node has added an unknown number of records.
	unsure bool
	// probe is when a held queue is next looked at; 0 while it is being released.
	probe message.Time
}

// A head keeps a buffer up to this size between rounds.
const maxKeptFresh = 1024

func (qs *queues) head(q *queue) *head {
	if !q.Work.inRound {
		q.Work.inRound, qs.inRound = true, append(qs.inRound, q)
	}
	return &q.Work
}

// add puts a record in a queue, from which this round may still claim it.
func (qs *queues) add(rec *record, key *dispatch.Key, wake message.Time) {
	q := qs.Queue(key)
	rec.Place, rec.changed = store.Place{Stage: message.Waiting, Queue: q.Name, Wake: wake}, true
	h := qs.head(q)
	h.fresh = append(h.fresh, rec)
	qs.Activate(q)
}

// peek returns the next record of a queue that this round has in memory.
func peek(q *queue) *record {
	h := &q.Work
	for ; h.next < len(h.taken); h.next++ {
		if rec := h.taken[h.next]; rec.Queue == q.Name {
			return rec
		}
	}
	if q.Stored > 0 && !h.storeExhausted {
		return nil
	}
	for ; h.nextFresh < len(h.fresh); h.nextFresh++ {
		if rec := h.fresh[h.nextFresh]; rec.Queue == q.Name {
			return rec
		}
	}
	return nil
}

func (qs *queues) reset() {
	for _, q := range qs.inRound {
		h := &q.Work
		if *h = (head{fresh: emptied(h.fresh), unsure: h.unsure, probe: h.probe}); cap(h.fresh) > maxKeptFresh {
			h.fresh = nil
		}
	}
	qs.inRound = emptied(qs.inRound)
	qs.Retire()
}

// noteMoves keeps the depths in step with committed changes.
func (qs *queues) noteMoves(changes []*store.Change) {
	for _, change := range changes {
		if change.Was.Queue != change.Queue {
			qs.addDepth(change.Was.Queue, -1)
			qs.addDepth(change.Queue, 1)
		}
	}
}

func (qs *queues) addDepth(name string, delta int64) {
	if name == "" {
		return
	}
	if q := qs.Named(name); q != nil {
		q.Stored = max(q.Stored+delta, 0)
		qs.head(q).moved += delta
	}
}

// noteAddition learns that another node has added to a queue.
func (qs *queues) noteAddition(name string) {
	if q := qs.Named(name); q != nil && (q.Kind == dispatch.Send || q.Kind == dispatch.Outbox) {
		q.Stored, q.Work.unsure = max(q.Stored, 1), true
		qs.Activate(q)
	}
}

func refreshEvery(s store.Store) time.Duration {
	if s.Shared() {
		return 250 * time.Millisecond
	}
	return time.Second
}

// refreshQueues reads the queues' depths and the free space. The committer keeps the
// depths itself in between; this corrects them for what other nodes have done.
func refreshQueues(r *round, now message.Time, starting bool) error {
	stats, err := r.store.Queues(r.ctx)
	if err == nil && (starting || r.store.Shared()) {
		err = r.holds.load(r, now)
	}
	if err != nil {
		return err
	}
	for q := range r.queues.Active {
		q.Stored, q.Work.unsure = 0, false
	}
	states := make([]QueueState, 0, len(stats))
	for _, stat := range stats {
		if q := r.queues.Named(stat.Queue); q != nil && stat.Depth > 0 {
			if q.Stored = stat.Depth; q.Kind != dispatch.Timed {
				r.queues.Activate(q)
			}
			states = append(states, QueueState{q.Key, stat.Depth, stat.Oldest.Time()})
		}
	}
	r.monitor.showQueues(states, r.config)
	r.monitor.backlog.recount(states, now)
	r.monitor.showFreeSpace(r.store.Free())
	r.schedule.refresh = message.Never
	if r.store.Shared() || r.monitor.lacksDisk(diskSharedPercent) {
		r.schedule.refresh = now.Add(refreshEvery(r.store))
	}
	return nil
}
