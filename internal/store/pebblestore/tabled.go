package pebblestore

import (
	"runtime"

	"github.com/bits-and-blooms/bitset"

	"github.com/shortwire-sms/shortwire/internal/store"
)

const (
	tabledBits = 1 << 26
	// A survey gives up at mostSurveyed names. The next is made after resurveyAfter more.
	mostSurveyed  = 1 << 21
	resurveyAfter = 1 << 23
)

// tabledIDs marks the hashes of the carrier ids that entryTable may have. It spares
// nearly every new id a search of that table for an older holder.
type tabledIDs struct {
	// marks grows when it is first used.
	marks bitset.BitSet
	added int
	// tooMany is set when the marks are not all there.
	tooMany bool
}

func (t *tabledIDs) add(hash uint32) {
	t.marks.Set(uint(hash % tabledBits))
	t.added++
}

func (t *tabledIDs) mayHave(hash uint32) bool {
	return t.tooMany || t.marks.Test(uint(hash%tabledBits))
}

// warm brings the marks of some hashes into the cache, with the misses overlapping.
func (t *tabledIDs) warm(hashes []uint32) {
	var sum uint64
	words := t.marks.Words()
	for _, hash := range hashes {
		if i := int(hash % tabledBits / 64); i < len(words) {
			sum += words[i]
		}
	}
	runtime.KeepAlive(sum)
}

// survey starts afresh, and so forgets the names that have been deleted.
func (t *tabledIDs) survey(v *view) error {
	*t = tabledIDs{tooMany: true}
	err := v.each(spaceSpan(store.EntryRange{Space: store.CarrierIDs}), func(key, _ []byte) (bool, error) {
		t.add(hashOf(decodeEntryKey(key).Name))
		return t.added < mostSurveyed, nil
	})
	t.tooMany = err != nil || t.added == mostSurveyed
	return err
}
