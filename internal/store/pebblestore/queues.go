package pebblestore

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

const lastID protocol.ID = math.MaxUint64

// queue is what is remembered of a queue that is not empty, so that reading its
// head never crosses the tombstones of what has left it.
type queue struct {
	depth int64
	// No id is below first, or in [gapFrom, gapTo). The gap is what lies between
	// an old record that came back and the place that the head had reached.
	first, gapFrom, gapTo protocol.ID
}

func (q *queue) add(id protocol.ID) {
	if id < q.first && q.gapTo <= q.first {
		q.gapFrom, q.gapTo = id, q.first
	}
	if q.gapFrom <= id && id < q.gapTo {
		q.gapFrom = id + 1
	}
	q.first, q.depth = min(q.first, id), q.depth+1
}

// head returns the first ids. It needs the engine locked.
func (q *queue) head(v *view, name string, limit int) ([]protocol.ID, error) {
	limit = int(min(int64(limit), q.depth))
	ids, err := v.appendIDs(nil, queueSpan(name, q.first, q.gapFrom), limit)
	if err == nil {
		ids, err = v.appendIDs(ids, queueSpan(name, max(q.first, q.gapTo), lastID), limit-len(ids))
	}
	if len(ids) > 0 {
		q.first = ids[0]
	}
	return ids, err
}

func queueSpan(name string, from, to protocol.ID) span {
	return span{from: queueKey(nil, name, from), to: queueKey(nil, name, to)}
}

func loadQueues(v *view) (map[string]*queue, error) {
	queues := map[string]*queue{}
	return queues, v.each(wholeTable(depthTable), func(key, value []byte) (bool, error) {
		depth, first, _, err := cutPair(value)
		queues[string(key[1:])] = &queue{depth: int64(depth), first: protocol.ID(first)}
		return true, err
	})
}

func (e *engine) moveInQueues(c *store.Change) {
	d := &e.draft
	if c.Was.Queue == c.Queue {
		return
	}
	if c.Was.Queue != "" {
		d.key = queueKey(d.key[:0], c.Was.Queue, c.ID)
		d.deleteOnce(d.key)
		e.changingQueue(c.Was.Queue, c.ID).depth--
	}
	if c.Queue != "" {
		d.key = queueKey(d.key[:0], c.Queue, c.ID)
		d.set(d.key, nil)
		e.changingQueue(c.Queue, c.ID).add(c.ID)
	}
}

func (e *engine) changingQueue(name string, id protocol.ID) *queue {
	q := e.queues[name]
	if q == nil {
		q = &queue{first: id}
		e.queues[name] = q
	}
	e.draft.queues[name] = q
	return q
}

// writeDepths stores each changed queue's depth, which spares a start from counting.
func (e *engine) writeDepths() {
	d := &e.draft
	for name, q := range d.queues {
		if d.key = nameKey(d.key[:0], depthTable, name); q.depth > 0 {
			d.value = appendPair(d.value[:0], uint64(q.depth), uint64(q.first))
			d.set(d.key, d.value)
		} else {
			d.delete(d.key)
			delete(e.queues, name)
		}
	}
	clear(d.queues)
}

// Take implements store.Tx.
func (t *tx) Take(wants []store.Want) (taken [][]store.Record, err error) {
	err = t.locked(func(e *engine, v *view) error {
		taken = make([][]store.Record, len(wants))
		// Queues that were filled together share pages, so all are read at once.
		var sought []*store.Record
		for i, want := range wants {
			if q := e.queues[want.Queue]; q != nil {
				ids, err := q.head(v, want.Queue, want.Limit)
				if err != nil {
					return err
				}
				records, pointers := blanks(ids)
				taken[i], sought = records, append(sought, pointers...)
			}
		}
		err := e.fill(v, sought)
		for _, records := range taken {
			err = cmp.Or(err, allAt(message.Waiting, records))
		}
		return err
	})
	return taken, err
}

// Queues implements store.Reader. They come in the order of their names.
func (s *Store) Queues(ctx context.Context) (stats []store.QueueStat, err error) {
	err = s.locked(ctx, func(e *engine, v *view) error {
		stats = nil
		for name, q := range e.queues {
			head, err := q.head(v, name, 1)
			if err != nil {
				return err
			}
			if len(head) > 0 {
				stats = append(stats, store.QueueStat{Queue: name, Depth: q.depth, Oldest: head[0]})
			}
		}
		return nil
	})
	slices.SortFunc(stats, func(a, b store.QueueStat) int { return cmp.Compare(a.Queue, b.Queue) })
	return stats, err
}

// Queued implements store.Reader.
func (s *Store) Queued(ctx context.Context, name string, after protocol.ID, limit int) ([]store.Record, error) {
	var records []store.Record
	err := s.locked(ctx, func(e *engine, v *view) error {
		q := e.queues[name]
		if q == nil || after == lastID {
			return nil
		}
		ids, err := v.appendIDs(nil, queueSpan(name, max(q.first, after+1), lastID), limit)
		if err == nil {
			records, err = e.records(v, ids)
		}
		return cmp.Or(err, allAt(message.Waiting, records))
	})
	return records, err
}
