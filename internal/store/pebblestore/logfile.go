package pebblestore

import (
	"errors"
	"io"
	"reflect"
	"sync"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// logFiles is the category in which Pebble creates its logs.
const logFiles vfs.DiskWriteCategory = "pebble-wal"

const (
	// diskBlock is a multiple of the size that disks write at a time.
	diskBlock = 4 << 10
	// A logFile holds up to logBuffer bytes, and lengthens its file by logLead at a time.
	logBuffer = 512 << 10
	logLead   = 256 << 10
)

// logFile gives the disk one write of whole blocks for each sync. Pebble syncs before
// it closes a log. It reads zeros as the log's end, so some are kept ahead: a sync that
// lengthens a file must store that too, and takes two or three times as long.
type logFile struct {
	vfs.File
	// writing keeps readLog away.
	writing *sync.Mutex
	// held belongs at offset. It begins with what the last write left of a block.
	held           []byte
	unwritten      bool
	offset, length int64
}

func asLog(file vfs.File, writing *sync.Mutex) (vfs.File, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	bypassCache(file)
	return &logFile{File: file, writing: writing, held: aligned(logBuffer + logLead), length: info.Size()}, nil
}

// aligned returns an empty buffer that begins at a block's boundary, as direct writes require.
func aligned(size int) []byte {
	buffer := make([]byte, size+diskBlock)
	return buffer[-reflect.ValueOf(buffer).Pointer()%diskBlock:][:0]
}

func (f *logFile) Write(data []byte) (written int, err error) {
	for written < len(data) && err == nil {
		n := min(len(data)-written, logBuffer-len(f.held))
		f.held, f.unwritten, written = append(f.held, data[written:written+n]...), true, written+n
		if len(f.held) == logBuffer {
			err = f.flush()
		}
	}
	return written, err
}

func (f *logFile) flush() error {
	if !f.unwritten {
		return nil
	}
	whole, padded := len(f.held)/diskBlock*diskBlock, (len(f.held)+diskBlock-1)/diskBlock*diskBlock
	if f.offset+int64(padded) > f.length {
		padded += logLead
		f.length = f.offset + int64(padded)
	}
	clear(f.held[len(f.held):padded])
	f.writing.Lock()
	_, err := f.WriteAt(f.held[:padded], f.offset)
	f.writing.Unlock()
	f.held, f.unwritten, f.offset = f.held[:copy(f.held, f.held[whole:])], false, f.offset+int64(whole)
	return err
}

func (f *logFile) Sync() error     { return errors.Join(f.flush(), f.File.Sync()) }
func (f *logFile) SyncData() error { return errors.Join(f.flush(), f.File.SyncData()) }

func (f *logFile) SyncTo(int64) (full bool, _ error) { return true, f.SyncData() }

// readLog returns a log as it is between two writes. A backup that read it bit by bit
// could pass its end, be overtaken, and so copy a log with a hole.
func readLog(fs vfs.FS, name string, writing *sync.Mutex) (vfs.File, error) {
	file, err := fs.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	writing.Lock()
	defer writing.Unlock()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	data := make([]byte, info.Size())
	_, err = io.ReadFull(file, data)
	return vfs.NewMemFile(data), err
}
