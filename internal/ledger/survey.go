package ledger

import (
	"time"

	"github.com/shortwire-sms/shortwire/internal/dispatch"
	"github.com/shortwire-sms/shortwire/internal/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/usage"
)

const (
	localSurvey  = time.Second
	sharedSurvey = 250 * time.Millisecond
	foldDelay    = 5 * time.Second
	sweepEvery   = 10 * time.Minute
)

func (l *Ledger) surveyEvery() time.Duration {
	if l.store.Shared() {
		return sharedSurvey
	}
	return localSurvey
}

// survey reads the queues' depths and the free space. The ledger keeps the depths
// itself between surveys; they correct it for what other nodes have done.
func (l *Ledger) survey(now message.Time, starting bool) error {
	stats, err := l.store.Queues(l.ctx)
	if err != nil {
		return err
	}
	if starting || l.store.Shared() {
		if err := l.loadHolds(); err != nil {
			return err
		}
	}
	for q := range l.dispatcher.Active {
		q.Stored, q.Work.unsure = 0, false
	}
	queues := make([]QueueState, 0, len(stats))
	for _, stat := range stats {
		if q := l.dispatcher.Named(stat.Queue); q != nil && stat.Depth > 0 {
			q.Stored = stat.Depth
			l.dispatcher.Activate(q)
			queues = append(queues, QueueState{q.Key, stat.Depth, stat.Oldest.Time()})
		}
	}
	free, known := l.store.Free()
	l.monitor.surveyed(queues, free, known)
	l.clock.survey = never
	if l.store.Shared() || l.monitor.shortOfDisk(l.config) {
		l.clock.survey = now.Add(l.surveyEvery())
	}
	return nil
}

// follow notes the queues that other nodes add to.
func (l *Ledger) follow(wakeups <-chan string) {
	for {
		select {
		case <-l.ctx.Done():
			return
		case name, ok := <-wakeups:
			if !ok {
				return
			}
			l.post(job{first: func(message.Time) {
				if q := l.dispatcher.Named(name); q != nil && (q.Kind == dispatch.Send || q.Kind == dispatch.Outbox) {
					q.Stored, q.Work.unsure = max(q.Stored, 1), true
					l.dispatcher.Activate(q)
				}
			}})
		}
	}
}

func (l *Ledger) markUsageDirty() {
	select {
	case l.usageDirty <- struct{}{}:
	default:
	}
}

// tidy folds usage and sweeps the store, off the messages' path.
func (l *Ledger) tidy() {
	sweep := time.NewTicker(sweepEvery)
	defer sweep.Stop()
	dirty := l.usageDirty
	var fold <-chan time.Time
	for {
		var err error
		select {
		case <-l.ctx.Done():
			return
		case <-dirty:
			dirty, fold = nil, time.After(foldDelay)
		case <-fold:
			dirty, err = l.usageDirty, usage.Fold(l.ctx, l.store)
		case now := <-sweep.C:
			err = l.store.Sweep(l.ctx, now, now.Add(-l.latest.Load().Store.Retention))
		}
		if err != nil && l.ctx.Err() == nil {
			l.log.Warn().Err(err).Msg("tidying the store failed; it will be tried again")
		}
	}
}

// probeStore writes something small, so that a store that has failed is seen to
// have recovered even if nobody submits.
func (r *round) probeStore() {
	if r.monitor.failure.Load() != nil {
		r.blind(store.Key{Space: store.Cluster, Name: "probe"}).set([]byte{1}, r.now.Add(time.Hour))
	}
}
