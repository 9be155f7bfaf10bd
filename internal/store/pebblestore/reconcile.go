package pebblestore

import (
	"cmp"
	"maps"
	"slices"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// reconciliation makes the queues and timers agree with the records that can still be read, and
// removes the unfinished ones that cannot. Its cost goes by what is unfinished, not by history.
type reconciliation struct {
	*engine
	// queuesDamaged means that a queue may lack keys. Otherwise a record that is not in the queue
	// that it names has gone back to an older state, and may well have left already.
	queuesDamaged bool
	// whole has every record read, since the timers may not lead to all that wait.
	whole bool

	// seen has the ids of each group that have been dealt with.
	seen    map[protocol.ID]idSet
	givenUp []protocol.ID
}

// reconciledAtOnce is how many records one commit looks at.
const reconciledAtOnce = 64 * groupSize

func (r *reconciliation) run() error {
	r.seen = map[protocol.ID]idSet{}
	// The depths are counted afresh.
	for name, q := range r.queues {
		q.depth, r.draft.queues[name] = 0, q
	}
	stale := r.draft.queues
	r.queues, r.draft.queues = map[string]*queue{}, map[string]*queue{}
	err := r.step(r.checkInFlight)
	for keys := wholeTable(queueTable); err == nil && keys.from != nil; {
		err = r.step(func(v *view) error { return r.checkQueued(v, &keys) })
	}
	var groups []protocol.ID
	if err == nil {
		groups, err = r.waitingGroups()
	}
	for some := range slices.Chunk(groups, reconciledAtOnce/groupSize) {
		if err == nil {
			err = r.step(func(v *view) error { return r.checkWaiting(v, some) })
		}
	}
	if err != nil {
		return err
	}
	return r.step(func(*view) error {
		maps.Copy(stale, r.queues)
		r.draft.queues = stale
		r.writeDepths()
		return nil
	})
}

func (r *reconciliation) step(compose func(*view) error) error {
	return r.commit(func(e *engine, v *view) error { return cmp.Or(compose(v), e.finishRecent()) })
}

func (r *reconciliation) see(id protocol.ID) { r.seen[groupOf(id)] |= bitOf(id) }

func (r *reconciliation) giveUp(id protocol.ID) {
	r.see(id)
	r.givenUp = append(r.givenUp, id)
	r.removeRecord(id)
}

// removeRecord needs to know nothing of the record. A message's body stays until history is swept.
func (e *engine) removeRecord(id protocol.ID) {
	e.progress.set(id, appendState(nil, &store.Record{ID: id, Message: new(message.Message)}))
	e.draft.delete(numberKey(nil, waitingTable, id))
	e.draft.delete(numberKey(nil, textTable, id))
}

func (r *reconciliation) checkInFlight(v *view) error {
	var ids []protocol.ID
	if err := r.inFlight.each(v, func(id uint64, _ []byte) { ids = append(ids, protocol.ID(id)) }); err != nil {
		return err
	}
	records, err := r.records(v, ids)
	for _, record := range records {
		if r.see(record.ID); record.Stage != message.InFlight && err == nil {
			r.inFlight.delete(&r.draft, uint64(record.ID))
			r.giveUp(record.ID)
		}
	}
	return err
}

// checkQueued checks the first keys of a span, and leaves it with the rest, or with no start.
func (r *reconciliation) checkQueued(v *view, keys *span) error {
	var ids []protocol.ID
	names, err := scan(v, nil, *keys, reconciledAtOnce, func(key, _ []byte) (string, error) {
		ids = append(ids, protocol.ID(lastNumber(key)))
		return string(key[1 : len(key)-9]), nil
	})
	if keys.from = nil; len(ids) == 0 || err != nil {
		return err
	}
	keys.from = append(queueKey(nil, names[len(ids)-1], ids[len(ids)-1]), 0)
	records, err := r.records(v, ids)
	for i := 0; i < len(records) && err == nil; i++ {
		record := &records[i]
		if record.Queue == names[i] {
			r.keep(record)
			continue
		}
		r.draft.delete(queueKey(nil, names[i], record.ID))
		if record.Stage == message.Absent && r.seen[groupOf(record.ID)]&bitOf(record.ID) == 0 {
			r.giveUp(record.ID)
		}
	}
	return err
}

func (r *reconciliation) keep(record *store.Record) {
	r.see(record.ID)
	r.timers.arm(&r.draft, record.Queue, groupOf(record.ID), record.Wake)
	if record.Queue != "" {
		r.changingQueue(record.Queue, record.ID).add(record.ID)
	}
}

// waitingGroups lists the groups that may have a waiting record.
func (r *reconciliation) waitingGroups() ([]protocol.ID, error) {
	groups, tables := map[protocol.ID]bool{}, []byte{timerTable, waitingTable}
	if r.whole {
		tables = append(tables, bodyTable, progressTable)
		for group := range r.progress.filling.groups {
			groups[group] = true
		}
	}
	err := r.view(func(v *view) (err error) {
		for _, table := range tables {
			err = cmp.Or(err, v.eachKey(wholeTable(table), func() (bool, error) {
				id := protocol.ID(lastNumber(v.iter.Key()))
				if table == bodyTable || table == progressTable {
					id, _ = pageKey(v.iter.Key())
				}
				groups[groupOf(id)] = true
				return true, nil
			}))
		}
		return err
	})
	return slices.Sorted(maps.Keys(groups)), err
}

func (r *reconciliation) checkWaiting(v *view, groups []protocol.ID) (err error) {
	var ids []protocol.ID
	for _, group := range groups {
		err = cmp.Or(err, v.eachWaiting(group, r.progress.of(group), func(id protocol.ID, _ store.Place) {
			if r.seen[group]&bitOf(id) == 0 {
				ids = append(ids, id)
			}
		}))
	}
	if err != nil {
		return err
	}
	records, err := r.records(v, ids)
	for i := 0; i < len(records) && err == nil; i++ {
		record := &records[i]
		if record.Stage != message.Waiting || record.Queue != "" && !r.queuesDamaged {
			r.giveUp(record.ID)
			continue
		}
		if r.keep(record); record.Queue != "" {
			r.draft.set(queueKey(nil, record.Queue, record.ID), nil)
		}
	}
	return err
}
