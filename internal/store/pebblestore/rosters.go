package pebblestore

import (
	"cmp"
	"iter"
	"slices"

	"github.com/shortwire-sms/shortwire/internal/packed"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// roster lists a group's waiting records. It has one key, and one timer.
type roster []cohort

// cohort is the records of a group that wait alike. Their bodies are in their queue, or else in a page.
type cohort struct {
	ids   idSet
	wake  int64
	queue string
	// page is the commit that parked them, or 0 when they are queued.
	page int64
}

// walk stores each cohort as it differs from the one before.
func (r *roster) walk(w *packed.Walker) {
	var before cohort
	for i := range packed.Len(w, (*[]cohort)(r)) {
		each := &(*r)[i]
		for word := range each.ids {
			packed.Int(w, &each.ids[word])
		}
		packed.Offset(w, &each.wake, before.wake)
		packed.Offset(w, &each.page, before.page)
		sameQueue := each.queue == before.queue
		if w.Flags(&sameQueue); sameQueue {
			each.queue = before.queue
		} else {
			w.Strings(&each.queue)
		}
		before = *each
	}
}

// decodeRoster returns a roster that lasts until the view's next.
func (v *view) decodeRoster(value []byte) (roster, error) {
	if len(value) == 0 {
		return nil, nil
	}
	w := packed.Reader(value)
	v.decoded.walk(&w)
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
	return v.decodeRoster(value)
}

// timer returns the roster's earliest wake, or noTimer.
func (r roster) timer(group protocol.ID) timer {
	first := noTimer
	for i := range r {
		if r[i].wake != 0 {
			first = first.orEarlier(timer{max(r[i].wake, 0), group})
		}
	}
	return first
}

// pages yields each page that has some of the wanted records, with all its cohorts.
// Those are side by side, as one commit added them.
func (r roster) pages(wanted idSet) iter.Seq2[uint64, []cohort] {
	return func(yield func(uint64, []cohort) bool) {
		for page, cohorts := range byGroup(r, func(c cohort) int64 { return c.page }) {
			has := slices.ContainsFunc(cohorts, func(c cohort) bool { return c.ids.meets(wanted) })
			if page != 0 && has && !yield(uint64(page), cohorts) {
				return
			}
		}
	}
}

func parked(p store.Place) bool { return p.Stage == store.Waiting && p.Queue == "" }

// writeRoster applies one group's writes to its roster, its timer and its parked pages.
// A page goes when the last of its records has left.
func (d *draft) writeRoster(v *view, group protocol.ID, writes []*store.RecordWrite) error {
	var written idSet
	for _, w := range writes {
		written.add(w.ID)
	}
	before, err := v.roster(group)
	if err != nil {
		return err
	}
	for page, cohorts := range before.pages(written) {
		if !slices.ContainsFunc(cohorts, func(c cohort) bool { return c.ids.without(written) != idSet{} }) {
			d.key = parkedKey(d.key[:0], group, page)
			d.cancel(d.key)
		}
	}
	d.roster = d.roster[:0]
	for _, c := range before {
		if c.ids = c.ids.without(written); c.ids != (idSet{}) {
			d.roster = append(d.roster, c)
		}
	}
	d.roster.enrol(writes, queued, 0)
	d.roster.enrol(writes, parked, int64(d.commit))
	d.park(group, writes)
	d.moveTimer(before.timer(group), d.roster.timer(group))

	// A key that stays is cancelled and set again, as cancel requires.
	if d.key = idKey(d.key[:0], rosterTable, group); len(before) > 0 {
		d.cancel(d.key)
	}
	if d.head = d.head[:0]; len(d.roster) > 0 {
		w := packed.Writer(d.head)
		d.roster.walk(&w)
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

// enrol adds the records that are to wait in one way.
func (r *roster) enrol(writes []*store.RecordWrite, way func(store.Place) bool, page int64) {
	for _, w := range writes {
		if !way(w.Place) {
			continue
		}
		i := len(*r) - 1
		for i >= 0 && ((*r)[i].page != page || (*r)[i].wake != w.Wake || (*r)[i].queue != w.Queue) {
			i--
		}
		if i < 0 {
			i, *r = len(*r), append(*r, cohort{wake: w.Wake, queue: w.Queue, page: page})
		}
		(*r)[i].ids.add(w.ID)
	}
}

// fillFromRosters completes the blanks that are waiting.
func (v *view) fillFromRosters(records []store.Record) error {
	for group, missing := range byGroup(blanksAmong(records), func(r *store.Record) protocol.ID { return groupOf(r.ID) }) {
		var wanted idSet
		for _, r := range missing {
			wanted.add(r.ID)
		}
		if err := v.findWaiting(group, wanted, func(r store.Record) { complete(missing, &r) }); err != nil {
			return err
		}
	}
	return nil
}

// findWaiting gives those of a group's wanted records that are waiting.
func (v *view) findWaiting(group protocol.ID, wanted idSet, found func(store.Record)) error {
	all, err := v.roster(group)
	if err != nil {
		return err
	}
	for page, cohorts := range all.pages(wanted) {
		v.key = parkedKey(v.key[:0], group, page)
		value, err := v.require(v.key)
		if err != nil {
			return err
		}
		err = readPage(group, value, func(r store.Record) {
			// The page also has records that have moved on since.
			for i := 0; wanted.has(r.ID) && i < len(cohorts); i++ {
				if cohorts[i].ids.has(r.ID) {
					r.Stage, r.Wake, r.Body = store.Waiting, cohorts[i].wake, own(r.Body)
					found(r)
				}
			}
		})
		if err != nil {
			return err
		}
	}
	return v.findQueued(group, all, wanted, found)
}

func (v *view) findQueued(group protocol.ID, all roster, wanted idSet, found func(store.Record)) error {
	for _, c := range all {
		if c.queue == "" {
			continue
		}
		for id := range c.ids.without(c.ids.without(wanted)).in(group) {
			v.key = queueKey(v.key[:0], c.queue, id)
			row, err := v.require(v.key)
			if err != nil {
				return err
			}
			record, err := decodeQueued(c.queue, id, row)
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
		all, err := v.decodeRoster(value)
		for _, c := range all {
			for id := range c.ids.in(groupAt(v.iter.Key())) {
				if r.Has(id) {
					records = append(records, store.Record{ID: id})
				}
			}
		}
		return cmp.Or(readErr, err)
	})
	return records, err
}
