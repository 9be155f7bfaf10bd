package committer

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/shortwire-sms/shortwire/internal/engine/dispatch"
	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
)

// recentHalfLife is how quickly what a tenant has posted stops counting towards its share of the disk.
const recentHalfLife = time.Hour

// backlog counts what each tenant has waiting. It is safe for concurrent use.
type backlog struct {
	// total is the sum of every tenant's waiting.
	total atomic.Int64

	mu      sync.RWMutex
	tenants map[string]*tenantLoad
	halved  message.Time
}

type byClass [model.ClassCount]int64

func (b byClass) plus(other byClass) byClass {
	for class := range b {
		b[class] += other[class]
	}
	return b
}

// upTo sums a class and those above it.
func (b byClass) upTo(class model.Class) (sum int64) {
	for _, n := range b[:class+1] {
		sum += n
	}
	return sum
}

func (b byClass) sum() int64 { return b.upTo(model.ClassCount - 1) }

// tenantLoad is one tenant's records: those in the store's queues, those that it has posted and
// that have yet to be committed, and a decaying count of all that it has posted.
type tenantLoad struct{ queued, arriving, recent byClass }

func (h *tenantLoad) waiting() byClass { return h.queued.plus(h.arriving) }

// onDisk stands for the space that a tenant takes up, which the store does not keep by tenant.
func (h *tenantLoad) onDisk() byClass { return h.waiting().plus(h.recent) }

// countsAsWaiting leaves out what is only kept for an operator to see.
func countsAsWaiting(key *dispatch.Key) bool {
	return key.Tenant != "" && key.Kind != dispatch.SetAside
}

func (b *backlog) of(tenant string) *tenantLoad {
	h := b.tenants[tenant]
	if h == nil {
		h = new(tenantLoad)
		b.tenants[tenant] = h
	}
	return h
}

// expect counts submits from the moment they are posted, so that many at once cannot pass a limit together.
func (b *backlog) expect(t turn) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.of(t.tenant).arriving[t.class] += int64(t.size)
	b.total.Add(int64(t.size))
}

// settle replaces what was expected of a round's jobs by what it has moved in the queues.
func (b *backlog) settle(jobs []job, queues []*queue) {
	b.mu.Lock()
	defer b.mu.Unlock()
	var change int64
	for i := range jobs {
		if t := &jobs[i].turn; t.size > 0 && jobs[i].work != nil {
			h, size := b.of(t.tenant), int64(t.size)
			h.arriving[t.class] -= size
			h.recent[t.class] += size
			change -= size
		}
	}
	for _, q := range queues {
		if q.Work.moved != 0 && countsAsWaiting(&q.Key) {
			b.of(q.Tenant).queued[q.Class] += q.Work.moved
			change += q.Work.moved
		}
	}
	b.total.Add(change)
}

// recount takes the store's own depths, which include other nodes' work.
func (b *backlog) recount(queues []QueueState, now message.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	halvings := max(now.Sub(b.halved)/recentHalfLife, 0)
	b.halved = b.halved.Add(halvings * recentHalfLife)
	var total int64
	for _, h := range b.tenants {
		h.queued, total = byClass{}, total+h.arriving.sum()
		for class := range h.recent {
			h.recent[class] >>= halvings
		}
	}
	for i := range queues {
		if q := &queues[i]; countsAsWaiting(&q.Key) {
			b.of(q.Tenant).queued[q.Class] += q.Depth
			total += q.Depth
		}
	}
	b.total.Store(total)
}

// Each class may fill its percentage of a tenant's share.
var sharePercent = [model.ClassCount + 1]int64{model.OTP: 100, model.Transactional: 95, model.Marketing: 80}

// shareUse compares a tenant's use of the queues, or of the disk, with the others'.
type shareUse struct {
	// own is what counts against the tenant, and total is everybody's use.
	own, total int64
	// level is what the total would be if no tenant had more than own. So the tenant has
	// its max-min fair share of a capacity when level reaches that.
	level int64
}

// shareUseOf counts a tenant's lower classes only up to their percentage, so that
// they never take the part of its share that is kept for the class.
func (b *backlog) shareUseOf(tenant string, class model.Class, measure func(*tenantLoad) byClass) (s shareUse) {
	b.mu.RLock()
	defer b.mu.RUnlock()
	h := b.tenants[tenant]
	if h == nil {
		return s
	}
	used, kept := measure(h), sharePercent[class]-sharePercent[class+1]
	s.own = min(used.sum(), used.upTo(class)*sharePercent[class]/kept)
	for _, each := range b.tenants {
		n := measure(each).sum()
		s.total, s.level = s.total+n, s.level+min(n, s.own)
	}
	return s
}

// waiting returns how many records a tenant has waiting.
func (b *backlog) waiting(tenant string) int64 {
	b.mu.RLock()
	defer b.mu.RUnlock()
	if h := b.tenants[tenant]; h != nil {
		return h.waiting().sum()
	}
	return 0
}

// largest returns the tenant that has most waiting.
func (b *backlog) largest() (tenant string) {
	b.mu.RLock()
	defer b.mu.RUnlock()
	var most int64
	for id, h := range b.tenants {
		if n := h.waiting().sum(); n > most {
			tenant, most = id, n
		}
	}
	return tenant
}
