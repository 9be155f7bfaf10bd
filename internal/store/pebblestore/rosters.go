package pebblestore

import (
	"cmp"
	"slices"

	"github.com/shortwire-sms/shortwire/internal/packed"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// roster lists a group's waiting records, in id order. It has one key, and one timer.
type roster []waiter

// waiter is a waiting record but for its body, which is in its queue or else in a page.
type waiter struct {
	id      protocol.ID
	version uint32
	wake    int64
	queue   string
	// page is the commit that parked it, or 0 when it is queued.
	page int64
}

func (w *waiter) record(body []byte) store.Record {
	place := store.Place{Stage: store.Waiting, Queue: w.queue, Wake: w.wake}
	return store.Record{ID: w.id, Version: w.version, Place: place, Body: own(body)}
}

// walk stores each waiter as it differs from the one before.
func (r *roster) walk(w *packed.Walker, group protocol.ID) {
	var before waiter
	for i := range packed.Len(w, (*[]waiter)(r)) {
		each := &(*r)[i]
		slot, sameQueue := each.id%groupSize, each.queue == before.queue
		packed.Int(w, &slot)
		packed.Int(w, &each.version)
		packed.Offset(w, &each.wake, before.wake)
		packed.Offset(w, &each.page, before.page)
		if w.Flags(&sameQueue); sameQueue {
			each.queue = before.queue
		} else {
			w.Strings(&each.queue)
		}
		each.id = group + slot%groupSize
		before = *each
	}
}

// decodeRoster returns a roster that lasts until the view's next.
func (v *view) decodeRoster(group protocol.ID, value []byte) (roster, error) {
	if len(value) == 0 {
		return nil, nil
	}
	w := packed.Reader(value)
	v.decoded.walk(&w, group)
	return v.decoded, w.Err()
}

func (v *view) roster(group protocol.ID) (roster, error) {
	value, known := v.rosters.get(group, v.commit)
	if !known {
		v.key = idKey(v.key[:0], rosterTable, group)
		stored, _, err := v.get(v.key)
		if err != nil {
			return nil, err
		}
		value = own(stored)
		v.rosters.offer(cachedRoster{group, value, v.commit})
	}
	return v.decodeRoster(group, value)
}

// timer returns the roster's earliest wake, or noTimer.
func (r roster) timer() timer {
	first := noTimer
	for i := range r {
		if r[i].wake != 0 {
			first = first.orEarlier(timer{max(r[i].wake, 0), groupOf(r[i].id)})
		}
	}
	return first
}

// pages returns the pages that hold the bodies of the wanted waiters.
func (r roster) pages(wanted slots) (pages []int64) {
	for i := range r {
		if page := r[i].page; page != 0 && wanted&slotOf(r[i].id) != 0 && !slices.Contains(pages, page) {
			pages = append(pages, page)
		}
	}
	return pages
}

func parked(p store.Place) bool { return p.Stage == store.Waiting && p.Queue == "" }

// writeRoster applies one group's writes to its roster, its timer and its parked pages.
// A page goes when the last of its records has left.
func (d *draft) writeRoster(v *view, group protocol.ID, writes []*store.RecordWrite) error {
	var written slots
	for _, w := range writes {
		written |= slotOf(w.ID)
	}
	before, err := v.roster(group)
	if err != nil {
		return err
	}
	d.roster = d.roster.after(before, writes, d.commit)

	kept := before.pages(^written)
	for _, page := range before.pages(written) {
		if !slices.Contains(kept, page) {
			d.key = parkedKey(d.key[:0], group, uint64(page))
			d.cancel(d.key)
		}
	}
	d.park(group, writes)
	d.moveTimer(before.timer(), d.roster.timer())

	// A key that stays is cancelled and set again, as cancel requires.
	if d.key = idKey(d.key[:0], rosterTable, group); len(before) > 0 {
		d.cancel(d.key)
	}
	if d.head = d.head[:0]; len(d.roster) > 0 {
		w := packed.Writer(d.head)
		d.roster.walk(&w, group)
		d.head = w.Bytes()
		d.set(d.key, d.head, nil)
	}
	d.rosters = append(d.rosters, cachedRoster{group, own(d.head), d.commit})
	return nil
}

func parkedKey(dst []byte, group protocol.ID, commit uint64) []byte {
	return be.AppendUint64(idKey(dst, parkedTable, group), commit)
}

func (d *draft) park(group protocol.ID, writes []*store.RecordWrite) {
	d.head = d.head[:0]
	for _, w := range writes {
		if parked(w.Place) {
			d.head = appendToPage(d.head, group, w)
		}
	}
	if len(d.head) > 0 {
		d.key = parkedKey(d.key[:0], group, d.commit)
		d.set(d.key, d.head, nil)
	}
}

// after returns, in r's buffer, what writes in id order make of a roster.
func (r roster) after(before roster, writes []*store.RecordWrite, commit uint64) roster {
	r = r[:0]
	for _, w := range writes {
		for ; len(before) > 0 && before[0].id <= w.ID; before = before[1:] {
			if before[0].id != w.ID {
				r = append(r, before[0])
			}
		}
		if parked(w.Place) {
			r = append(r, waiter{w.ID, w.Version + 1, w.Wake, "", int64(commit)})
		} else if queued(w.Place) {
			r = append(r, waiter{w.ID, w.Version + 1, w.Wake, w.Queue, 0})
		}
	}
	return append(r, before...)
}

// fillFromRosters completes the blanks that are waiting.
func (v *view) fillFromRosters(records []store.Record) error {
	for group, missing := range byGroup(blanksAmong(records), func(r *store.Record) protocol.ID { return groupOf(r.ID) }) {
		var wanted slots
		for _, r := range missing {
			wanted |= slotOf(r.ID)
		}
		if err := v.findWaiting(group, wanted, func(r store.Record) { complete(missing, &r) }); err != nil {
			return err
		}
	}
	return nil
}

// findWaiting gives those of a group's wanted records that are waiting.
func (v *view) findWaiting(group protocol.ID, wanted slots, found func(store.Record)) error {
	all, err := v.roster(group)
	if err != nil {
		return err
	}
	for _, page := range all.pages(wanted) {
		v.key = parkedKey(v.key[:0], group, uint64(page))
		value, err := v.require(v.key)
		if err != nil {
			return err
		}
		err = readPage(group, value, func(r store.Record) {
			if wanted&slotOf(r.ID) == 0 {
				return
			}
			// The page also has records that have moved on since.
			i, listed := slices.BinarySearchFunc(all, r.ID, func(w waiter, id protocol.ID) int { return cmp.Compare(w.id, id) })
			if listed && all[i].page == page {
				found(all[i].record(r.Body))
			}
		})
		if err != nil {
			return err
		}
	}
	return v.findQueued(all, wanted, found)
}

func (v *view) findQueued(all roster, wanted slots, found func(store.Record)) error {
	for i := range all {
		if w := &all[i]; w.queue != "" && wanted&slotOf(w.id) != 0 {
			v.key = queueKey(v.key[:0], w.queue, w.id)
			row, err := v.require(v.key)
			if err != nil {
				return err
			}
			record, err := decodeQueued(w.queue, w.id, row)
			if err != nil {
				return err
			}
			found(record)
		}
	}
	return nil
}

// waitingIn returns, in no order and with nothing but their ids, at least the first
// records of a range that are waiting.
func (v *view) waitingIn(r store.RecordRange) (records []store.Record, err error) {
	err = v.scanGroups(rosterTable, groupOf, r, &records, func() error {
		value, readErr := v.iter.ValueAndErr()
		all, err := v.decodeRoster(groupAt(v.iter.Key()), value)
		for i := range all {
			if r.Has(all[i].id) {
				records = append(records, store.Record{ID: all[i].id})
			}
		}
		return cmp.Or(readErr, err)
	})
	return records, err
}
