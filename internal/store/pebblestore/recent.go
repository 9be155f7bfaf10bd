package pebblestore

import (
	"cmp"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model/message"
)

const (
	// recentFor is how long a value stays in memory at most.
	recentFor = 10 * time.Minute
	// rowCost is what a row of the log counts for besides its values.
	rowCost = 32
	// maxAged bounds the values that one commit moves out for their age, so that none is long.
	maxAged = 2000
)

// recentTable maps numbers to values of which most are deleted soon. A key for each would
// cost more than the rest of a message, so one commit's changes are one row of a log, and
// memory has the values and an index. When a row grows old, or memory is over its budget,
// what is left of it moves to keys of its own, so that a straggler pins nothing.
//
// Memory is changed as the draft is made, and goes with its engine if the commit fails.
type recentTable struct {
	log, old byte
	budget   int

	items ring
	index index
	rows  []recentRow
	// next is the row that the draft will add, and nextItems counts its values.
	next      logRow
	nextItems int
	// hasOld is false while the table of old values is known to be empty.
	hasOld bool
	// oldRead has the old values that were read for this commit, which will ask for most of them again.
	oldRead map[uint64][]byte
	// loaded is the last row that was there at the start, and retired the last that must go whatever its age.
	loaded, retired uint64
	err             error
}

type recentRow struct {
	commit  uint64
	written message.Time
	// items counts those of its values that are still in the ring.
	items int
}

// logRow is a series of key and value, where an empty value is a deletion.
type logRow []byte

func (r *logRow) add(key uint64, value []byte) { *r = appendField(be.AppendUint64(*r, key), value) }

func (r logRow) each(visit func(key uint64, value []byte)) error {
	for len(r) > 0 {
		value, rest, err := cutField(r[min(8, len(r)):])
		if err != nil {
			return err
		}
		visit(be.Uint64(r), value)
		r = rest
	}
	return nil
}

func (t *recentTable) load(v *view, now message.Time) (err error) {
	t.oldRead = map[uint64][]byte{}
	if t.items, err = newRing(max(2*t.budget, 64<<20)); err != nil {
		return err
	}
	if err = t.index.fit(); err != nil {
		return err
	}
	err = v.eachKey(wholeTable(t.old), func() (bool, error) {
		t.hasOld = true
		return false, nil
	})
	return cmp.Or(err, v.each(wholeTable(t.log), func(key, row []byte) (bool, error) {
		err := logRow(row).each(t.remember)
		t.loaded = lastNumber(key)
		t.endRow(t.loaded, now)
		return true, cmp.Or(err, t.err)
	}))
}

func (t *recentTable) close() {
	unmap(t.items.memory)
	unmap(t.index.memory)
}

func (t *recentTable) size() int { return t.items.size + rowCost*len(t.rows) }

// remember applies a change to memory.
func (t *recentTable) remember(key uint64, value []byte) {
	if slot, earlier := t.index.find(key, &t.items); earlier != nil {
		earlier.kill()
		t.index.remove(slot)
	}
	if len(value) == 0 || t.err != nil {
		return
	}
	var position uint32
	if position, t.err = t.items.add(key, value); t.err == nil {
		slot, _ := t.index.find(key, &t.items)
		t.index.setSlot(slot, markOf(key)<<32|uint64(position))
		t.index.count, t.nextItems = t.index.count+1, t.nextItems+1
		t.err = t.index.fit()
	}
}

// recent returns a value that is in memory, or nil. It lasts until the next change.
func (t *recentTable) recent(key uint64) []byte {
	if _, found := t.index.find(key, &t.items); found != nil {
		return found.value()
	}
	return nil
}

// get returns a value, or nil. It lasts until the next read or change.
func (t *recentTable) get(v *view, key uint64) ([]byte, error) {
	if value := t.recent(key); value != nil || !t.hasOld {
		return value, nil
	}
	if value, known := t.oldRead[key]; known {
		return value, nil
	}
	value, err := v.getNumbered(t.old, key)
	if value != nil {
		t.oldRead[key] = own(value)
	}
	return value, err
}

// set stores a value. An old one under the key must have been deleted, or it returns when this one goes.
func (t *recentTable) set(key uint64, value []byte) {
	t.remember(key, value)
	t.next.add(key, value)
}

func (t *recentTable) delete(d *draft, key uint64) {
	if t.recent(key) != nil {
		t.set(key, nil)
	} else {
		d.key = numberKey(d.key[:0], t.old, key)
		d.delete(d.key)
	}
}

// finish drafts the commit's row, and drops the oldest rows that are empty or must go.
// Only the oldest can, as a row has the deletions from those before it.
func (t *recentTable) finish(d *draft, now message.Time) error {
	if clear(t.oldRead); len(t.next) > 0 {
		d.key = numberKey(d.key[:0], t.log, d.commit)
		d.set(d.key, t.next)
		t.endRow(d.commit, now)
	}
	for moved := 0; len(t.rows) > 0 && t.err == nil; t.rows = t.rows[1:] {
		row := &t.rows[0]
		mustGo := t.size() > t.budget || (now.Sub(row.written) >= recentFor || row.commit <= t.retired) && moved <= maxAged
		for ; row.items > 0 && (mustGo || t.items.oldest().dead()); row.items-- {
			if oldest := t.items.oldest(); !oldest.dead() {
				t.moveOut(d, oldest)
				moved++
			}
			t.items.dropOldest()
		}
		if row.items > 0 {
			break
		}
		d.key = numberKey(d.key[:0], t.log, row.commit)
		d.deleteOnce(d.key)
	}
	return cmp.Or(t.err, t.index.fit())
}

func (t *recentTable) endRow(commit uint64, now message.Time) {
	t.rows, t.next, t.nextItems = append(t.rows, recentRow{commit, now, t.nextItems}), t.next[:0], 0
}

func (t *recentTable) moveOut(d *draft, it item) {
	d.key, t.hasOld = numberKey(d.key[:0], t.old, it.key()), true
	d.set(d.key, it.value())
	t.remember(it.key(), nil)
}

// each visits every value, in no order. It needs the engine locked.
func (t *recentTable) each(v *view, visit func(key uint64, value []byte)) error {
	for slot := range t.index.all {
		it := t.items.at(uint32(slot))
		visit(it.key(), it.value())
	}
	if !t.hasOld {
		return nil
	}
	return v.each(wholeTable(t.old), func(key, value []byte) (bool, error) {
		visit(lastNumber(key), value)
		return true, nil
	})
}
