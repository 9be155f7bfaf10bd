package committer

import (
	"slices"

	"github.com/shortwire-sms/shortwire/internal/engine/lifecycle"
	"github.com/shortwire-sms/shortwire/internal/model/message"
)

// overdue watches the deliveries whose steps have a wait. A record in flight has no timer, so
// without it a carrier that does not answer would hold up the next step for its response_timeout.
type overdue struct {
	watched []*Delivery
	// due is the earliest SendBy among them, or 0. Those that have ended are dropped once there are more than pruneAt.
	due     message.Time
	pruneAt int
}

func (o *overdue) watch(d *Delivery) {
	if o.watched = append(o.watched, d); o.due == 0 || d.SendBy < o.due {
		o.due = d.SendBy
	}
}

func (o *overdue) next() message.Time {
	if o.due == 0 {
		return message.Never
	}
	return o.due
}

// expire puts in doubt the unanswered parts of steps whose time is up. Their answers then count as late.
func (o *overdue) expire(r *round) {
	if r.now < o.next() && len(o.watched) <= o.pruneAt {
		return
	}
	var outcomes []Outcome
	o.due, r.life.Now = 0, r.now
	o.watched = slices.DeleteFunc(o.watched, func(d *Delivery) bool {
		switch {
		case d.open == 0:
		case r.now < d.SendBy:
			o.due = min(o.next(), d.SendBy)
			return false
		case d.record.stale || r.life.NextStep(d.record.Message) != 0:
			d.overdue = true
			for i := range d.Parts {
				if !d.Parts[i].ended {
					outcomes = append(outcomes, Outcome{Delivery: d, Part: i, Answer: lifecycle.Answer{Fate: lifecycle.TimedOut}})
				}
			}
		}
		return true
	})
	o.pruneAt = 2*len(o.watched) + batchLimit
	settle(r, outcomes)
}
