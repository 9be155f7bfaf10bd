package pebblestore

import (
	"cmp"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// engine is one opening of Pebble, with all that is remembered about its data.
// After a failure it is thrown away whole, so memory never disagrees with the disk.
type engine struct {
	db       *pebble.DB
	fs       *failStop
	damage   *store.DamageLog
	readOnly bool
	// unwatch cancels the reopening that follows a failure.
	unwatch func() bool
	rotated atomic.Bool
	// movingValues has compactions copy values to new files, where they would only refer to the old.
	movingValues atomic.Bool

	// mu guards the rest. A commit holds it until it is synced, so that no read sees what is not.
	mu                sync.RWMutex
	commits           uint64
	draft             draft
	counters          map[string]int64
	queues            map[string]*queue
	timers            timers
	inFlight, tickets recentTable
	progress          progress
	fullTicketBudget  int
	// garbage has the spans that were deleted whole, and whose space has yet to be given back.
	garbage []span
}

// openPebble returns an engine that has loaded nothing.
func (s *Store) openPebble(adjust func(*pebble.Options)) (*engine, error) {
	e := &engine{
		fs: newFailStop(s.disk), damage: &s.DamageLog, counters: map[string]int64{},
		inFlight: recentTable{log: inFlightLog, old: oldInFlight, budget: inFlightBudget},
		tickets:  recentTable{log: ticketLog, old: oldTickets, budget: cmp.Or(s.ticketBudget, ticketBudget)},
	}
	options := e.options(s.lock, s.log)
	adjust(options)
	e.readOnly = options.ReadOnly
	db, err := pebble.Open(s.disk.dir, options)
	if err != nil {
		return nil, errors.Join(e.fs.failure(), err)
	}
	e.db, e.draft = db, draft{batch: db.NewBatch(pebble.WithMaxRetainedSizeBytes(4 << 20)), queues: map[string]*queue{}}
	return e, nil
}

func (s *Store) openEngine(onlyToRead bool) (*engine, error) {
	e, err := s.openPebble(func(o *pebble.Options) { o.ReadOnly = onlyToRead })
	if err != nil {
		return nil, err
	}
	if err := errors.Join(e.view(e.load), e.fs.failure()); err != nil {
		return nil, errors.Join(err, e.close())
	}
	return e, nil
}

func (e *engine) load(v *view) (err error) {
	if err = checkFormat(v); err != nil {
		return err
	}
	if e.commits, err = v.number(commitsKey); err != nil {
		return err
	}
	// The last process may have dropped texts and not erased them.
	e.draft.droppedText = e.commits > 0
	now := message.At(time.Now())
	e.queues, err = loadQueues(v)
	return errors.Join(err, e.inFlight.load(v, now), e.tickets.load(v, now), e.progress.load(v, now))
}

func (e *engine) close() error {
	if e.unwatch != nil {
		e.unwatch()
	}
	e.inFlight.close()
	e.tickets.close()
	return e.db.Close()
}

// awaitCompactions lets them catch up, for a bounded time, after each memtable.
func (e *engine) awaitCompactions() {
	const mostSublevels, step, steps = 24, 10 * time.Millisecond, 100
	for range steps {
		if m := e.db.Metrics(); m.Levels[0].Sublevels <= mostSublevels || m.Compact.NumInProgress == 0 {
			return
		}
		e.fs.pause(step)
	}
}

// commit writes what compose drafts under the next commit number, and syncs it.
func (e *engine) commit(compose func(*engine, *view) error) error {
	d := &e.draft
	if e.rotated.Swap(false) {
		clear(d.marked[:])
		e.awaitCompactions()
	}
	err := e.locked(func(v *view) error {
		d.batch.Reset()
		d.commit = e.commits + 1
		if err := compose(e, v); err != nil || d.batch.Empty() {
			return err
		}
		d.markTops()
		e.commits++
		d.setNumber(commitsKey, e.commits)
		if err := e.db.Apply(d.batch, pebble.Sync); err != nil {
			e.fs.fail(err)
		}
		return nil
	})
	return cmp.Or(e.fs.failure(), err)
}

func (e *engine) finishRecent() error {
	now := message.At(time.Now())
	e.progress.finish(&e.draft, now)
	return cmp.Or(e.inFlight.finish(&e.draft, now), e.tickets.finish(&e.draft, now))
}
