package pebblestore

import (
	"errors"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// logFiles is the category in which Pebble creates its logs.
const logFiles vfs.DiskWriteCategory = "pebble-wal"

var zeros [256 << 10]byte

// logFile keeps zeros ahead of a log's end. A sync that lengthens a file must store
// that too, and takes two or three times as long. Pebble reads zeros as the end.
type logFile struct {
	vfs.File
	written, length int64
}

func asLog(file vfs.File) (vfs.File, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &logFile{File: file, length: info.Size()}, nil
}

func (f *logFile) Write(data []byte) (int, error) {
	n, err := f.File.Write(data)
	if f.written += int64(n); err == nil && f.written > f.length {
		f.length = f.written + int64(len(zeros))
		_, err = f.WriteAt(zeros[:], f.written)
	}
	return n, err
}
