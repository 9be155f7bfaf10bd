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

// writePages stores what encode makes of each record. They are in id order.
func (d *draft) writePages(table byte, records []*store.Record, encode func([]byte, *store.Record) []byte) {
	for len(records) > 0 {
		group, ids := groupOf(records[0].ID), idSet(0)
		for d.page = d.page[:0]; len(records) > 0 && groupOf(records[0].ID) == group; records = records[1:] {
			d.value = encode(d.value[:0], records[0])
			d.page, ids = appendField(d.page, d.value), ids|bitOf(records[0].ID)
		}
		d.key = appendPair(numberKey(d.key[:0], table, group), ^d.commit, uint64(ids))
		d.set(d.key, d.page)
	}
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
