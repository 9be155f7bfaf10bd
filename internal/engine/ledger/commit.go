package ledger

import (
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
)

const (
	// maxConflicts bounds the tries of a commit that other nodes keep overtaking.
	maxConflicts = 50
	failurePause = 200 * time.Millisecond
	// A commit of this many records is written while the next is worked out, once
	// as much waits for that one. Smaller ones gain less than handing over costs.
	worthOverlapping = 128
)

// commit is what a round hands to the store, with all that it takes to tell
// everyone afterwards or to undo it.
type commit struct {
	serial uint64
	now    message.Time
	// code is the store's, which changes with its lease.
	code uint16
	tx   store.Tx
	// mayGather lets its loans wait for those of later commits.
	mayGather bool

	jobs     []job
	outcomes []Outcome
	checked  suspects

	items    []*item
	entries  []*entry
	loans    []*Loan
	finished []endedLoan
	counts   roundCounts
	// onCommit holds changes to the ledger's memory that wait for success.
	onCommit []func()

	batch   store.Batch
	encoded []byte

	// result is good once written is closed, for a commit that is in flight.
	result  error
	written chan struct{}
}

type endedLoan struct {
	item *item
	loan *Loan
}

// reset keeps the buffers, and the jobs.
func (c *commit) reset() {
	c.batch.Reset()
	c.counts.reset()
	*c = commit{
		jobs: c.jobs, outcomes: emptied(c.outcomes), items: emptied(c.items), entries: emptied(c.entries),
		loans: emptied(c.loans), finished: emptied(c.finished), onCommit: emptied(c.onCommit),
		counts: c.counts, batch: c.batch, encoded: c.encoded[:0],
	}
}

// runRound sees a commit's jobs through, or leaves them in flight.
func (l *Ledger) runRound(c *commit) {
	for conflicts := 0; ; {
		// After a failure, nothing is built on a commit until one has succeeded.
		wary := l.spoilt
		err := l.round.prepare(c)
		if earlier := l.awaitFlight(); earlier != nil {
			c.tx.Abort()
			l.undo(c, true)
			c.jobs = append(l.abandonFlight(), c.jobs...)
			continue
		}
		if err == nil && !wary && len(c.batch.Records) >= worthOverlapping {
			l.launch(c)
			return
		}
		read := err == nil
		if read {
			err = l.write(c)
		}
		if err == nil {
			l.confirm(c)
			// Those who were just told run first, so that their next work shares a sync.
			runtime.Gosched()
			return
		}
		c.tx.Abort()
		l.undo(c, !read || unwritten(err))
		if conflicts++; !errors.Is(err, store.ErrConflict) || conflicts == maxConflicts {
			l.refuse(c.jobs, err)
			l.recycle(c)
			return
		}
		time.Sleep(rand.N(time.Duration(conflicts) * 200 * time.Microsecond))
	}
}

func unwritten(err error) bool {
	return errors.Is(err, store.ErrConflict) || errors.Is(err, store.ErrFull) || errors.Is(err, store.ErrFenced)
}

// write commits and, if that succeeds, acknowledges and lends. It may run beside
// the ledger's goroutine, and so touches none of its state.
func (l *Ledger) write(c *commit) error {
	// An answer that rests on reads alone, such as a replay, also waits until what was read is safe.
	if c.batch.Empty() && !(l.shared && slices.ContainsFunc(c.jobs, func(j job) bool { return j.done != nil })) {
		c.tx.Abort()
	} else {
		started := time.Now()
		err := c.tx.Commit(&c.batch)
		l.monitor.commitSeconds.UpdateDuration(started)
		if err != nil {
			return err
		}
	}
	l.noteHealth(nil)
	tell(c.jobs, nil)
	l.courier.deliver(c.loans, c.mayGather, c.now)
	return nil
}

func tell(jobs []job, err error) {
	for i := range jobs {
		if done := jobs[i].done; done != nil {
			done(err)
		}
	}
}

func (l *Ledger) refuse(jobs []job, err error) {
	l.noteHealth(err)
	l.clock.pause = message.At(time.Now()).Add(failurePause)
	tell(jobs, err)
}

func (l *Ledger) launch(c *commit) {
	l.flight, c.written = c, make(chan struct{})
	l.launched <- c
	// Or the write would not begin until the next round had been worked out.
	runtime.Gosched()
}

// writeLaunched outlasts each commit, as growing a stack for one costs as much as a few messages.
func (l *Ledger) writeLaunched() {
	for c := range l.launched {
		c.result = l.write(c)
		close(c.written)
	}
}

// awaitFlight waits for the commit in flight, if there is one. One that has failed
// stays in flight until abandonFlight, as what was built on it must be undone first.
func (l *Ledger) awaitFlight() error {
	c := l.flight
	if c == nil {
		return nil
	}
	if <-c.written; c.result != nil {
		return c.result
	}
	l.flight = nil
	l.confirm(c)
	return nil
}

// abandonFlight undoes the commit in flight, and returns the jobs to try again.
func (l *Ledger) abandonFlight() (again []job) {
	c, err := l.flight, l.flight.result
	l.flight = nil
	c.tx.Abort()
	l.undo(c, unwritten(err))
	if errors.Is(err, store.ErrConflict) {
		again = append(again, c.jobs...)
	} else {
		l.refuse(c.jobs, err)
	}
	l.recycle(c)
	return again
}

func (l *Ledger) confirm(c *commit) {
	for _, change := range c.onCommit {
		change()
	}
	l.publish(&c.counts, c.now)
	c.reset()
	l.recycle(c)
}

func (l *Ledger) recycle(c *commit) {
	c.jobs = emptied(c.jobs)
	l.spare = append(l.spare, c)
}

func (l *Ledger) newCommit() *commit {
	last := len(l.spare) - 1
	if last < 0 {
		return new(commit)
	}
	c := l.spare[last]
	l.spare = l.spare[:last]
	return c
}
