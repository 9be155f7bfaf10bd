package committer

import (
	"cmp"
	"context"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// record is a stored record in memory.
type record struct {
	store.Change
	keyRoom [1]message.ReceiptKey
	// delivery is what a sender of this node has of it, until its end is stored.
	delivery *Delivery
	// touched is set while it is in the round's list, and changed when it is to be written.
	touched, changed bool
	// returned is set when this round stores the end of delivery.
	returned bool
	// stale is set when a failed round has changed it, so that only delivery is still true.
	stale bool
	// class is that of the message that a new event is about.
	class model.Class
}

// ours reports whether it is in flight under its delivery's claim.
func (rec *record) ours() bool {
	return rec.Stage == message.InFlight && rec.delivery != nil && rec.delivery.claim == rec.Claim
}

// takesNews reports whether an answer or a receipt is written into it now. If another node has it in flight,
// writing makes that node's commit conflict. So that is done only past a plan's first step, where the news may spare the next step.
func (rec *record) takesNews() bool {
	return rec.Stage == message.Waiting || rec.ours() || rec.Stage == message.InFlight && rec.Message.Step > 0
}

// workset holds the records that the round has touched, and those that this node has in flight.
type workset struct {
	ctx     context.Context
	store   store.Reader
	byID    map[protocol.ID]*record
	touched []*record
	err     error
}

func (w *workset) fail(err error) { w.err = cmp.Or(w.err, err) }

// create adds a new record, which get does not find unless it is indexed.
func (w *workset) create(r store.Record) *record {
	return w.touch(&record{Change: store.Change{Record: r}})
}

func (w *workset) index(rec *record) *record {
	w.byID[rec.ID] = rec
	return rec
}

func (w *workset) touch(rec *record) *record {
	if !rec.touched {
		rec.touched, w.touched = true, append(w.touched, rec)
	}
	return rec
}

// get returns the record with an id, which may be Absent. Call load first, for a batch.
func (w *workset) get(id protocol.ID) *record {
	rec := w.byID[id]
	if rec == nil || rec.stale {
		w.load([]protocol.ID{id})
		rec = w.byID[id]
	}
	return w.touch(rec)
}

// load reads those of the records that are not in memory. One that cannot be read is Absent.
func (w *workset) load(ids []protocol.ID) {
	var missing []protocol.ID
	for _, id := range ids {
		if rec := w.byID[id]; rec == nil || rec.stale {
			missing = append(missing, id)
		}
	}
	var found []store.Record
	if len(missing) > 0 && w.err == nil {
		found, w.err = w.store.Records(w.ctx, missing)
	}
	for i, id := range missing {
		if w.err != nil {
			w.adopt(&store.Record{ID: id})
		} else {
			w.adopt(&found[i])
		}
	}
}

// adopt returns the record for one that was just read. Where the round has it already, that one stands.
func (w *workset) adopt(read *store.Record) *record {
	rec := w.byID[read.ID]
	if rec == nil {
		rec = &record{stale: true}
		w.byID[read.ID] = rec
	}
	if rec.stale || !rec.touched && (rec.Place != read.Place || rec.Version < read.Version) {
		rec.Change, rec.stale = store.Edit(*read, rec.keyRoom[:0]), false
	}
	return w.touch(rec)
}

func (w *workset) addTo(batch *store.Batch) {
	for _, rec := range w.touched {
		if rec.changed && (rec.Stage != message.Absent || rec.Was.Stage != message.Absent) {
			batch.Changes = append(batch.Changes, &rec.Change)
		}
	}
}

// confirm keeps only what is in flight, with the deliveries that the round has made.
func (w *workset) confirm(made []*Delivery) {
	for _, rec := range w.touched {
		if rec.returned {
			rec.delivery = nil
		}
	}
	for _, d := range made {
		d.record.delivery = d
		w.index(d.record)
	}
	w.end(func(rec *record) {
		if rec.changed {
			rec.Version++
			rec.Change = store.Edit(rec.Record, rec.keyRoom[:0])
		}
	})
}

// discard has all that the round touched read again.
func (w *workset) discard() { w.end(func(rec *record) { rec.stale = true }) }

func (w *workset) end(keep func(*record)) {
	for _, rec := range w.touched {
		if rec.delivery == nil {
			delete(w.byID, rec.ID)
		} else {
			keep(rec)
		}
		rec.touched, rec.changed, rec.returned = false, false, false
	}
	w.touched = emptied(w.touched)
}
