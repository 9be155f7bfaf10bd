package reports

import (
	"math/bits"
	"math/rand/v2"
)

// rowKey has each column's position in its dictionary.
type rowKey [columns]int32

// keyIndex numbers the different keys in the order of their coming. A map would keep the keys in its
// slots, and so miss the processor's cache far more often.
type keyIndex struct {
	keys []rowKey
	// slots has a power of two of them, at most half in use. Each has some of a key's hash above its number plus one, or is 0.
	slots []uint64
}

var hashFactors = func() (factors [columns]uint64) {
	for i := range factors {
		factors[i] = rand.Uint64() | 1
	}
	return factors
}()

func (k *rowKey) hash() uint64 {
	var sum uint64
	for i, code := range k {
		sum += uint64(code) * hashFactors[i]
	}
	return (sum ^ sum>>32) * hashFactors[0] >> 32
}

// row finds or adds a key.
func (x *keyIndex) row(key *rowKey) int32 {
	x.reserve(len(x.keys) + 1)
	hash, mask := key.hash(), uint64(len(x.slots)-1)
	for at := hash & mask; ; at = (at + 1) & mask {
		switch slot := x.slots[at]; {
		case slot == 0:
			x.keys = append(x.keys, *key)
			x.slots[at] = hash<<32 | uint64(len(x.keys))
			return int32(len(x.keys) - 1)
		case slot>>32 == hash && x.keys[uint32(slot)-1] == *key:
			return int32(uint32(slot) - 1)
		}
	}
}

// reserve makes room for so many keys in all.
func (x *keyIndex) reserve(keys int) {
	if 2*keys > len(x.slots) {
		x.grow(keys)
	}
}

func (x *keyIndex) grow(keys int) {
	const fewestSlots = 256
	old := x.slots
	x.slots = make([]uint64, max(fewestSlots, 1<<bits.Len(uint(2*keys))))
	mask := uint64(len(x.slots) - 1)
	for _, slot := range old {
		at := slot >> 32 & mask
		for slot != 0 && x.slots[at] != 0 {
			at = (at + 1) & mask
		}
		x.slots[at] |= slot
	}
}

// reset keeps the slots unless they are far more than were needed, as each reset must clear them.
func (x *keyIndex) reset() {
	if len(x.slots) > 16*len(x.keys)+1024 {
		x.slots = nil
	}
	clear(x.slots)
	x.keys = x.keys[:0]
}
