package admission

import (
	"math"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/shortwire-sms/shortwire/internal/model"
)

// limiter keeps a tenant to its rate. A request larger than the burst passes
// when half the burst is free, and the tenant then waits until it is paid for.
type limiter interface {
	// take charges for parts, or reports false and charges nothing.
	take(parts int, now time.Time) bool
	// wait is the least time until take can succeed.
	wait(parts int, now time.Time) time.Duration
}

// bucket is the limiter of a single node. Its burst is a second's worth, rounded up.
type bucket struct {
	mu     sync.Mutex
	tokens *rate.Limiter
	burst  int
	// latest keeps time from running backwards between callers, which the
	// library would count twice.
	latest time.Time
}

func newBucket(perSecond model.Rate) *bucket {
	burst := burstOf(perSecond)
	return &bucket{tokens: rate.NewLimiter(rate.Limit(perSecond), burst), burst: burst}
}

func burstOf(perSecond model.Rate) int { return int(math.Ceil(float64(perSecond))) }

func (b *bucket) take(parts int, now time.Time) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if now.After(b.latest) {
		b.latest = now
	}
	if parts <= b.burst {
		return b.tokens.AllowN(b.latest, parts)
	}
	if b.tokens.TokensAt(b.latest) < float64(b.burst)/2 {
		return false
	}
	for ; parts > 0; parts -= b.burst {
		b.tokens.ReserveN(b.latest, min(parts, b.burst))
	}
	return true
}

func (b *bucket) wait(parts int, now time.Time) time.Duration {
	needed := float64(parts)
	if parts > b.burst {
		needed = float64(b.burst) / 2
	}
	return time.Duration(max(0, needed-b.tokens.TokensAt(now)) / float64(b.tokens.Limit()) * 1e9)
}

// lease is the limiter of a node in a cluster. It spends tokens that were taken
// ahead of time from the tenant's bucket in the store.
type lease struct {
	rate model.Rate
	// hold is how many tokens a node keeps in hand.
	hold int
	wake chan<- struct{}

	mu      sync.Mutex
	balance int
	// advanced is what the node began with and has yet to pay for.
	advanced int
}

func newLease(perSecond model.Rate, wake chan<- struct{}) *lease {
	hold := max(burstOf(perSecond)/4, min(burstOf(perSecond), 4))
	return &lease{rate: perSecond, hold: hold, wake: wake, balance: hold, advanced: hold}
}

func (l *lease) take(parts int, _ time.Time) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	half := (l.hold + 1) / 2
	if l.balance < min(parts, half) {
		return false
	}
	if l.balance >= half && l.balance-parts < half {
		select {
		case l.wake <- struct{}{}:
		default:
		}
	}
	l.balance -= parts
	return true
}

// wait knows only this node's debt, and not what the store has been charged.
func (l *lease) wait(int, time.Time) time.Duration {
	return time.Duration(float64(l.need().overdrawn) / float64(l.rate) * 1e9)
}

// need is what a lease asks of the store.
type need struct {
	// advanced and overdrawn are in use already, so they are charged whatever is left.
	advanced, overdrawn int
	wanted              int
}

func (l *lease) need() need {
	l.mu.Lock()
	defer l.mu.Unlock()
	return need{l.advanced, max(0, -l.balance), l.hold - max(0, l.balance)}
}

// draw meets a need from the shared bucket, which is kept as the time at which
// it will be full again. It returns the new such time, and the tokens to credit.
func (l *lease) draw(n need, full, now time.Time) (time.Time, int) {
	worth := func(tokens int) time.Duration { return time.Duration(float64(tokens) / float64(l.rate) * 1e9) }
	if full.Before(now) {
		full = now
	}
	full = full.Add(worth(n.advanced + n.overdrawn))
	// With what one node holds, the burst is a second's worth.
	depth := max(time.Second-worth(l.hold), worth(1))
	granted := min(n.wanted, max(0, int((depth-full.Sub(now)).Seconds()*float64(l.rate)+1e-6)))
	return full.Add(worth(granted)), n.overdrawn + granted
}

func (l *lease) credit(tokens int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.balance += tokens
	l.advanced = 0
}
