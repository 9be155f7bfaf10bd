package edge

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/shortwire-sms/shortwire/internal/telemetry"
)

// patience is the longest wait for a turn.
const patience = 10 * time.Second

// ErrNoTurn means that a tenant has too much work of one kind waiting.
var ErrNoTurn = errors.New("too many such requests are waiting")

// Turns bounds work that ends by itself. Each tenant waits in a line of its own, and
// only its share of that line waits for the node's places, so tenants alternate.
type Turns struct {
	turnRules
	report *telemetry.Bound
	node   *semaphore.Weighted
	taken  atomic.Int64

	mu    sync.Mutex
	lines map[string]*line
}

type turnRules struct {
	// A tenant may have share of the places, and so many more requests waiting.
	places, share, waiting int
	// After a turn longer than restAfter, a tenant that has more waiting leaves
	// the place for as long again. So it cannot keep a core to itself.
	restAfter time.Duration
}

type line struct {
	places *semaphore.Weighted
	// length counts those that wait and those that have their turn.
	length atomic.Int64
}

// Turn is one place. The zero value is none.
type Turn struct {
	turns *Turns
	line  *line
	began time.Time
}

func newTurns(m *telemetry.Metrics, name string, rules turnRules) *Turns {
	t := &Turns{turnRules: rules, node: semaphore.NewWeighted(int64(rules.places)), lines: map[string]*line{}}
	t.report = m.Bound(name, func() (used, limit int64) { return t.taken.Load(), int64(rules.places) })
	return t
}

// Take waits for a tenant's turn. It fails with ErrNoTurn, or with ctx's error.
func (t *Turns) Take(ctx context.Context, tenant string) (Turn, error) {
	l := t.lineOf(tenant)
	if l.length.Add(1) <= int64(t.share+t.waiting) && t.await(ctx, l) {
		t.taken.Add(1)
		return Turn{t, l, time.Now()}, nil
	}
	if l.length.Add(-1); ctx.Err() != nil {
		return Turn{}, ctx.Err()
	}
	t.report.Refuse(tenant)
	return Turn{}, ErrNoTurn
}

func (t *Turns) await(ctx context.Context, l *line) bool {
	deadline := time.Now().Add(patience)
	if !acquire(ctx, l.places, deadline) {
		return false
	}
	if !acquire(ctx, t.node, deadline) {
		l.places.Release(1)
		return false
	}
	return true
}

func acquire(ctx context.Context, places *semaphore.Weighted, deadline time.Time) bool {
	if places.TryAcquire(1) {
		return true
	}
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	return places.Acquire(ctx, 1) == nil
}

func (t *Turns) lineOf(tenant string) *line {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.lines[tenant] == nil {
		t.lines[tenant] = &line{places: semaphore.NewWeighted(int64(t.share))}
	}
	return t.lines[tenant]
}

// End gives the place back. It may be called twice.
func (turn *Turn) End() {
	t, l := turn.turns, turn.line
	if t == nil {
		return
	}
	turn.turns = nil
	t.taken.Add(-1)
	t.node.Release(1)
	others := l.length.Add(-1)
	if took := time.Since(turn.began); took > t.restAfter && others >= int64(t.share) {
		time.AfterFunc(took, func() { l.places.Release(1) })
	} else {
		l.places.Release(1)
	}
}
