package ledger

import (
	"errors"
	"sync/atomic"
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/search"
	"github.com/shortwire-sms/shortwire/internal/engine/usage"
)

const (
	// The journals are folded this long after a write, or at this many postings.
	foldDelay    = 10 * time.Second
	foldPostings = 100_000
	sweepEvery   = 10 * time.Minute
)

// journals tells the tidying goroutine how much there is to fold.
type journals struct {
	postings      atomic.Int64
	written, full chan struct{}
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (r *round) writeJournals() {
	r.counts.journalled, r.counts.postings = len(r.tally.Rows())+r.postings.Len() > 0, r.postings.Len()
	if len(r.tally.Rows()) > 0 {
		r.batch.Entries = append(r.batch.Entries, r.tally.Journal(r.newID()))
	}
	if r.postings.Len() > 0 {
		r.batch.Entries = append(r.batch.Entries, r.postings.Journal(r.newID()))
	}
}

func (j *journals) grew(postings int) {
	signal(j.written)
	if j.postings.Add(int64(postings)) >= foldPostings {
		signal(j.full)
	}
}

// tidy folds the journals and sweeps the store, off the messages' path.
func (l *Ledger) tidy() {
	sweep := time.NewTicker(sweepEvery)
	defer sweep.Stop()
	written := l.journals.written
	var due <-chan time.Time
	for {
		var err error
		select {
		case <-l.ctx.Done():
			return
		case <-written:
			written, due = nil, time.After(foldDelay)
		case <-due:
			written, err = l.journals.written, l.fold()
		case <-l.journals.full:
			if l.journals.postings.Load() >= foldPostings {
				err = l.fold()
			}
		case now := <-sweep.C:
			err = l.store.Sweep(l.ctx, now, now.Add(-l.latest.Load().Store.Retention))
		}
		if err != nil && l.ctx.Err() == nil {
			l.log.Warn().Err(err).Msg("tidying the store failed; it will be tried again")
		}
	}
}

func (l *Ledger) fold() error {
	l.journals.postings.Store(0)
	return errors.Join(usage.Fold(l.ctx, l.store), search.Fold(l.ctx, l.store, l.latest.Load().Store.Retention))
}
