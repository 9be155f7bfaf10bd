package pebblestore

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// mapMemory reserves zeroed memory, which costs nothing until it is touched. It is outside
// Go's heap, where the collector would let as much garbage gather beside it.
func mapMemory(size int) ([]byte, error) {
	memory, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE|unix.MAP_NORESERVE)
	if err != nil {
		return nil, fmt.Errorf("no memory for the store: %w", err)
	}
	return memory, nil
}

func unmap(memory []byte) {
	if memory != nil {
		_ = unix.Munmap(memory) // It fails only for memory that is not mapped.
	}
}
