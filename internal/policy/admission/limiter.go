package admission

import (
	"math"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
)

// A lane is one class's messages for now, or its scheduled ones. A lower number is more urgent.
const laneCount = 2 * model.ClassCount

// demand is the parts that a request wants in each lane.
type demand [laneCount]int

func (d *demand) add(m *message.Message) {
	lane := 2 * int(m.Class)
	if m.SendAt != 0 {
		lane++
	}
	d[lane] += m.Parts
}

// limiter keeps a tenant to its rate. Each lane has the whole rate, and pays for its own parts
// and for those of the more urgent lanes. So the rate holds for the sum, and yet nothing is
// refused for what a less urgent lane has sent.
type limiter struct {
	mu    sync.Mutex
	lanes [laneCount]allowance
	// latest keeps time from running backwards between callers, which the
	// library would count twice.
	latest time.Time
}

// allowance is one lane's tokens. A request larger than the burst passes when half
// the burst is free, and the lane then waits until it is paid for.
type allowance interface {
	// allows reports whether parts may pass, and otherwise the least time until they can.
	allows(parts int, now time.Time) (ok bool, wait time.Duration)
	charge(parts int, now time.Time)
}

func (a *Admission) newLimiter(tenant string, perSecond model.Rate) *limiter {
	l := new(limiter)
	for i := range l.lanes {
		if a.peers != nil {
			l.lanes[i] = newLease(tenant, perSecond, &a.peers.short)
		} else {
			l.lanes[i] = bucket{rate.NewLimiter(rate.Limit(perSecond), burstOf(perSecond))}
		}
	}
	return l
}

// take charges for all the accepted messages, or for none. A nil limiter has no limit.
func (l *limiter) take(decisions []Decision, now time.Time) (ok bool, wait time.Duration) {
	if l == nil {
		return true, 0
	}
	var own, owed demand
	for i := range decisions {
		if m := decisions[i].Message; m != nil {
			own.add(m)
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if now.After(l.latest) {
		l.latest = now
	}
	ok, sum := true, 0
	for i, lane := range l.lanes {
		sum += own[i]
		if owed[i] = sum; own[i] > 0 {
			allowed, until := lane.allows(sum, l.latest)
			ok, wait = ok && allowed, max(wait, until)
		}
	}
	for i, lane := range l.lanes {
		if ok && owed[i] > 0 {
			lane.charge(owed[i], l.latest)
		}
	}
	return ok, wait
}

// bucket is the allowance of a single node. Its burst is a second's worth, rounded up.
type bucket struct{ *rate.Limiter }

func burstOf(perSecond model.Rate) int { return int(math.Ceil(float64(perSecond))) }

func (b bucket) allows(parts int, now time.Time) (ok bool, wait time.Duration) {
	needed := float64(parts)
	if burst := b.Burst(); parts > burst {
		needed = float64(burst) / 2
	}
	wait = time.Duration(max(0, needed-b.TokensAt(now)) / float64(b.Limit()) * 1e9)
	return wait == 0, wait
}

func (b bucket) charge(parts int, now time.Time) {
	for burst := b.Burst(); parts > 0; parts -= burst {
		b.ReserveN(now, min(parts, burst))
	}
}
