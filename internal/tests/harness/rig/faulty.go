package rig

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/shortwire-sms/shortwire/internal/store"
)

// FaultyStore is a store whose commits can be made to fail.
type FaultyStore struct {
	store.Store
	script Script
	free   atomic.Pointer[uint64]
	purge  atomic.Pointer[error]
	// commits is held for reading by each commit.
	commits sync.RWMutex
}

// Script decides a commit's fate: whether it is applied, and what it returns.
type Script func(*store.Batch) (apply bool, err error)

// OnCommit sets the script, once the commits under way have ended; nil removes it.
func (f *FaultyStore) OnCommit(script Script) {
	f.commits.Lock()
	defer f.commits.Unlock()
	f.script = script
}

// Fail makes every commit return err unapplied, until it is called with nil.
func (f *FaultyStore) Fail(err error) {
	f.OnCommit(func(*store.Batch) (bool, error) { return err == nil, err })
}

// FailPurges makes every purge return err, until it is called with nil.
func (f *FaultyStore) FailPurges(err error) { f.purge.Store(&err) }

// Purge implements store.Store.
func (f *FaultyStore) Purge(ctx context.Context, before time.Time) error {
	if err := f.purge.Load(); err != nil && *err != nil {
		return *err
	}
	return f.Store.Purge(ctx, before)
}

// SetFree sets the free space that the store reports.
func (f *FaultyStore) SetFree(bytes uint64) { f.free.Store(&bytes) }

// Free implements store.Store.
func (f *FaultyStore) Free() (uint64, bool) {
	if free := f.free.Load(); free != nil {
		return *free, true
	}
	return 0, false
}

// Begin implements store.Store.
func (f *FaultyStore) Begin(ctx context.Context) store.Tx { return faultyTx{f.Store.Begin(ctx), f} }

type faultyTx struct {
	store.Tx
	store *FaultyStore
}

func (tx faultyTx) Commit(batch *store.Batch) error {
	tx.store.commits.RLock()
	defer tx.store.commits.RUnlock()
	script := tx.store.script
	if script == nil {
		return tx.Tx.Commit(batch)
	}
	apply, scripted := script(batch)
	if !apply {
		tx.Abort()
	} else if err := tx.Tx.Commit(batch); err != nil {
		return err
	}
	return scripted
}
