package ledger

import (
	"errors"
	"math/rand/v2"
	"time"

	"github.com/shortwire-sms/shortwire/internal/message"
	"github.com/shortwire-sms/shortwire/internal/search"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/usage"
	"github.com/shortwire-sms/shortwire/protocol"
)

const (
	// maxConflicts bounds the tries of a round that other nodes keep overtaking.
	maxConflicts = 50
	failurePause = 200 * time.Millisecond
)

// round is one try at one commit. Its buffers are reused.
type round struct {
	*Ledger
	now message.Time
	tx  store.Tx
	// code is the store's, which changes with its lease.
	code uint16
	// err is the first failure to read. Steps carry on with what they have, and
	// nothing is committed.
	err error
	// next replaces the ledger's schedule if the commit succeeds.
	next schedule

	items    []*item
	entries  []*entry
	counters map[string]*counter
	tally    usage.Tally
	postings search.Postings
	day      day
	heads    []*queue
	loans    []*Loan
	// finished are the items whose loans have ended.
	finished []*item
	// unwanted are carrier ids whose receipts no longer matter.
	unwanted []unwantedID
	counts   roundCounts
	// onCommit holds changes to the ledger's memory that wait for success.
	onCommit []func()
	split    lastSplit
	arrivals []arrival
	keys     []store.Key
	wanted   []protocol.ID

	batch  store.Batch
	bodies []byte
}

func (l *Ledger) runRound(jobs []job, now message.Time) {
	for i := range jobs {
		if j := &jobs[i]; j.first != nil {
			j.first(now)
		} else if j.work != nil {
			l.settle(j.work.Outcomes, now)
		}
	}
	r := &l.round
	err := r.try(jobs, now)
	for conflicts := 1; errors.Is(err, store.ErrConflict) && conflicts < maxConflicts; conflicts++ {
		r.forget(err)
		time.Sleep(rand.N(time.Duration(conflicts) * 200 * time.Microsecond))
		err = r.try(jobs, message.At(time.Now()))
	}
	l.noteHealth(err)
	if err != nil {
		r.forget(err)
		l.clock.pause, l.clock.dispatch = message.At(time.Now()).Add(failurePause), 0
	} else {
		r.keep()
	}
	for i := range jobs {
		if done := jobs[i].done; done != nil {
			done(err)
		}
	}
	r.deliverLoans()
}

func (r *round) try(jobs []job, now message.Time) error {
	if now >= r.clock.survey {
		if err := r.survey(now, false); err != nil {
			return err
		}
	}
	r.now, r.code, r.err, r.next = now, r.store.Code(), nil, r.clock
	r.next.pause, r.next.dispatch = 0, never
	r.tx = r.store.Begin(r.ctx)
	defer r.tx.Abort()

	// Answers come before receipts, which may name the ids that they bring.
	r.applyOutcomes()
	r.recoverClaims()
	r.applyReceipts(jobs)
	r.endLingering()
	r.fireTimers()
	r.prefetch(jobs)
	for i := range jobs {
		if j := &jobs[i]; j.step != nil {
			j.step(r)
		} else if j.work != nil {
			r.accept(j.work)
			r.receiveReplies(j.work.Replies)
		}
	}
	r.lend()
	r.dropUnwantedIDs()
	r.probeStore()
	if r.err != nil {
		return r.err
	}
	return r.commit()
}

func (r *round) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *round) commit() error {
	r.batch.Reset()
	r.writeItems()
	r.writeEntries()
	r.writeCounters()
	r.writeJournals()
	if r.batch.Empty() {
		r.counts.idle = true
		return nil
	}
	started := time.Now()
	err := r.tx.Commit(&r.batch)
	r.monitor.commitSeconds.UpdateDuration(started)
	return err
}

// keep makes the ledger's memory agree with a commit.
func (r *round) keep() {
	for _, it := range r.finished {
		it.loan = nil
	}
	for _, loan := range r.loans {
		loan.link.add(loan)
		loan.item.loan, loan.item = loan, nil
	}
	r.keepItems()
	r.keepEntries()
	for _, change := range r.onCommit {
		change()
	}
	r.publishCounts()
	r.keepJournals()
	if len(r.lingering) > 0 {
		r.next.dispatch = min(r.next.dispatch, r.lingering[0].until)
	}
	if !r.counts.idle {
		r.next.survey = min(r.next.survey, r.now.Add(r.surveyEvery()))
	}
	clear(r.settled)
	r.settled, r.suspects, r.spoilt, r.clock = r.settled[:0], nil, false, r.next
	r.reset()
}

// forget undoes a try. Whatever it touched will be read again.
func (r *round) forget(cause error) {
	certain := r.err != nil || errors.Is(cause, store.ErrConflict) ||
		errors.Is(cause, store.ErrFull) || errors.Is(cause, store.ErrFenced)
	for _, loan := range r.loans {
		loan.link.credit.Repay(loan.Class, len(loan.Parts), r.now)
		if !certain {
			r.suspects = append(r.suspects, suspect{loan.ID, loan.holder})
		}
	}
	clear(r.loans)
	r.loans = r.loans[:0]
	r.forgetEntries()
	r.forgetItems()
	r.spoilt = true
	if !certain {
		r.clock = schedule{}
	}
	r.reset()
}

func (r *round) reset() {
	for _, q := range r.heads {
		q.Work.reset()
	}
	r.dispatcher.Retire()
	r.items, r.entries, r.heads = emptied(r.items), emptied(r.entries), emptied(r.heads)
	r.finished, r.unwanted, r.onCommit = emptied(r.finished), emptied(r.unwanted), emptied(r.onCommit)
	clear(r.counters)
	r.tally.Reset()
	r.postings.Reset()
	r.counts.reset()
}

// emptied keeps a slice's buffer but none of what it pointed to.
func emptied[T any](s []T) []T {
	clear(s)
	return s[:0]
}

// doubling returns the nth delay, from 1, of a series that doubles up to a limit.
func doubling(first, limit time.Duration, n int) time.Duration {
	return min(first<<min(n-1, 20), limit)
}
