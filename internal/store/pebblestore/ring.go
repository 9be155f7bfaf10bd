package pebblestore

import (
	"errors"

	"golang.org/x/sys/unix"
)

const (
	// An item is a key, a length whose top bit says that it is dead, and a value.
	itemHead = 8 + 4
	deadBit  = 1 << 31
	// releaseStep is how much memory is given back at a time: one huge page.
	releaseStep = 2 << 20
)

var errRingFull = errors.New("a commit is too large for the store's memory")

// ring holds items that leave in the order of their adding.
type ring struct {
	memory []byte
	// The items are from tail to head. When head is before tail, the first run of them stops at wrap.
	tail, head, wrap int
	released, size   int
}

type item []byte

func (it item) key() uint64   { return be.Uint64(it) }
func (it item) value() []byte { return it[itemHead:] }
func (it item) dead() bool    { return be.Uint32(it[8:])&deadBit != 0 }
func (it item) kill()         { it[8] |= deadBit >> 24 }

func (r *ring) at(position uint32) item {
	rest := r.memory[position:]
	return rest[:itemHead+be.Uint32(rest[8:])&^deadBit]
}

func (r *ring) add(key uint64, value []byte) (position uint32, _ error) {
	size := itemHead + len(value)
	if r.head+size > len(r.memory) && r.wrap == 0 {
		r.wrap, r.head = r.head, 0
	}
	// What lies just behind the tail is about to be released.
	if r.wrap != 0 && r.head+size > r.released {
		return 0, errRingFull
	}
	position = uint32(r.head)
	_ = append(be.AppendUint32(be.AppendUint64(r.memory[:r.head], key), uint32(len(value))), value...)
	r.head, r.size = r.head+size, r.size+size
	return position, nil
}

func (r *ring) oldest() item {
	if r.tail == r.wrap && r.wrap != 0 {
		r.release(len(r.memory))
		r.tail, r.wrap, r.released = 0, 0, 0
	}
	return r.at(uint32(r.tail))
}

func (r *ring) dropOldest() {
	size := len(r.oldest())
	r.tail, r.size = r.tail+size, r.size-size
	r.release(r.tail / releaseStep * releaseStep)
}

func (r *ring) release(to int) {
	if to > r.released {
		_ = unix.Madvise(r.memory[r.released:to], unix.MADV_DONTNEED) // It is only advice.
		r.released = to
	}
}
