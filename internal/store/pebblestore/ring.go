package pebblestore

import (
	"errors"

	"golang.org/x/sys/unix"
)

const (
	// An item is a key, a length whose top bit says that it is dead, and a value.
	itemHead  = 8 + 4
	deadBit   = 1 << 31
	chunkSize = 2 << 20
)

var errRingFull = errors.New("a commit is too large for the store's memory")

// ring holds items that leave in the order of their adding. It takes its memory a chunk at
// a time, and the chunk that was last emptied first, as the processor still has that one cached.
type ring struct {
	memory []byte
	// used has the part of each chunk that holds items, oldest first.
	used []extent
	// free has the starts of the other chunks. All but the last have been given back to the system.
	free []int
	size int
}

type extent struct{ from, to int }

func chunkOf(position int) int { return position / chunkSize * chunkSize }

func newRing(size int) (r ring, err error) {
	for start := chunkOf(size) - chunkSize; start >= 0; start -= chunkSize {
		r.free = append(r.free, start)
	}
	r.memory, err = mapMemory(chunkOf(size))
	return r, err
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
	size, last := itemHead+len(value), len(r.used)-1
	if last < 0 || r.used[last].to+size > chunkOf(r.used[last].from)+chunkSize {
		if len(r.free) == 0 || size > chunkSize {
			return 0, errRingFull
		}
		start := r.free[len(r.free)-1]
		r.free, r.used, last = r.free[:len(r.free)-1], append(r.used, extent{start, start}), last+1
	}
	head := r.used[last].to
	_ = append(be.AppendUint32(be.AppendUint64(r.memory[:head], key), uint32(len(value))), value...)
	r.used[last].to, r.size = head+size, r.size+size
	return uint32(head), nil
}

func (r *ring) oldest() item { return r.at(uint32(r.used[0].from)) }

func (r *ring) dropOldest() {
	size, first := len(r.oldest()), &r.used[0]
	chunk := chunkOf(first.from)
	if first.from, r.size = first.from+size, r.size-size; first.from < first.to {
		return
	}
	if len(r.free) > 0 {
		_ = unix.Madvise(r.memory[r.free[len(r.free)-1]:][:chunkSize], unix.MADV_DONTNEED) // It is only advice.
	}
	r.used, r.free = r.used[1:], append(r.free, chunk)
}
