package ledger

import (
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/dispatch"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
)

const (
	localSurvey  = time.Second
	sharedSurvey = 250 * time.Millisecond
)

func (l *Ledger) surveyEvery() time.Duration {
	if l.shared {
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
	if starting || l.shared {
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
	l.monitor.surveyed(queues, free, known, &l.config.Names.Routes)
	l.clock.survey = never
	if l.shared || l.monitor.shortOfDisk(l.config) {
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

// probeStore writes something small, so that a store that has failed is seen to
// have recovered even if nobody submits.
func (r *round) probeStore() {
	if r.monitor.failure.Load() != nil {
		r.blind(store.Key{Space: store.Cluster, Name: "probe"}).set([]byte{1}, r.now.Add(time.Hour))
	}
}
