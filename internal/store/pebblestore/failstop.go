package pebblestore

import (
	"context"
	"errors"
	"io/fs"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/shortwire-sms/shortwire/internal/store/pebblefiles"
)

// failStop is the file system as one engine sees it. Pebble answers a failed write to
// its log or manifest with a panic, often in a goroutine of its own, and repeats
// a failed flush for ever. So it is told of neither: after the first failure, every
// change to the folder is dropped and reported as done. The folder is left as by a
// crash, which Pebble can recover from, and the engine can be closed in good order.
// Nothing that an engine did or read counts unless failure is still nil afterwards.
type failStop struct {
	vfs.FS
	disk   *disk
	failed context.Context
	fail   context.CancelCauseFunc

	// writingLog keeps readLog away from a log that is being written.
	writingLog sync.Mutex
	// freshLogs is set while no log may be made from an old one.
	freshLogs atomic.Bool
	// freeing is set while compactions give back the space of what was deleted.
	freeing atomic.Bool
}

func newFailStop(d *disk) *failStop {
	f := &failStop{FS: d.fs, disk: d}
	f.failed, f.fail = context.WithCancelCause(context.Background())
	return f
}

// failure returns the first failure, or nil.
func (f *failStop) failure() error { return context.Cause(f.failed) }

// pause waits, unless a failure comes first.
func (f *failStop) pause(d time.Duration) {
	select {
	case <-time.After(d):
	case <-f.failed.Done():
	}
}

// attempt makes a change unless one has failed, and reports no error.
func (f *failStop) attempt(change func() error) error {
	if f.failure() == nil {
		if err := change(); err != nil {
			f.fail(err)
		}
	}
	return nil
}

// guards is false for a backup's files, whose failure is the backup's alone.
func (f *failStop) guards(name string) bool {
	return name == f.disk.dir || f.PathDir(name) == f.disk.dir
}

func (f *failStop) open(name string, category vfs.DiskWriteCategory, open func() (vfs.File, error)) (vfs.File, error) {
	if !f.guards(name) {
		return open()
	}
	var file vfs.File
	_ = f.attempt(func() error {
		opened, err := open()
		if err == nil {
			file = opened
		}
		return err
	})
	if file == nil {
		file = detachedFile()
	}
	return &failStopFile{file, f, category == logFiles}, nil
}

// detachedFile returns an empty file that is on no disk.
func detachedFile() vfs.File { return vfs.NewMemFile(nil) }

// These are the categories in which Pebble creates its logs and a compaction's output.
const logFiles, compactionFiles vfs.DiskWriteCategory = "pebble-wal", "pebble-compaction"

func (f *failStop) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	// A compaction must not take the space that commits and a reopening need.
	// Pebble removes its output and tries again at once, hence the pause.
	room := f.disk.minimum()
	if f.freeing.Load() {
		room = f.disk.sweepRoom()
	}
	if category == compactionFiles && !f.disk.has(room) {
		f.pause(retryInterval)
		return nil, errCompactionPutOff
	}
	return f.open(name, category, func() (vfs.File, error) { return f.FS.Create(name, category) })
}

func (f *failStop) ReuseForWrite(old, name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	return f.open(name, category, func() (vfs.File, error) {
		if !f.freshLogs.Load() {
			// replaceLogs may have removed it.
			if file, err := f.FS.ReuseForWrite(old, name, category); !errors.Is(err, fs.ErrNotExist) {
				return file, err
			}
		}
		return f.FS.Create(name, category)
	})
}

func (f *failStop) Open(name string, options ...vfs.OpenOption) (vfs.File, error) {
	if pebblefiles.IsLog(f.PathBase(name)) {
		return readLog(f.FS, name, &f.writingLog)
	}
	if pebblefiles.IsBlob(name) {
		return pebblefiles.OpenBlob(f.FS, name, options...)
	}
	return f.FS.Open(name, options...)
}

func (f *failStop) OpenDir(name string) (vfs.File, error) {
	return f.open(name, vfs.WriteCategoryUnspecified, func() (vfs.File, error) { return f.FS.OpenDir(name) })
}

func (f *failStop) Rename(old, name string) error {
	if !f.guards(name) {
		return f.FS.Rename(old, name)
	}
	return f.attempt(func() error { return f.FS.Rename(old, name) })
}

func (f *failStop) Remove(name string) error {
	if !f.guards(name) || f.failure() == nil {
		return f.FS.Remove(name)
	}
	return nil
}

// List is the last step of Pebble's opening. By then it has started background
// work, which panics if the opening fails and closes the caches under it.
func (f *failStop) List(dir string) ([]string, error) {
	names, err := f.FS.List(dir)
	if err != nil && f.guards(dir) {
		f.fail(err)
		return nil, nil
	}
	return names, err
}

func (f *failStop) MkdirAll(dir string, _ fs.FileMode) error {
	return f.FS.MkdirAll(dir, privateFolder)
}

// failStopFile is a file, or the folder itself, open for writing through a failStop.
type failStopFile struct {
	vfs.File
	fs    *failStop
	isLog bool
}

func (f *failStopFile) Write(data []byte) (int, error) {
	if f.isLog {
		f.fs.writingLog.Lock()
		defer f.fs.writingLog.Unlock()
	}
	return len(data), f.fs.attempt(func() error {
		_, err := f.File.Write(data)
		return err
	})
}

func (f *failStopFile) Sync() error     { return f.fs.attempt(f.File.Sync) }
func (f *failStopFile) SyncData() error { return f.fs.attempt(f.File.SyncData) }

func (f *failStopFile) SyncTo(length int64) (full bool, _ error) {
	_ = f.fs.attempt(func() (err error) {
		full, err = f.File.SyncTo(length)
		return err
	})
	return full, nil
}

func (f *failStopFile) Stat() (vfs.FileInfo, error) {
	info, err := f.File.Stat()
	if err != nil {
		f.fs.fail(err)
		return detachedFile().Stat()
	}
	return info, nil
}

func (f *failStopFile) Close() error {
	if err := f.File.Close(); err != nil {
		f.fs.fail(err)
	}
	return nil
}
