package pebblestore

import (
	"cmp"
	"context"
	"math"
	"slices"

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

// move is what one batch does to one queue.
type move struct {
	change int64
	// added is in rising order.
	added []protocol.ID
}

func (q *queue) admit(id protocol.ID) {
	if id < q.first && q.gapTo <= q.first {
		q.gapFrom, q.gapTo = id, q.first
	}
	if q.gapFrom <= id && id < q.gapTo {
		q.gapFrom = id + 1
	}
	q.first = min(q.first, id)
}

// head returns the first records. It needs engine.heads locked since before v was opened.
func (q *queue) head(v *view, name string, limit int) (records []store.Record, err error) {
	limit = int(min(int64(max(limit, 0)), q.depth))
	records = make([]store.Record, 0, limit)
	if records, err = v.queued(records, name, q.first, q.gapFrom, limit); err != nil {
		return nil, err
	}
	records, err = v.queued(records, name, max(q.first, q.gapTo), lastID, limit-len(records))
	if len(records) > 0 {
		q.first = records[0].ID
	}
	return records, err
}

func queued(p store.Place) bool { return p.Stage == store.Waiting && p.Queue != "" }

func decodeQueued(name string, id protocol.ID, row []byte) (store.Record, error) {
	version, wake, body, err := cutPair(row)
	place := store.Place{Stage: store.Waiting, Queue: name, Wake: int64(wake)}
	return store.Record{ID: id, Version: uint32(version), Place: place, Body: own(body)}, err
}

// queued appends a queue's records with ids in [from, to).
func (v *view) queued(dst []store.Record, name string, from, to protocol.ID, limit int) ([]store.Record, error) {
	if from >= to {
		return dst, nil
	}
	keys := span{from: queueKey(nil, name, from), to: queueKey(nil, name, to)}
	return scan(v, dst, keys, limit, func(key, row []byte) (store.Record, error) { return decodeQueued(name, idOf(key), row) })
}

func loadQueues(v *view) (map[string]*queue, error) {
	queues := map[string]*queue{}
	return queues, v.each(wholeTable(depthTable), func(key, value []byte) (bool, error) {
		depth, first, _, err := cutPair(value)
		queues[string(key[1:])] = &queue{depth: int64(depth), first: protocol.ID(first)}
		return true, err
	})
}

func (d *draft) move(name string) *move {
	m := d.moves[name]
	if m == nil {
		if d.moves == nil {
			d.moves = map[string]*move{}
		}
		m = &move{}
		d.moves[name] = m
	}
	return m
}

func (d *draft) dequeue(w *store.RecordWrite) {
	if queued(w.Was) {
		d.key = queueKey(d.key[:0], w.Was.Queue, w.ID)
		d.cancel(d.key)
		d.move(w.Was.Queue).change--
	}
}

func (d *draft) enqueue(w *store.RecordWrite) {
	if queued(w.Place) {
		d.key = queueKey(d.key[:0], w.Queue, w.ID)
		d.head = appendPair(d.head[:0], uint64(w.Version+1), uint64(w.Wake))
		d.set(d.key, d.head, w.Body)
		m := d.move(w.Queue)
		m.change++
		m.added = append(m.added, w.ID)
	}
}

// moved returns a queue as it is after m. It needs heads locked.
func (e *engine) moved(name string, m *move) queue {
	var q queue
	if known := e.queues[name]; known != nil {
		q = *known
	} else if len(m.added) > 0 {
		q.first = m.added[0]
	}
	q.depth += m.change
	for _, id := range m.added {
		q.admit(id)
	}
	return q
}

// writeDepths stores each changed queue's depth, which spares a start from counting.
func (e *engine) writeDepths() {
	e.heads.Lock()
	defer e.heads.Unlock()
	d := &e.draft
	for name, m := range d.moves {
		d.key = nameKey(d.key[:0], depthTable, name)
		if q := e.moved(name, m); q.depth > 0 {
			d.head = appendPair(d.head[:0], uint64(q.depth), uint64(q.first))
			d.set(d.key, d.head, nil)
		} else {
			d.delete(d.key)
		}
	}
}

// moveHeads brings the bounds up to date with the draft that was just applied.
func (e *engine) moveHeads() {
	e.heads.Lock()
	defer e.heads.Unlock()
	e.firstTimer = e.firstTimer.orEarlier(e.draft.firstTimer)
	for name, m := range e.draft.moves {
		if q := e.moved(name, m); q.depth > 0 {
			e.queues[name] = &q
		} else {
			delete(e.queues, name)
		}
	}
}

// atHeads runs read with the bounds locked.
func (s *Store) atHeads(ctx context.Context, read func(*engine) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return s.use(func(e *engine) error {
		e.heads.Lock()
		defer e.heads.Unlock()
		return read(e)
	})
}

func (t tx) Take(wants []store.Want) (taken [][]store.Record, err error) {
	err = t.store.atHeads(t.ctx, func(e *engine) error {
		taken = make([][]store.Record, len(wants))
		if !slices.ContainsFunc(wants, func(w store.Want) bool { return e.queues[w.Queue] != nil }) {
			return nil
		}
		return e.view(func(v *view) (err error) {
			for i, want := range wants {
				if q := e.queues[want.Queue]; q != nil && err == nil {
					taken[i], err = q.head(v, want.Queue, want.Limit)
				}
			}
			return err
		})
	})
	return taken, err
}

// Queues implements store.Reader. They come in the order of their names.
func (s *Store) Queues(ctx context.Context) (stats []store.QueueStat, err error) {
	err = s.atHeads(ctx, func(e *engine) error {
		stats = nil
		return e.view(func(v *view) error {
			for name, q := range e.queues {
				head, err := q.head(v, name, 1)
				if err != nil {
					return err
				}
				if len(head) > 0 {
					stats = append(stats, store.QueueStat{Queue: name, Depth: q.depth, Oldest: head[0].ID})
				}
			}
			return nil
		})
	})
	slices.SortFunc(stats, func(a, b store.QueueStat) int { return cmp.Compare(a.Queue, b.Queue) })
	return stats, err
}

// ScanQueue implements store.Reader.
func (s *Store) ScanQueue(ctx context.Context, name string, after protocol.ID, limit int) ([]store.Record, error) {
	from := lastID
	err := s.atHeads(ctx, func(e *engine) error {
		if q := e.queues[name]; q != nil && after < lastID {
			from = max(q.first, after+1)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return query(ctx, s, func(v *view) ([]store.Record, error) { return v.queued(nil, name, from, lastID, limit) })
}
