package edge

import (
	"sync"

	"github.com/shortwire-sms/shortwire/internal/telemetry"
)

// Places bounds work that lasts, and whose owner keeps the line of those who wait. A tenant may have one.
type Places struct {
	report *telemetry.Bound
	limit  int

	mu    sync.Mutex
	taken map[string]bool
}

// uploadMemory is what reading one large workbook may take.
const uploadMemory = 64 << 20

// newUploadPlaces returns as many as fit an eighth of memory.
func newUploadPlaces(m *telemetry.Metrics, name string, machine telemetry.Limits, most int64) *Places {
	p := &Places{limit: int(min(max(machine.Memory/8/uploadMemory, 2), most)), taken: map[string]bool{}}
	p.report = m.Bound(name, func() (used, limit int64) {
		p.mu.Lock()
		defer p.mu.Unlock()
		return int64(len(p.taken)), int64(p.limit)
	})
	return p
}

// Take reports whether the tenant has been given a place. If none is free, it is shown as waiting.
func (p *Places) Take(tenant string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.taken[tenant]:
		return false
	case len(p.taken) == p.limit:
		p.report.Press(tenant)
		return false
	}
	p.taken[tenant] = true
	return true
}

// Leave gives a tenant's place back.
func (p *Places) Leave(tenant string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.taken, tenant)
}
