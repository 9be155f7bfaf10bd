package pebblestore

import (
	"encoding/binary"
	"math/bits"
)

const smallestIndex = 1 << 12

// index finds a ring's items by key. It is a hash table with linear probing, whose slots
// have the top half of a key's hash and the item's position. Go's map would take four
// times the memory.
type index struct {
	memory []byte
	slots  int
	count  int
}

// markOf is never 0, which is an empty slot.
func markOf(key uint64) uint64 { return (key*0x9e3779b97f4a7c15)>>32 | 1 }

func (x *index) home(mark uint64) int { return int(mark * uint64(x.slots) >> 32) }

func (x *index) slot(i int) uint64        { return binary.NativeEndian.Uint64(x.memory[8*i:]) }
func (x *index) setSlot(i int, to uint64) { binary.NativeEndian.PutUint64(x.memory[8*i:], to) }

func (x *index) after(i int) int { return (i + 1) & (x.slots - 1) }

// find returns a key's slot and item, or else the empty slot where it belongs and nil.
func (x *index) find(key uint64, items *ring) (int, item) {
	mark := markOf(key)
	for i := x.home(mark); ; i = x.after(i) {
		if slot := x.slot(i); slot == 0 {
			return i, nil
		} else if slot>>32 == mark && items.at(uint32(slot)).key() == key {
			return i, items.at(uint32(slot))
		}
	}
}

// remove closes the gap with the later slots that belong before it.
func (x *index) remove(gap int) {
	mask := x.slots - 1
	for i := x.after(gap); x.slot(i) != 0; i = x.after(i) {
		if (i-x.home(x.slot(i)>>32))&mask >= (i-gap)&mask {
			x.setSlot(gap, x.slot(i))
			gap = i
		}
	}
	x.setSlot(gap, 0)
	x.count--
}

// fit grows a table that is two thirds full, and shrinks one that is nearly empty.
func (x *index) fit() error {
	if x.count < x.slots*2/3 && (x.count > x.slots/32 || x.slots == smallestIndex) {
		return nil
	}
	next := index{slots: max(1<<bits.Len(uint(2*x.count)), smallestIndex), count: x.count}
	var err error
	if next.memory, err = mapMemory(8 * next.slots); err != nil {
		return err
	}
	for slot := range x.all {
		i := next.home(slot >> 32)
		for next.slot(i) != 0 {
			i = next.after(i)
		}
		next.setSlot(i, slot)
	}
	unmap(x.memory)
	*x = next
	return nil
}

func (x *index) all(yield func(slot uint64) bool) {
	for i := range x.slots {
		if slot := x.slot(i); slot != 0 && !yield(slot) {
			return
		}
	}
}
