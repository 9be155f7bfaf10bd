package pebblestore

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// tx holds nothing: with one process there is nobody to hide records from.
type tx struct {
	store *Store
	ctx   context.Context
}

// Begin implements store.Store.
func (s *Store) Begin(ctx context.Context) store.Tx { return tx{s, ctx} }

func (t tx) Abort() {}

func (t tx) Commit(batch *store.Batch) error {
	if batch.Empty() {
		return nil
	}
	s := t.store
	return s.inTurn(t.ctx, func() error {
		room := s.disk.reserve()
		if advancesWork(batch) {
			room = s.disk.floor()
		}
		err := s.write(room, func(e *engine) error { return s.compose(e, batch) })
		s.noteOutcome(batch.Records, err)
		return err
	})
}

// advancesWork reports whether the batch does more than add to the store, and so
// may draw on the reserve.
func advancesWork(batch *store.Batch) bool {
	return slices.ContainsFunc(batch.Records, func(w store.RecordWrite) bool { return w.Was.Stage != store.Absent }) ||
		slices.ContainsFunc(batch.Entries, func(w store.EntryWrite) bool { return w.Delete })
}

func (s *Store) inTurn(ctx context.Context, write func() error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
		return write()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// step commits one piece of housework, which may draw on the reserve.
func (s *Store) step(ctx context.Context, compose func(*engine, *view) error) error {
	return s.inTurn(ctx, func() error {
		return s.write(s.disk.floor(), func(e *engine) error {
			return e.view(func(v *view) error { return compose(e, v) })
		})
	})
}

// write commits what compose drafts, if room bytes are free. It needs the turn.
func (s *Store) write(room uint64, compose func(*engine) error) error {
	if err := s.disk.require(room); err != nil {
		return err
	}
	e, err := s.acquire(true)
	if err != nil {
		return err
	}
	e.newDraft()
	if err := compose(e); err != nil || e.draft.batch.Empty() {
		s.life.RUnlock()
		return err
	}
	if err = e.apply(); err == nil {
		e.moveHeads()
	}
	s.life.RUnlock()
	if err != nil {
		return s.settle(e.commits, err)
	}
	return nil
}

func (s *Store) compose(e *engine, batch *store.Batch) error {
	if err := s.checkDoubts(e, batch.Records); err != nil {
		return err
	}
	if err := e.checkEntries(batch.Entries); err != nil {
		return err
	}
	return e.view(func(v *view) error {
		d := &e.draft
		entries, err := e.logIDs(v, batch.Entries)
		if err != nil {
			return err
		}
		d.writeEntries(entries)
		if err := cmp.Or(d.writeClaims(v, &e.claims, batch.Records), d.writeRecords(v, batch.Records)); err != nil {
			return err
		}
		e.writeDepths()
		return e.addToCounters(batch.Counters)
	})
}

func (s *Store) noteOutcome(writes []store.RecordWrite, err error) {
	if _, doubtful := errors.AsType[doubtError](err); doubtful {
		for i := range writes {
			s.doubts[writes[i].ID] = struct{}{}
		}
	} else if err == nil && len(s.doubts) > 0 {
		for i := range writes {
			delete(s.doubts, writes[i].ID)
		}
	}
}

// checkDoubts checks versions in the one case where the single writer can be
// wrong about them. Applying a write twice would spoil the indexes.
func (s *Store) checkDoubts(e *engine, writes []store.RecordWrite) error {
	if len(s.doubts) == 0 {
		return nil
	}
	for i := range writes {
		if _, doubtful := s.doubts[writes[i].ID]; !doubtful {
			continue
		}
		now, err := e.records([]protocol.ID{writes[i].ID})
		if err != nil {
			return err
		}
		if now[0].Version != writes[i].Version {
			return store.ErrConflict
		}
	}
	return nil
}
