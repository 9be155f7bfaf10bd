package telemetry

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/VictoriaMetrics/metrics"
)

// pressureLasts is how long after it was last refused or held back a tenant counts as pressing.
const pressureLasts = time.Minute

// Bound reports on the limit of one shared resource. Its owner enforces the limit.
type Bound struct {
	name  string
	scope *Scope

	mu      sync.Mutex
	tenants map[string]*pressing
}

type pressing struct {
	Pressure
	refusals *metrics.Counter
}

// Pressure is a tenant that wants more of a resource than its share.
type Pressure struct {
	Bound string
	// Tenant is a tenant's name, or empty for clients that have not said who they are.
	Tenant       string
	Since, Until time.Time
	// Refusals are counted from Since. There are none when the tenant was only made to wait.
	Refusals int
}

// Bound returns the bound of a name, such as request_bytes. read is called at each
// scrape and must not block; it replaces any earlier one.
func (m *Metrics) Bound(name string, read func() (used, limit int64)) *Bound {
	m.mu.Lock()
	b := m.bounds[name]
	if b == nil {
		b = &Bound{name: name, scope: m.Scope("bound", name), tenants: map[string]*pressing{}}
		m.bounds[name] = b
	}
	m.mu.Unlock()
	b.scope.Counter("bound_refusals_total", "tenant", "") // So that the family exists before any refusal.
	b.scope.Gauge("bound_used", func() float64 { used, _ := read(); return float64(used) })
	b.scope.Gauge("bound_limit", func() float64 { _, limit := read(); return float64(limit) })
	return b
}

// Refuse counts one refusal to a tenant, given by name, and shows it as pressing.
func (b *Bound) Refuse(tenant string) { b.note(tenant, 1) }

// Press shows a tenant as pressing when it is made to wait, and not refused.
func (b *Bound) Press(tenant string) { b.note(tenant, 0) }

func (b *Bound) note(tenant string, refusals int) {
	now := time.Now()
	b.mu.Lock()
	defer b.mu.Unlock()
	p := b.tenants[tenant]
	if p == nil {
		p = &pressing{refusals: b.scope.Counter("bound_refusals_total", "tenant", tenant)}
		b.tenants[tenant] = p
	}
	if !p.lasts(now) {
		p.Pressure = Pressure{Bound: b.name, Tenant: tenant, Since: now}
	}
	p.Until = now
	p.Refusals += refusals
	p.refusals.Add(refusals)
}

func (p *Pressure) lasts(now time.Time) bool { return now.Sub(p.Until) < pressureLasts }

// Pressures returns who has pressed on which bound in the last minute, the most refused first.
func (m *Metrics) Pressures() []Pressure {
	m.mu.Lock()
	bounds := slices.Collect(maps.Values(m.bounds))
	m.mu.Unlock()
	var found []Pressure
	now := time.Now()
	for _, b := range bounds {
		b.mu.Lock()
		for _, p := range b.tenants {
			if p.lasts(now) {
				found = append(found, p.Pressure)
			}
		}
		b.mu.Unlock()
	}
	slices.SortFunc(found, func(a, b Pressure) int {
		return cmp.Or(b.Refusals-a.Refusals, cmp.Compare(a.Bound, b.Bound), cmp.Compare(a.Tenant, b.Tenant))
	})
	return found
}
