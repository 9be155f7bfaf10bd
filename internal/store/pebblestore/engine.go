package pebblestore

import (
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"github.com/shortwire-sms/shortwire/protocol"
)

// engine is one opening of Pebble, with all that is remembered about its data.
// After a failure it is thrown away whole, so memory never disagrees with the disk.
type engine struct {
	db       *pebble.DB
	fuse     *fuse
	readOnly bool
	// unwatch cancels the repair that follows a blown fuse.
	unwatch func() bool
	rotated atomic.Bool

	// These belong to whoever has the turn to write.
	commits  uint64
	counters map[string]int64
	draft    draft

	// settled guards what readers see. While a commit is being written, that is
	// beforeCommit, and memory has yet to follow.
	settled      sync.RWMutex
	beforeCommit *pebble.Iterator
	// visible is the number of the last commit that they see.
	visible uint64
	claims  claims
	rosters rosterCache
	ids     idLog

	// heads guards the lower bounds. A reader holds it from before it opens its
	// iterator until it has raised a bound, and a commit lowers bounds after it is
	// applied, so no bound is left above a key.
	heads      sync.Mutex
	queues     map[string]*queue
	firstTimer timer
}

func (s *Store) openEngine(readOnly bool) (*engine, error) {
	e := &engine{fuse: newFuse(s.disk), readOnly: readOnly, counters: map[string]int64{}}
	e.rosters.latest = map[protocol.ID]cachedRoster{}
	compactions := newScheduler()
	db, err := pebble.Open(s.disk.dir, e.options(s.lock, compactions, s.log))
	if err != nil {
		return nil, errors.Join(e.fuse.failure(), err)
	}
	e.db = db
	compactions.opened()
	e.draft.batch = db.NewBatch(pebble.WithMaxRetainedSizeBytes(4 << 20))
	if err := errors.Join(e.load(), e.fuse.failure()); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return e, nil
}

func (e *engine) load() error {
	return e.view(func(v *view) (err error) {
		if err = checkFormat(v); err != nil {
			return err
		}
		if e.commits, err = v.number(commitsKey); err != nil {
			return err
		}
		if err = errors.Join(e.claims.load(v), e.ids.load(v)); err != nil {
			return err
		}
		e.queues, err = loadQueues(v)
		return err
	})
}

func (e *engine) close() error {
	e.unwatch()
	return e.db.Close()
}

// pace lets compactions catch up, for a bounded time, after each memtable.
func (e *engine) pace() {
	const mostSublevels, step, steps = 24, 10 * time.Millisecond, 100
	for range steps {
		if m := e.db.Metrics(); m.Levels[0].Sublevels <= mostSublevels || m.Compact.NumInProgress == 0 {
			return
		}
		e.fuse.pause(step)
	}
}

// apply writes the draft under the next commit number, and syncs it.
func (e *engine) apply() error {
	if e.rotated.Swap(false) {
		e.draft.markTops()
		e.pace()
	}
	e.commits++
	e.draft.setNumber(commitsKey, e.commits)
	if err := e.applyUnseen(); err != nil {
		e.fuse.blow(err)
	}
	return e.fuse.failure()
}

func (e *engine) applyUnseen() error {
	e.settled.Lock()
	before, err := e.newIter()
	e.beforeCommit = before
	e.settled.Unlock()
	if err != nil {
		return err
	}

	err = e.db.Apply(e.draft.batch, pebble.Sync)

	e.settled.Lock()
	defer e.settled.Unlock()
	if e.beforeCommit = nil; err == nil {
		err = e.claims.follow(e.commits, &e.draft.claims)
		e.ids.follow(&e.draft.ids)
		e.rosters.follow(e.commits, e.draft.rosters)
		e.visible = e.commits
	}
	return errors.Join(err, before.Close())
}
