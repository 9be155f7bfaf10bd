package pebblestore

import (
	"errors"
	"fmt"
	"sync"
	"syscall"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/pebblefiles"
)

const (
	privateFolder = 0o700

	largestMemTable  = 12 << 20
	smallestMemTable = 256 << 10
)

var errCompactionPutOff = errors.New("a compaction is put off until the disk has room")

// disk is the store's folder, and the rules for the space around it.
type disk struct {
	fs  vfs.FS
	dir string
	// memTable also sets the size of logs and tables, so a small disk gets a small one.
	memTable uint64
	// backingUp is held for reading by each backup.
	backingUp sync.RWMutex
}

func newDisk(fs vfs.FS, dir string) *disk {
	d := &disk{fs: fs, dir: dir, memTable: largestMemTable}
	if usage, err := fs.GetDiskUsage(dir); err == nil {
		d.memTable = min(max(usage.TotalBytes/32, smallestMemTable), largestMemTable)
	}
	return d
}

func (d *disk) folder() pebblefiles.Folder { return pebblefiles.Folder{FS: d.fs, Dir: d.dir} }

// reserve is the free space below which only work already accepted goes on.
func (d *disk) reserve() uint64 { return 8 * d.memTable }

// minimum is the free space below which only Sweep writes: room for a new log
// and for flushing the memtables.
func (d *disk) minimum() uint64 { return 3 * d.memTable }

// sweepRoom is the free space that Sweep needs in order to make more.
func (d *disk) sweepRoom() uint64 { return d.memTable }

func (d *disk) available() (bytes uint64, ok bool) {
	usage, err := d.fs.GetDiskUsage(d.dir)
	return usage.AvailBytes, err == nil
}

func (d *disk) has(bytes uint64) bool {
	available, ok := d.available()
	return !ok || available >= bytes
}

// require returns store.ErrFull unless so many bytes are free.
func (d *disk) require(bytes uint64) error {
	if d.has(bytes) {
		return nil
	}
	return fmt.Errorf("%w: %s needs %d MiB free", store.ErrFull, d.dir, (bytes+1<<20-1)>>20)
}

// probe tells whether the disk takes writes, far more cheaply than opening Pebble.
func (d *disk) probe() error {
	if err := d.require(d.minimum()); err != nil {
		return err
	}
	name := d.fs.PathJoin(d.dir, "PROBE")
	file, err := d.fs.Create(name, vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	_, err = file.Write([]byte{0})
	return errors.Join(err, file.Sync(), file.Close(), d.fs.Remove(name))
}

// unwritten describes a failure that is known to have left the data as it was.
func unwritten(err error) error {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return fmt.Errorf("%w: %w", store.ErrFull, err)
	}
	return err
}

// Free implements store.Store.
func (s *Store) Free() (bytes uint64, ok bool) { return s.disk.available() }
