// Package pebblestore is the store of a single node, kept in a folder by Pebble.
package pebblestore

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/rs/zerolog"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// format is the version of the layout in keys.go.
const format = 4

var errClosed = errors.New("the store is closed")

// Options are Open's optional settings.
type Options struct {
	// FS is the real file system when nil.
	FS  vfs.FS
	Log zerolog.Logger
	// TicketBudget, if not 0, is the bytes of memory for the messages that await receipts.
	TicketBudget int
}

// Store implements store.Store.
type Store struct {
	disk *disk
	log  zerolog.Logger
	lock *pebble.Lock
	code uint16

	// writer is held through a whole write. Being a channel, it can be given up on.
	writer       chan struct{}
	ticketBudget int

	// life is held for reading while the engine is in use, and guards what follows.
	life sync.RWMutex
	// engine is nil when the folder cannot even be read.
	engine *engine
	// trouble is why the engine is read-only or absent.
	trouble   error
	nextRetry time.Time
	closed    bool
}

var _ store.Store = (*Store)(nil)

// Open opens the store in dir, creating it if need be.
func Open(dir string, options Options) (*Store, error) {
	s := &Store{log: options.Log, writer: make(chan struct{}, 1), ticketBudget: options.TicketBudget}
	if err := s.occupy(options.FS, filepath.Clean(dir)); err != nil {
		return nil, err
	}
	if err := s.start(); err != nil {
		return nil, errors.Join(fmt.Errorf("open the store in %s: %w", dir, unwritten(err)), s.lock.Close())
	}
	return s, nil
}

// OpenInMemory returns an empty store that touches no disk, for tests. It may be
// opened, used and closed inside a testing/synctest bubble.
func OpenInMemory() (*Store, error) { return Open("store", Options{FS: vfs.NewMem()}) }

// occupy makes the folder and locks it until Close, across every reopening.
func (s *Store) occupy(fs vfs.FS, dir string) (err error) {
	if fs == nil {
		fs = vfs.Default
	}
	if err := makeFolder(fs, dir); err != nil {
		return fmt.Errorf("make the store's folder: %w", err)
	}
	if fs == vfs.Default {
		// A volume may belong to another user, who has then chosen its mode.
		if err := os.Chmod(dir, privateFolder); err != nil {
			s.log.Warn().Err(err).Msg("cannot make the store's folder private")
		}
	}
	s.disk = newDisk(fs, dir)
	s.lock, err = pebble.LockDirectory(dir, fs)
	if _, unreachable := errors.AsType[*os.PathError](err); unreachable {
		return fmt.Errorf("lock the store: %w", unwritten(err))
	}
	if err != nil {
		return fmt.Errorf("the store in %s is in use by another process: %w", dir, err)
	}
	return nil
}

// makeFolder makes dir and its parents so that they survive a power cut.
func makeFolder(fs vfs.FS, dir string) error {
	parent := fs.PathDir(dir)
	if _, err := fs.Stat(dir); !errors.Is(err, os.ErrNotExist) || parent == dir {
		return err
	}
	if err := errors.Join(makeFolder(fs, parent), fs.MkdirAll(dir, privateFolder)); err != nil {
		return err
	}
	return syncFolder(fs, parent)
}

func syncFolder(fs vfs.FS, dir string) error {
	folder, err := fs.OpenDir(dir)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

func (s *Store) start() error {
	if err := s.disk.probe(); err != nil {
		return err
	}
	e, err := s.openEngine(false)
	if err != nil {
		return err
	}
	if err := e.commit(s.countStart); err != nil {
		return errors.Join(err, e.close())
	}
	s.life.Lock()
	defer s.life.Unlock()
	s.install(e)
	return nil
}

func (s *Store) countStart(e *engine, v *view) error {
	starts, err := v.number(startsKey)
	s.code = uint16((starts + 1) % protocol.Codes)
	e.draft.setNumber(startsKey, starts+1)
	e.draft.setNumber(formatKey, format)
	if err != nil {
		return err
	}
	return s.beginMigration(e, v)
}

func checkFormat(v *view) error {
	found, err := v.number(formatKey)
	if found != 0 && found != releasedFormat && found != format {
		return fmt.Errorf("its data has format %d, and this program reads format %d: run the Shortwire that wrote it", found, format)
	}
	return err
}

// Code implements store.Store.
func (s *Store) Code() uint16 { return s.code }

// Shared implements store.Store: the folder has one process.
func (s *Store) Shared() bool { return false }

// Wakeups implements store.Store.
func (s *Store) Wakeups() <-chan string { return nil }

// Close waits for the calls in progress. Later calls fail.
func (s *Store) Close() error {
	s.life.Lock()
	defer s.life.Unlock()
	if s.closed {
		return nil
	}
	var err error
	if s.engine != nil {
		if failure := s.engine.eraseTexts(context.Background()); failure != nil {
			s.log.Warn().Err(failure).Msg("dropped texts stay in the store's files until it runs again")
		}
		err = s.engine.close()
	}
	s.closed, s.engine, s.trouble = true, nil, errClosed
	return errors.Join(err, s.lock.Close())
}
