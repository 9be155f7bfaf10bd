package pebblestore

import (
	"fmt"

	"golang.org/x/sys/unix"
)

const blockSize = 2 << 20

// arena holds bytes that are freed in the order of their adding. It is outside Go's
// heap, where the collector would let as much garbage gather beside them.
type arena struct {
	blocks []arenaBlock
	// spare is an empty block, so that a steady flow maps no new memory.
	spare []byte
}

type arenaBlock struct {
	data  []byte
	freed int
}

// add returns a copy of data.
func (a *arena) add(data []byte) ([]byte, error) {
	if n := len(a.blocks); n == 0 || cap(a.blocks[n-1].data)-len(a.blocks[n-1].data) < len(data) {
		block, err := a.newBlock(len(data))
		if err != nil {
			return nil, fmt.Errorf("no memory for the store: %w", err)
		}
		a.blocks = append(a.blocks, arenaBlock{data: block[:0]})
	}
	last := &a.blocks[len(a.blocks)-1]
	last.data = append(last.data, data...)
	return last.data[len(last.data)-len(data):], nil
}

func (a *arena) newBlock(least int) (block []byte, _ error) {
	if cap(a.spare) >= least {
		block, a.spare = a.spare, nil
		return block, nil
	}
	return unix.Mmap(-1, 0, max(least, blockSize), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
}

// freeOldest frees the oldest copy, which has a size.
func (a *arena) freeOldest(size int) {
	first := &a.blocks[0]
	if first.freed += size; first.freed == len(first.data) {
		unmap(a.spare)
		a.spare, a.blocks = first.data, a.blocks[1:]
	}
}

func (a *arena) close() {
	for _, block := range a.blocks {
		unmap(block.data)
	}
	unmap(a.spare)
	*a = arena{}
}

func unmap(block []byte) {
	if cap(block) > 0 {
		_ = unix.Munmap(block[:cap(block)]) // It fails only for memory that is not mapped.
	}
}
