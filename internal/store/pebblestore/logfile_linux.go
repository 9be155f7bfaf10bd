package pebblestore

import (
	"github.com/cockroachdb/pebble/v2/vfs"
	"golang.org/x/sys/unix"
)

// bypassCache spares writes the page cache, which costs a twentieth of relaying a message.
// They are the same, and as durable, on a file system that refuses.
func bypassCache(file vfs.File) {
	if fd := file.Fd(); fd != vfs.InvalidFd {
		_, _ = unix.FcntlInt(fd, unix.F_SETFL, unix.O_DIRECT)
	}
}
