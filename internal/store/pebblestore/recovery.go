package pebblestore

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// retryInterval is the least time between attempts to write to a disk that failed.
const retryInterval = time.Second

// install puts e to work. It needs life locked.
func (s *Store) install(e *engine) {
	s.engine = e
	// A failure in the background is dealt with even if no call comes.
	e.unwatch = context.AfterFunc(e.fs.failed, s.reopen)
}

// reopen replaces an engine that has failed: with one that writes if the disk
// allows, and else with one that only reads.
func (s *Store) reopen() {
	s.life.Lock()
	defer s.life.Unlock()
	if s.engine != nil && s.engine.fs.failure() != nil {
		s.trouble = s.engine.fs.failure()
		s.log.Error().Err(s.trouble).Msg("the store has failed, and is being opened again")
		s.closeEngine()
	}
	if s.closed || s.trouble == nil {
		return
	}
	// Waiting for room is not an attempt, so writes resume as soon as there is some.
	if now := time.Now(); !now.Before(s.nextRetry) && s.disk.has(s.disk.minimum()) {
		s.nextRetry = now.Add(retryInterval)
		if s.trouble = s.resumeWriting(); s.trouble == nil {
			s.log.Info().Msg("the store takes writes again")
		}
	}
	if s.engine == nil {
		if e, err := s.openEngine(true); err == nil {
			s.install(e)
		}
	}
}

func (s *Store) closeEngine() {
	if s.engine == nil {
		return
	}
	if err := s.engine.close(); err != nil {
		s.log.Warn().Err(err).Msg("the store did not close cleanly")
	}
	s.engine = nil
}

func (s *Store) resumeWriting() error {
	if err := s.disk.probe(); err != nil {
		return err
	}
	s.closeEngine()
	e, err := s.openToWrite(s.trouble)
	if err == nil {
		s.install(e)
	}
	return err
}

// acquire returns a sound engine, with life locked for reading unless it fails.
func (s *Store) acquire(toWrite bool) (*engine, error) {
	for reopened := false; ; reopened = true {
		s.life.RLock()
		e, trouble := s.engine, s.trouble
		due := !time.Now().Before(s.nextRetry)
		if e != nil && e.fs.failure() != nil {
			trouble, due = e.fs.failure(), true
		} else if e != nil && (!toWrite || !e.readOnly) {
			return e, nil
		}
		s.life.RUnlock()
		if reopened || !due {
			return nil, fmt.Errorf("the store is unavailable: %w", unwritten(trouble))
		}
		s.reopen()
	}
}

// use runs a call that changes nothing, once more if the engine fails under it.
func (s *Store) use(call func(*engine) error) error {
	for repeated := false; ; repeated = true {
		e, err := s.acquire(false)
		if err != nil {
			return err
		}
		err = call(e)
		failure := e.fs.failure()
		s.life.RUnlock()
		if failure == nil || repeated {
			return errors.Join(failure, err)
		}
	}
}

// doubtError is a failed write that may have been applied. It hides its cause
// from errors.Is, since store.ErrFull would promise that it was not.
type doubtError struct{ cause error }

func (e doubtError) Error() string {
	return "the store cannot tell whether a write will last: " + e.cause.Error()
}

// settle finds out from the reopened folder what became of a commit that failed.
func (s *Store) settle(commit uint64, salvages int, failure error) error {
	e, err := s.acquire(false)
	if err != nil {
		return doubtError{failure}
	}
	defer s.life.RUnlock()
	switch {
	case s.salvages != salvages:
		return doubtError{failure}
	case e.commits < commit:
		return fmt.Errorf("write to the store: %w", unwritten(failure))
	case e.readOnly:
		return doubtError{failure}
	}
	// Opening to write has moved all that the log held into synced tables.
	return nil
}
