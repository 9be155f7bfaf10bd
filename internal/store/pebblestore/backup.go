package pebblestore

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// backupFile holds a backup's random name, and stays in the folder after a restore.
const backupFile = "BACKUP"

// Backup writes a consistent copy of the running store to dir, which must not
// exist yet. Open can use the copy as it is.
func (s *Store) Backup(dir string) error {
	dir = filepath.Clean(dir)
	s.disk.backingUp.RLock()
	defer s.disk.backingUp.RUnlock()
	err := s.use(func(e *engine) error {
		if err := e.db.Checkpoint(dir); err != nil {
			return err
		}
		if err := errors.Join(e.fuse.failure(), markBackup(s.disk.fs, dir)); err != nil {
			return errors.Join(err, s.disk.fs.RemoveAll(dir))
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("back up the store to %s: %w", dir, err)
	}
	return nil
}

func markBackup(fs vfs.FS, dir string) error {
	file, err := fs.Create(fs.PathJoin(dir, backupFile), vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	_, err = io.WriteString(file, rand.Text())
	return errors.Join(err, file.Sync(), file.Close(), syncFolder(fs, dir))
}

// RestoredFrom implements store.Store.
func (s *Store) RestoredFrom(context.Context) (string, error) {
	file, err := s.disk.fs.Open(s.disk.fs.PathJoin(s.disk.dir, backupFile))
	if errors.Is(err, os.ErrNotExist) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	name, err := io.ReadAll(file)
	return string(name), errors.Join(err, file.Close())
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
