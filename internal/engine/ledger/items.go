package ledger

import (
	"github.com/shortwire-sms/shortwire/internal/engine/dispatch"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// item is a record in memory.
type item struct {
	id      protocol.ID
	version uint32
	// born is the serial of the commit that created it, if one in this process did.
	born uint64
	// was is the place in the store, and place the one that the round has chosen.
	was, place store.Place
	message.Stored

	// loan is the loan that was committed with the claim, until its end is stored.
	loan *Loan
	// touched is set while it is in the round's list; changed when it is to be written.
	touched, changed bool
	// ending is set when this round stores the end of loan.
	ending bool
	// lingers is set while it is claimed and awaits a receipt; lingered if it was
	// committed so.
	lingers, lingered bool
	// stale is set when a failed round has spoilt it, and only loan is still true.
	stale bool
}

func (r *round) newID() protocol.ID { return r.ids.Next(r.now.Time(), 1) }

// create adds a record to the round. It is cached only if it is committed as
// something that will be needed again, or if remember is called.
func (r *round) create(id protocol.ID, body message.Stored) *item {
	it := &item{id: id, born: r.serial, Stored: body, touched: true, changed: true}
	r.items = append(r.items, it)
	return it
}

// remember lets later steps of the round find a created item by its id.
func (l *Ledger) remember(it *item) { l.cache.items.Set(it.id, it) }

func (l *Ledger) inCache(id protocol.ID) *item {
	it, _ := l.cache.items.Get(id)
	return it
}

func (r *round) touch(it *item) *item {
	if !it.touched {
		it.touched = true
		r.items = append(r.items, it)
	}
	return it
}

// put gives an item its place, and has it written.
func (r *round) put(it *item, place store.Place) {
	if it.lingers && place.Stage == store.Waiting {
		r.reindex(it.Message)
	}
	it.place, it.changed, it.lingers = place, true, false
}

// foreign reports whether another process has claimed the item, and so alone may write it.
func (it *item) foreign() bool {
	return it.place.Stage == store.Claimed && it.loan == nil && !it.lingers
}

// atRest reports whether the item is live and no borrower has it.
func (it *item) atRest() bool { return it.place.Stage == store.Waiting || it.lingers }

// enqueue puts an item in a queue, from which this round may still lend it.
func (r *round) enqueue(it *item, key *dispatch.Key, wake message.Time) {
	q := r.dispatcher.Queue(key)
	r.put(it, store.Place{Stage: store.Waiting, Queue: q.Name, Wake: int64(wake)})
	h := r.head(q)
	h.fresh = append(h.fresh, it)
	r.dispatcher.Activate(q)
}

// park puts an item on a timer and in no queue.
func (r *round) park(it *item, wake message.Time) {
	r.put(it, store.Place{Stage: store.Waiting, Wake: int64(wake)})
}

func (r *round) remove(it *item) { r.put(it, store.Place{Stage: store.Absent}) }

// item returns the record with an id, or nil. Call loadItems first, for a batch.
func (r *round) item(id protocol.ID) *item {
	it := r.inCache(id)
	if it == nil || it.stale {
		r.loadItems([]protocol.ID{id})
		if it = r.inCache(id); it == nil || it.stale {
			return nil
		}
	}
	if r.touch(it).place.Stage == store.Absent {
		return nil
	}
	return it
}

// itemOf is item, with no look-up while the loan lasts.
func (r *round) itemOf(loan *Loan) *item {
	if it := loan.item; it.loan == loan && !it.stale && it.place.Stage != store.Absent {
		return r.touch(it)
	}
	return r.item(loan.ID)
}

func (r *round) cached(id protocol.ID) bool {
	it := r.inCache(id)
	return it != nil && !it.stale
}

// loadItems reads those of the records that are not in memory.
func (r *round) loadItems(ids []protocol.ID) {
	var missing []protocol.ID
	for _, id := range ids {
		if !r.cached(id) {
			missing = append(missing, id)
		}
	}
	if len(missing) == 0 || !r.mayReadRecords(missing) {
		return
	}
	records, err := r.store.Records(r.ctx, missing)
	r.fail(err)
	for i := range records {
		records[i].ID = missing[i]
	}
	r.adopt(records)
}

// adopt returns the items for records that were just read. Where the round has
// one already, that one stands.
func (r *round) adopt(records []store.Record) []*item {
	items := make([]*item, 0, len(records))
	var sharing []*message.Message
	for i := range records {
		record := &records[i]
		it := r.inCache(record.ID)
		if it == nil {
			it = &item{id: record.ID, stale: true}
			r.remember(it)
		}
		if it.stale || !it.touched && it.version != record.Version {
			r.fill(it, record)
			if m := it.Message; m != nil && m.SharedBody != 0 {
				sharing = append(sharing, m)
			}
		}
		items = append(items, r.touch(it))
	}
	r.fail(fillSharedBodies(r.ctx, r.store, sharing))
	return items
}

func (r *round) fill(it *item, record *store.Record) {
	it.version, it.was, it.place, it.stale = record.Version, record.Place, record.Place, false
	it.Stored, it.lingers, it.lingered = message.Stored{}, false, false
	if record.Version == 0 {
		it.was, it.place = store.Place{}, store.Place{}
		return
	}
	body, err := message.Decode(record.ID, record.Body)
	if err != nil {
		r.fail(err)
		return
	}
	it.Stored = body
}

func (r *round) writeItems() {
	for _, it := range r.items {
		if !it.changed || it.version == 0 && it.place.Stage == store.Absent {
			continue
		}
		write := store.RecordWrite{Record: store.Record{ID: it.id, Version: it.version, Place: it.place}, Was: it.was}
		if it.place.Stage != store.Absent {
			start := len(r.encoded)
			r.encoded = it.Append(r.encoded)
			write.Body = r.encoded[start:]
		}
		r.batch.Records = append(r.batch.Records, write)
	}
}

func (r *round) keepItems() {
	for _, it := range r.items {
		isNew := it.version == 0
		if it.changed {
			r.noteMove(it)
			it.version++
			it.was = it.place
		}
		if it.lingers && !it.lingered {
			r.lingering = append(r.lingering, lingerer{it, r.now.Add(r.lingerTime())})
		}
		it.touched, it.changed, it.lingered = false, false, it.lingers
		if it.loan == nil && !it.lingers {
			r.cache.items.Take(it.id)
		} else if isNew {
			r.remember(it)
		}
	}
}

// noteMove keeps the queues' depths and the earliest timer in step with a write.
func (r *round) noteMove(it *item) {
	if it.was.Queue != it.place.Queue {
		r.addDepth(it.was.Queue, -1)
		r.addDepth(it.place.Queue, 1)
	}
	if it.place.Wake != 0 {
		r.next.wake = min(r.next.wake, message.Time(it.place.Wake))
	}
}

func (r *round) addDepth(name string, delta int64) {
	if name == "" {
		return
	}
	if q := r.dispatcher.Named(name); q != nil {
		q.Stored = max(q.Stored+delta, 0)
		if q.Kind == dispatch.Send {
			r.monitor.queued.Add(delta)
		}
	}
}
