// Package pebblestore is the store of a single node, kept in a folder by Pebble.
package pebblestore

import (
	"cmp"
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
	"github.com/shortwire-sms/shortwire/internal/store/pebblefiles"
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
	store.DamageLog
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
	// salvages counts the times that files were salvaged, which makes commits of its own.
	salvages int

	purging   sync.Mutex
	stopScrub context.CancelFunc
	scrubbing sync.WaitGroup
}

var _ store.Store = (*Store)(nil)

// Open opens the store in dir, creating it if need be. It refuses a damaged folder, and leaves that as it is.
func Open(dir string, options Options) (*Store, error) {
	s, folder := newStore(options), pebblefiles.Folder{FS: cmp.Or(options.FS, vfs.Default), Dir: filepath.Clean(dir)}
	_, noLockFile := folder.FS.Stat(folder.Path(pebblefiles.LockFile))
	if err := s.lockFolder(folder.FS, folder.Dir); err != nil {
		return nil, err
	}
	names, err := folder.Names()
	if err = cmp.Or(err, s.refuseDamaged()); err == nil {
		err = s.start(nil)
	} else if errors.Is(noLockFile, os.ErrNotExist) {
		err = errors.Join(err, folder.FS.Remove(folder.Path(pebblefiles.LockFile)))
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open the store in %s: %w", dir, unwritten(err)), s.lock.Close())
	}
	var ctx context.Context
	ctx, s.stopScrub = context.WithCancel(context.Background())
	_ = s.LoadDamage(ctx, s) // Each Sweep tries again.
	s.scrubbing.Go(func() { s.scrub(ctx, names) })
	return s, nil
}

func newStore(options Options) *Store {
	return &Store{
		DamageLog: store.DamageLog{Log: options.Log}, log: options.Log,
		writer: make(chan struct{}, 1), ticketBudget: options.TicketBudget, stopScrub: func() {},
	}
}

// OpenInMemory returns an empty store that touches no disk, for tests. It may be
// opened, used and closed inside a testing/synctest bubble.
func OpenInMemory() (*Store, error) { return Open("store", Options{FS: vfs.NewMem()}) }

// lockFolder makes the folder and locks it until Close, across every reopening.
func (s *Store) lockFolder(fs vfs.FS, dir string) (err error) {
	if err := (pebblefiles.Folder{FS: fs, Dir: dir}).Make(); err != nil {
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

func (s *Store) start(cause error) error {
	if err := s.disk.probe(); err != nil {
		return err
	}
	e, err := s.openToWrite(cause)
	if err != nil {
		return err
	}
	if err := e.commit(s.countStart); pebblefiles.IsDamage(err) && !pebblefiles.IsDamage(cause) {
		_ = e.close() // It has failed already.
		return s.start(err)
	} else if err != nil {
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
	s.stopScrub()
	s.scrubbing.Wait()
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
		if err = s.engine.close(); err == nil && !s.engine.readOnly && s.engine.fs.failure() == nil {
			if failure := s.disk.folder().ListFiles(pebblefiles.Stopped); failure != nil {
				s.log.Warn().Err(failure).Msg("cannot list the store's files, so its next start is as after a crash")
			}
		}
	}
	s.closed, s.engine, s.trouble = true, nil, errClosed
	return errors.Join(err, s.lock.Close())
}
