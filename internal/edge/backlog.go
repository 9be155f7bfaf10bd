package edge

import (
	"sync/atomic"

	"github.com/shortwire-sms/shortwire/internal/telemetry"
)

// Backlog bounds, without a lock, what drains by itself. A tenant may have as much as
// is still free, so the one that has the most is the first to be refused.
type Backlog struct {
	report *telemetry.Bound
	limit  int64
	used   atomic.Int64
}

// Portion is one tenant's part of a Backlog.
type Portion struct{ used atomic.Int64 }

func newBacklog(m *telemetry.Metrics, name string, limit int64) *Backlog {
	b := &Backlog{limit: limit}
	b.report = m.Bound(name, func() (int64, int64) { return b.used.Load(), limit })
	return b
}

// Admits reports whether a tenant may add to its portion, and counts a refusal if not.
func (b *Backlog) Admits(tenant string, p *Portion) bool {
	if p.used.Load()+b.used.Load() < b.limit {
		return true
	}
	b.report.Refuse(tenant)
	return false
}

// Add changes a portion by n.
func (b *Backlog) Add(p *Portion, n int) {
	p.used.Add(int64(n))
	b.used.Add(int64(n))
}
