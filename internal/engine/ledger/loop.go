package ledger

import (
	"time"

	"github.com/shortwire-sms/shortwire/internal/model/message"
)

func (l *Ledger) run() {
	defer close(l.stopped)
	defer close(l.launched)
	timer := time.NewTimer(time.Hour)
	defer timer.Stop()
	for {
		in, now := l.peek(), time.Now()
		wait, withBulk := l.clock.next().Sub(message.At(now)), false
		if !in.bulkSince.IsZero() {
			delay := l.pace.delay(l.underWay(), in.bulkSince, now)
			wait, withBulk = min(wait, delay), delay <= 0
		}
		switch {
		case l.flight != nil && in.weight < worthOverlapping && !withBulk:
			l.watchFlight()
		case in.stopping && in.prompt == 0 && in.bulkSince.IsZero():
			return
		case in.prompt > 0 || wait <= 0:
			l.startRound(nil, withBulk)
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
				l.startRound(again, false)
			}
		}
	}
}

// startRound runs a round of jobs that are being tried again, and of new ones.
func (l *Ledger) startRound(again []job, withBulk bool) {
	c, now := l.newCommit(), message.At(time.Now())
	c.jobs = l.take(append(c.jobs, again...), withBulk)
	answers := 0
	for i := len(again); i < len(c.jobs); i++ {
		if j := &c.jobs[i]; j.first != nil {
			j.first(now)
		} else if j.work != nil {
			warm(j.work.Outcomes)
			l.settle(j.work.Outcomes, now)
			answers += len(j.work.Outcomes) + len(j.work.Receipts)
		}
	}
	l.runRound(c)
	l.pace.note(withBulk, answers)
}

// underWay counts the messages and events that links have, that linger, or that are queued for a carrier.
func (l *Ledger) underWay() int64 {
	return int64(l.cache.items.Len()) - l.courier.held.Load() + l.monitor.queued.Load()
}
