package ledger

import (
	"time"

	"github.com/shortwire-sms/shortwire/internal/message"
)

// A round takes no more bulk once it has this many submits. So a large batch
// delays neither an urgent message nor the answers and receipts that drain the queue.
const (
	maxRoundSubmits = 768
	bulkSubmits     = 64
)

// job is one entry of the inbox. Any of its fields may be set.
type job struct {
	// first runs once, before the round, for what touches no stored state.
	first func(now message.Time)
	work  *Work
	// step runs in each try of the round, and done when the round has ended.
	step func(*round)
	done func(error)
}

func (j *job) weight() int {
	if w := j.work; w != nil {
		return len(w.Submits) + len(w.Outcomes) + len(w.Receipts) + len(w.Replies)
	}
	return 0
}

func (l *Ledger) post(j job) {
	l.mu.Lock()
	stopping, first, before := l.stopping, len(l.inbox) == 0, l.waiting
	if !stopping {
		l.inbox, l.waiting = append(l.inbox, j), l.waiting+j.weight()
	}
	enough := before < worthOverlapping && l.waiting >= worthOverlapping
	l.mu.Unlock()
	switch {
	case stopping && j.done != nil:
		j.done(ErrStopped)
	case first || enough:
		signal(l.posted)
	}
}

func (l *Ledger) peekInbox() (jobs, weight int, stopping bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.inbox), l.waiting, l.stopping
}

// take moves a round's worth of the inbox to jobs.
func (l *Ledger) take(jobs []job) []job {
	l.mu.Lock()
	defer l.mu.Unlock()
	left, submits := l.inbox[:0], 0
	for _, j := range l.inbox {
		if w := j.work; w != nil {
			// Outcomes must not be overtaken by the closing of their link.
			if submits >= maxRoundSubmits && len(w.Submits) >= bulkSubmits && len(w.Outcomes) == 0 {
				left = append(left, j)
				continue
			}
			submits, l.waiting = submits+len(w.Submits), l.waiting-j.weight()
		}
		jobs = append(jobs, j)
	}
	clear(l.inbox[len(left):])
	l.inbox = left
	return jobs
}

func (l *Ledger) run() {
	defer close(l.stopped)
	timer := time.NewTimer(time.Hour)
	defer timer.Stop()
	for {
		jobs, weight, stopping := l.peekInbox()
		wait := l.clock.next().Sub(message.At(time.Now()))
		switch {
		case l.flight != nil && weight < worthOverlapping:
			l.watchFlight()
		case jobs == 0 && stopping:
			return
		case jobs > 0 || wait <= 0:
			l.startRound(nil)
		default:
			timer.Reset(wait)
			select {
			case <-l.posted:
			case <-timer.C:
			}
		}
	}
}

// watchFlight returns when the commit in flight has ended, or more has been posted.
func (l *Ledger) watchFlight() {
	select {
	case <-l.posted:
	case <-l.flight.written:
		if l.awaitFlight() != nil {
			if again := l.abandonFlight(); len(again) > 0 {
				l.startRound(again)
			}
		}
	}
}

// startRound runs a round of jobs that are being tried again, and of new ones.
func (l *Ledger) startRound(again []job) {
	c, now := l.newCommit(), message.At(time.Now())
	c.jobs = l.take(append(c.jobs, again...))
	for i := len(again); i < len(c.jobs); i++ {
		if j := &c.jobs[i]; j.first != nil {
			j.first(now)
		} else if j.work != nil {
			l.settle(j.work.Outcomes, now)
		}
	}
	l.runRound(c)
}
