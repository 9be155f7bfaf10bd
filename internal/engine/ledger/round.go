package ledger

import (
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/search"
	"github.com/shortwire-sms/shortwire/internal/engine/usage"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/ringmap"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// round works out one commit. Its buffers are reused.
type round struct {
	*Ledger
	*commit
	// err is the first failure to read. Steps carry on with what they have, and
	// nothing is committed.
	err error
	// next replaces the ledger's schedule.
	next schedule

	counters map[string]*counter
	tally    usage.Tally
	postings search.Postings
	day      day
	heads    []*queue
	// unwanted are carrier ids whose receipts no longer matter.
	unwanted []unwantedID
	split    lastSplit
	arrivals []arrival
	keys     []store.Key
	wanted   []protocol.ID

	askedIDs   ringmap.Map[protocol.ID, struct{}]
	askedNames map[string]struct{}
}

// prepare applies a commit's jobs to memory, as if the commit had succeeded, and
// fills in its batch. After an error the commit must be undone.
func (r *round) prepare(c *commit) error {
	r.commit, r.err = c, nil
	r.serials++
	c.serial, c.now, c.code, c.tx = r.serials, message.At(time.Now()), r.store.Code(), r.store.Begin(r.ctx)
	if r.now >= r.clock.survey && r.mayRead() {
		r.fail(r.survey(r.now, false))
	}
	r.next = r.clock
	r.next.pause, r.next.dispatch = 0, never
	if c.mayGather = r.pace.bulkKeepsComing(r.now.Time()); c.mayGather {
		r.next.dispatch = r.now.Add(gatherCheck)
	}
	r.apply()
	if r.err == nil {
		r.writeItems()
		r.writeEntries()
		r.writeCounters()
		r.writeJournals()
	}
	r.keep()
	return r.err
}

func (r *round) apply() {
	// Answers come before receipts, which may name the ids that they bring.
	r.applyOutcomes()
	r.recoverClaims()
	r.applyReceipts(r.jobs)
	r.endLingering()
	r.fireTimers()
	r.prefetch(r.jobs)
	for i := range r.jobs {
		if j := &r.jobs[i]; j.step != nil {
			j.step(r)
		} else if j.work != nil {
			r.accept(j.work)
			r.receiveReplies(j.work.Replies)
		}
	}
	r.lend()
	r.dropUnwantedIDs()
	r.probeStore()
}

func (r *round) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

// keep moves the ledger's memory on to how it will be after the commit.
func (r *round) keep() {
	for _, end := range r.finished {
		end.item.loan, end.item.ending = nil, false
	}
	for _, loan := range r.loans {
		loan.link.add(loan)
		loan.item.loan = loan
	}
	r.keepItems()
	r.keepEntries()
	if len(r.lingering) > 0 {
		r.next.dispatch = min(r.next.dispatch, r.lingering[0].until)
	}
	if !r.batch.Empty() {
		r.next.survey = min(r.next.survey, r.now.Add(r.surveyEvery()))
	}
	r.clock, r.spoilt = r.next, false
	r.outcomes, r.settled = r.settled, r.outcomes
	r.checked, r.suspects = r.suspects, nil

	for _, q := range r.heads {
		q.Work.reset()
	}
	r.dispatcher.Retire()
	r.heads, r.unwanted = emptied(r.heads), emptied(r.unwanted)
	clear(r.counters)
	r.tally.Reset()
	r.postings.Reset()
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
