package pebblestore

import "golang.org/x/sys/unix"

// preferHugePages spares each random read a walk of the page tables.
func preferHugePages(memory []byte) { _ = unix.Madvise(memory, unix.MADV_HUGEPAGE) }
