package pebblestore

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/shortwire-sms/shortwire/internal/store/pebblefiles"
)

// Backup writes a consistent copy of the running store to dir, which must not exist yet.
// Open can use the copy as it is. It reads all of it back, and fails if any is damaged.
func (s *Store) Backup(dir string) error {
	copied := pebblefiles.Folder{FS: s.disk.fs, Dir: filepath.Clean(dir)}
	if err := s.checkpoint(copied.Dir); err != nil {
		return fmt.Errorf("back up the store to %s: %w", dir, err)
	}
	err := copied.MarkBackup()
	if err == nil {
		err = copied.ListFiles(pebblefiles.Backup)
	}
	if err == nil {
		return nil
	}
	if faults, damaged := errors.AsType[pebblefiles.Faults](err); damaged {
		for _, fault := range faults {
			s.ReportDamage(damageOf(fault))
			s.salvageFound(fault)
		}
		err = fmt.Errorf("it is damaged: %w; the node sets aside what it can, so try again", err)
	}
	return errors.Join(fmt.Errorf("back up the store to %s: %w", dir, err), copied.FS.RemoveAll(copied.Dir))
}

func (s *Store) checkpoint(dir string) error {
	s.disk.backingUp.RLock()
	defer s.disk.backingUp.RUnlock()
	return s.use(func(e *engine) error {
		if err := e.db.Checkpoint(dir); err != nil || e.fs.failure() == nil {
			return err
		}
		return s.disk.fs.RemoveAll(dir)
	})
}

// RestoredFrom implements store.Store.
func (s *Store) RestoredFrom(context.Context) (string, error) {
	name, err := s.disk.folder().Read(pebblefiles.BackupFile)
	if errors.Is(err, os.ErrNotExist) {
		return "", nil
	}
	return string(name), err
}

// readLog returns a log as it is between two writes. A reused log is longer than its contents, so
// a backup that read it bit by bit could pass their end, be overtaken, and copy a log with a hole.
func readLog(fs vfs.FS, name string, writing *sync.Mutex) (vfs.File, error) {
	file, err := fs.Open(name)
	if err != nil {
		return nil, err
	}
	writing.Lock()
	defer writing.Unlock()
	data, err := io.ReadAll(file)
	return vfs.NewMemFile(data), errors.Join(err, file.Close())
}
