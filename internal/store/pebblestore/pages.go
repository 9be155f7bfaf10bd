package pebblestore

import (
	"encoding/binary"
	"iter"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Pebble's cost goes by the key, and messages that came together mostly move on
// together. So ids are grouped, and the bodies that one commit stores for one group
// share a key: a page. It is a series of: slot in the group, version, body.
const groupSize = 64

func groupOf(id protocol.ID) protocol.ID { return id &^ (groupSize - 1) }

// slots is a set of the places in one group.
type slots uint64

func slotOf(id protocol.ID) slots { return 1 << (id % groupSize) }

// byGroup cuts a list that is in id order into its groups.
func byGroup[T any](list []T, id func(T) protocol.ID) iter.Seq2[protocol.ID, []T] {
	return func(yield func(protocol.ID, []T) bool) {
		for len(list) > 0 {
			group, n := groupOf(id(list[0])), 1
			for n < len(list) && groupOf(id(list[n])) == group {
				n++
			}
			if !yield(group, list[:n]) {
				return
			}
			list = list[n:]
		}
	}
}

func pageKey(dst []byte, table byte, group protocol.ID, commit uint64) []byte {
	return be.AppendUint64(idKey(dst, table, group), commit)
}

// groupAt returns the group of a page's key, or of a roster's.
func groupAt(key []byte) protocol.ID { return protocol.ID(be.Uint64(key[1:])) }

// writePage stores those of one group's writes whose place belongs in a table.
func (d *draft) writePage(table byte, writes []*store.RecordWrite, belongs func(store.Place) bool) {
	d.head = d.head[:0]
	for _, w := range writes {
		if belongs(w.Place) {
			d.head = appendField(binary.AppendUvarint(append(d.head, byte(w.ID%groupSize)), uint64(w.Version+1)), w.Body)
		}
	}
	if len(d.head) > 0 {
		d.key = pageKey(d.key[:0], table, groupOf(writes[0].ID), d.commit)
		d.set(d.key, d.head, nil)
	}
}

// readPage gives each record of a page, with no place. Its body is part of the page.
func readPage(group protocol.ID, page []byte, visit func(store.Record)) error {
	for len(page) > 0 {
		version, n := binary.Uvarint(page[1:])
		if n <= 0 || page[0] >= groupSize {
			return errDamaged
		}
		body, rest, err := cutField(page[1+n:])
		if err != nil {
			return err
		}
		visit(store.Record{ID: group + protocol.ID(page[0]), Version: uint32(version), Body: body})
		page = rest
	}
	return nil
}
