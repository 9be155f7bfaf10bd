package pebblestore

import (
	"cmp"
	"context"
	"slices"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// tx hides nothing: with one process there is nobody to hide records from.
type tx struct {
	store *Store
	ctx   context.Context
	// engine is the one that was at work when it began. What another one holds may differ from what it has read.
	engine *engine
	// fired and rearmed are what Due leaves for Commit to do to the timers.
	fired, rearmed []timer
}

// Begin implements store.Store.
func (s *Store) Begin(ctx context.Context) store.Tx {
	s.life.RLock()
	defer s.life.RUnlock()
	return &tx{store: s, ctx: ctx, engine: s.engine}
}

func (t *tx) locked(read func(*engine, *view) error) error { return t.store.locked(t.ctx, read) }

// Abort implements store.Tx.
func (t *tx) Abort() {}

// Commit implements store.Tx.
func (t *tx) Commit(batch *store.Batch) error {
	if batch.Empty() && len(t.fired) == 0 {
		return nil
	}
	s := t.store
	room := s.disk.reserve()
	if advancesWork(batch) || len(t.fired) > 0 {
		room = s.disk.minimum()
	}
	return s.write(t.ctx, room, func(e *engine, v *view) error {
		if e != t.engine && len(batch.Changes)+len(t.fired) > 0 {
			return store.ErrConflict
		}
		if err := cmp.Or(v.checkEntries(batch.Entries), e.checkCeilings(v, batch.Counters)); err != nil {
			return err
		}
		// Memory changes from here on, so that the engine does not survive a failure.
		e.addToCounters(batch.Counters)
		e.writeEntries(batch)
		e.timers.renew(&e.draft, t.fired, t.rearmed)
		if err := cmp.Or(e.writeChanges(v, batch.Changes, s.code), e.finishRecent()); err != nil {
			e.fs.fail(err)
		}
		return e.fs.failure()
	})
}

// advancesWork reports whether the batch does more than add to the store, and so
// may draw on the reserve.
func advancesWork(batch *store.Batch) bool {
	return len(batch.Cleared) > 0 ||
		slices.ContainsFunc(batch.Changes, func(c *store.Change) bool { return c.Was.Stage != message.Absent }) ||
		slices.ContainsFunc(batch.Entries, func(w store.EntryWrite) bool { return w.Delete })
}

// write commits what compose drafts, if room bytes are free.
func (s *Store) write(ctx context.Context, room uint64, compose func(*engine, *view) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case s.writer <- struct{}{}:
		defer func() { <-s.writer }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if err := s.disk.require(room); err != nil {
		return err
	}
	e, err := s.acquire(true)
	if err != nil {
		return err
	}
	commit, salvages := e.commits+1, s.salvages
	err = e.commit(compose)
	applied := e.commits == commit
	s.life.RUnlock()
	if err != nil && applied {
		return s.settle(commit, salvages, err)
	}
	return err
}
