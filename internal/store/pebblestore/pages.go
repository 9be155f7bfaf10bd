package pebblestore

import (
	"iter"
	"math/bits"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Pebble's cost goes by the key, and messages that came together mostly move on
// together. So ids are grouped, and what one commit stores for one group shares a key:
// a page. The key has the group, the commit (newest first) and the set of ids. The
// value has a field for each of those ids, in order. Pages are never changed: an id's
// value is the one in the newest page that has it.
const groupSize = 64

func groupOf(id protocol.ID) protocol.ID { return id &^ (groupSize - 1) }

// idSet is a set of one group's ids.
type idSet uint64

func bitOf(id protocol.ID) idSet { return 1 << (id % groupSize) }

const wholeGroup = ^idSet(0)

func (s idSet) in(group protocol.ID) iter.Seq[protocol.ID] {
	return func(yield func(protocol.ID) bool) {
		for ; s != 0 && yield(group+protocol.ID(bits.TrailingZeros64(uint64(s)))); s &= s - 1 {
		}
	}
}

func pageKey(key []byte) (group protocol.ID, ids idSet) {
	return protocol.ID(be.Uint64(key[1:])), idSet(lastNumber(key))
}

// groupSpan has the pages of the groups in [from, to).
func groupSpan(table byte, from, to protocol.ID) span {
	return span{from: numberKey(nil, table, from), to: numberKey(nil, table, to)}
}

func (d *draft) writePage(table byte, group protocol.ID, ids idSet, valueOf func(protocol.ID) []byte) {
	d.page = d.page[:0]
	for id := range ids.in(group) {
		d.page = appendField(d.page, valueOf(id))
	}
	d.key = appendPair(numberKey(d.key[:0], table, group), ^d.commit, uint64(ids))
	d.set(d.key, d.page)
}

// byGroup cuts records that are in id order into their groups.
func byGroup(records []*store.Record) iter.Seq2[protocol.ID, []*store.Record] {
	return func(yield func(protocol.ID, []*store.Record) bool) {
		for n := 0; len(records) > 0; records, n = records[n:], 0 {
			group := groupOf(records[0].ID)
			for n < len(records) && groupOf(records[n].ID) == group {
				n++
			}
			if !yield(group, records[:n]) {
				return
			}
		}
	}
}

// slotted puts one group's records in the places of their ids.
func slotted(records []*store.Record) (slots [groupSize]*store.Record, ids idSet) {
	for _, r := range records {
		slots[r.ID%groupSize], ids = r, ids|bitOf(r.ID)
	}
	return slots, ids
}

// readGroup visits the value of each wanted id that a table has. A value lasts until the next read.
func (v *view) readGroup(table byte, group protocol.ID, wanted idSet, visit func(protocol.ID, []byte) error) error {
	v.key = numberKey(numberKey(v.key[:0], table, group), table, group+1)
	return v.eachKey(span{from: v.key[:9], to: v.key[9:]}, func() (more bool, err error) {
		if _, ids := pageKey(v.iter.Key()); ids&wanted != 0 {
			err = v.readPage(group, ids, wanted, visit)
			wanted &^= ids
		}
		return wanted != 0, err
	})
}

func (v *view) readPage(group protocol.ID, ids, wanted idSet, visit func(protocol.ID, []byte) error) error {
	page, err := v.iter.ValueAndErr()
	for id := range ids.in(group) {
		var value []byte
		if err == nil {
			value, page, err = cutField(page)
		}
		if err == nil && wanted&bitOf(id) != 0 {
			err = visit(id, value)
		}
	}
	return err
}
