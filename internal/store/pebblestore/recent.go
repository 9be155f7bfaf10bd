package pebblestore

import (
	"errors"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model/message"
)

const (
	// recentFor is how long a value stays in memory at most.
	recentFor = 10 * time.Minute
	// rowCost is what a row of the log counts for besides its bytes.
	rowCost = 64
)

// recentTable maps numbers to values of which most are deleted soon. A key for each would
// cost more than the rest of a message, so one commit's changes are one row of a log, and
// memory has the rows and an index. When a row grows old, or memory is over its budget,
// what is left of it moves to keys of its own, so that a straggler pins nothing.
//
// A row is a series of key and value, where an empty value is a deletion. Memory is
// changed as the draft is made, and goes with its engine if the commit fails.
type recentTable struct {
	log, old byte
	budget   int

	index map[uint64]position
	// rows[0] has the number first. next is the row that the draft will add.
	rows  []recentRow
	first uint32
	next  recentRow
	size  int
	arena arena
	// hasOld is false while the table of old values is known to be empty.
	hasOld bool
	// grown is set once the index is large, since a map never shrinks.
	grown bool
}

type position struct{ row, offset uint32 }

type recentRow struct {
	data    []byte
	commit  uint64
	written message.Time
	live    int32
}

func (t *recentTable) load(v *view, now message.Time) error {
	t.index = map[uint64]position{}
	err := v.eachKey(wholeTable(t.old), func() (bool, error) {
		t.hasOld = true
		return false, nil
	})
	return errors.Join(err, v.each(wholeTable(t.log), func(key, row []byte) (bool, error) {
		err := eachChange(row, t.note)
		t.next.data = append(t.next.data, row...)
		return true, errors.Join(err, t.endRow(lastNumber(key), now))
	}))
}

func eachChange(row []byte, visit func(key uint64, offset int, value []byte)) error {
	for rest := row; len(rest) > 0; {
		offset := len(row) - len(rest)
		value, after, err := cutField(rest[min(8, len(rest)):])
		if err != nil {
			return err
		}
		visit(be.Uint64(rest), offset, value)
		rest = after
	}
	return nil
}

func (t *recentTable) row(at position) *recentRow {
	if i := int(at.row - t.first); i < len(t.rows) {
		return &t.rows[i]
	}
	return &t.next
}

// note indexes a change that stands at an offset of the next row.
func (t *recentTable) note(key uint64, offset int, value []byte) {
	if at, known := t.index[key]; known {
		t.row(at).live--
	}
	if len(value) == 0 {
		delete(t.index, key)
		return
	}
	t.index[key] = position{t.first + uint32(len(t.rows)), uint32(offset)}
	t.next.live++
}

// recent returns a value that is in memory, or nil. It lasts until the next change.
func (t *recentTable) recent(key uint64) []byte {
	at, known := t.index[key]
	if !known {
		return nil
	}
	value, _, _ := cutField(t.row(at).data[at.offset+8:]) // The row has been read or written whole.
	return value
}

// get returns a value, or nil. It lasts until the next read or change.
func (t *recentTable) get(v *view, key uint64) ([]byte, error) {
	if value := t.recent(key); value != nil || !t.hasOld {
		return value, nil
	}
	return v.getNumbered(t.old, key)
}

// set stores a value. An old one under the key must have been deleted, or it returns when this one goes.
func (t *recentTable) set(key uint64, value []byte) {
	t.note(key, len(t.next.data), value)
	t.next.data = appendField(be.AppendUint64(t.next.data, key), value)
}

func (t *recentTable) delete(d *draft, key uint64) {
	if _, known := t.index[key]; known {
		t.set(key, nil)
	} else {
		d.key = numberKey(d.key[:0], t.old, key)
		d.delete(d.key)
	}
}

// finish drafts the commit's row, and drops the oldest rows that are empty or must go.
// Only the oldest can, as a row has the deletions from those before it.
func (t *recentTable) finish(d *draft, now message.Time) error {
	if len(t.next.data) > 0 {
		d.key = numberKey(d.key[:0], t.log, d.commit)
		d.set(d.key, t.next.data)
		if err := t.endRow(d.commit, now); err != nil {
			return err
		}
	}
	// Rows that age together leave a few at a time, so that no commit is long.
	for moved := 0; len(t.rows) > 0; t.rows, t.first = t.rows[1:], t.first+1 {
		row := &t.rows[0]
		if row.live > 0 && t.size <= t.budget && (now.Sub(row.written) < recentFor || moved > maxAged) {
			break
		}
		moved += int(row.live)
		t.moveOut(d, row)
		t.size -= rowCost + len(row.data)
		t.arena.freeOldest(len(row.data))
	}
	if len(t.rows) == 0 && t.grown {
		t.index, t.grown = map[uint64]position{}, false
	}
	return nil
}

const maxAged = 2000

func (t *recentTable) endRow(commit uint64, now message.Time) error {
	data, err := t.arena.add(t.next.data)
	t.rows, t.size = append(t.rows, recentRow{data, commit, now, t.next.live}), t.size+rowCost+len(data)
	t.next, t.grown = recentRow{data: t.next.data[:0]}, t.grown || len(t.index) > 100_000
	return err
}

func (t *recentTable) moveOut(d *draft, oldest *recentRow) {
	if oldest.live > 0 {
		t.hasOld = true
		_ = eachChange(oldest.data, func(key uint64, offset int, value []byte) { // The row has been read or written whole.
			if at, known := t.index[key]; known && at == (position{t.first, uint32(offset)}) {
				delete(t.index, key)
				d.key = numberKey(d.key[:0], t.old, key)
				d.set(d.key, value)
			}
		})
	}
	d.key = numberKey(d.key[:0], t.log, oldest.commit)
	d.deleteOnce(d.key)
}

// each visits every value, in no order. It needs the engine locked.
func (t *recentTable) each(v *view, visit func(key uint64, value []byte)) error {
	for key := range t.index {
		visit(key, t.recent(key))
	}
	if !t.hasOld {
		return nil
	}
	return v.each(wholeTable(t.old), func(key, value []byte) (bool, error) {
		visit(lastNumber(key), value)
		return true, nil
	})
}
