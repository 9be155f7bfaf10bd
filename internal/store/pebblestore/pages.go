package pebblestore

import (
	"encoding/binary"
	"iter"
	"math/bits"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Pebble's cost goes by the key, and messages that came together mostly move on
// together. So ids are grouped, and the bodies that one commit stores for one group
// share a key: a page. It is a series of: id less the group's first, version, body.
const groupSize = 256

func groupOf(id protocol.ID) protocol.ID { return id &^ (groupSize - 1) }

// slots is a set of the numbers below 64.
type slots uint64

func (s slots) all(yield func(int) bool) {
	for ; s != 0 && yield(bits.TrailingZeros64(uint64(s))); s &= s - 1 {
	}
}

// idSet is a set of one group's ids.
type idSet [groupSize / 64]slots

func (s *idSet) add(id protocol.ID) { s[id%groupSize/64] |= 1 << (id % 64) }

func (s *idSet) has(id protocol.ID) bool { return s[id%groupSize/64]&(1<<(id%64)) != 0 }

func (s idSet) without(other idSet) idSet {
	for i := range s {
		s[i] &^= other[i]
	}
	return s
}

func (s idSet) meets(other idSet) bool { return s.without(other) != s }

func (s idSet) in(group protocol.ID) iter.Seq[protocol.ID] {
	return func(yield func(protocol.ID) bool) {
		for i, word := range s {
			for slot := range word.all {
				if !yield(group + protocol.ID(64*i+slot)) {
					return
				}
			}
		}
	}
}

// byGroup cuts a list that is in id order into the groups that it has.
func byGroup[G comparable, T any](list []T, groupOf func(T) G) iter.Seq2[G, []T] {
	return func(yield func(G, []T) bool) {
		for len(list) > 0 {
			group, n := groupOf(list[0]), 1
			for n < len(list) && groupOf(list[n]) == group {
				n++
			}
			if !yield(group, list[:n]) {
				return
			}
			list = list[n:]
		}
	}
}

// groupAt returns the group of a page's key, or of a roster's.
func groupAt(key []byte) protocol.ID { return protocol.ID(be.Uint64(key[1:])) }

func appendToPage(page []byte, group protocol.ID, w *store.RecordWrite) []byte {
	return appendField(binary.AppendUvarint(be.AppendUint16(page, uint16(w.ID-group)), uint64(w.Version+1)), w.Body)
}

// readPage gives each record of a page, with no place. Its body is part of the page.
func readPage(group protocol.ID, page []byte, visit func(store.Record)) error {
	for len(page) > 0 {
		version, n := binary.Uvarint(page[min(2, len(page)):])
		if n <= 0 {
			return errDamaged
		}
		body, rest, err := cutField(page[2+n:])
		if err != nil {
			return err
		}
		visit(store.Record{ID: group + protocol.ID(be.Uint16(page)), Version: uint32(version), Body: body})
		page = rest
	}
	return nil
}
