package edge

import (
	"sync"

	"github.com/shortwire-sms/shortwire/internal/telemetry"
)

// Budget shares out something that a client can hold for as long as it likes. When
// it is full, room is taken from the tenant that holds the most, which a semaphore
// cannot do.
type Budget struct {
	report *telemetry.Bound

	mu sync.Mutex
	// share is the most for one tenant.
	limit, share, used int64
	holders            map[string]*holder
}

// holder is one tenant's part of a budget.
type holder struct {
	budget *Budget
	tenant string
	used   int64
	// claims is the head of a ring of those that hold anything, oldest first.
	claims Claim
}

func newBudget(m *telemetry.Metrics, name string, limit, share int64) *Budget {
	b := &Budget{limit: limit, share: share, holders: map[string]*holder{}}
	b.report = m.Bound(name, b.usage)
	return b
}

func (b *Budget) usage() (used, limit int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.used, b.limit
}

func (b *Budget) resize(limit int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.limit, b.share = limit, limit
}

// Open returns a tenant's claim, which holds nothing yet.
func (b *Budget) Open(tenant string, owner Evicter) *Claim {
	return &Claim{holder: b.holderOf(tenant), owner: owner}
}

func (b *Budget) holderOf(tenant string) *holder {
	b.mu.Lock()
	defer b.mu.Unlock()
	h := b.holders[tenant]
	if h == nil {
		h = &holder{budget: b, tenant: tenant}
		h.claims.before, h.claims.after = &h.claims, &h.claims
		b.holders[tenant] = h
	}
	return h
}

// makeRoom reports whether h may have n more, and returns the claims that it ended for that.
func (b *Budget) makeRoom(h *holder, n int64) (evicted []*Claim, ok bool) {
	for b.used+n > b.limit || h.used+n > b.share {
		over := b.largest()
		if h.used+n > b.share || over.used <= h.used+n {
			// Strangers are many clients, so a new one takes the place of an old one.
			if over = h; h.tenant != Strangers {
				return evicted, false
			}
		}
		victim := over.dismissIdlest()
		if victim == nil {
			// Pinned claims end soon, and their tenant is the one that is refused next.
			return evicted, over != h && b.used+n <= b.limit+b.limit/8
		}
		victim.change(-victim.size)
		evicted = append(evicted, victim)
	}
	return evicted, true
}

func (b *Budget) largest() (largest *holder) {
	for _, h := range b.holders {
		if largest == nil || h.used > largest.used {
			largest = h
		}
	}
	return largest
}

// dismissIdlest goes round the claims as the clock algorithm does, so that using
// one costs no lock. It returns nil when all are pinned.
func (h *holder) dismissIdlest() *Claim {
	head := &h.claims
	for range 2 {
		for last := head.before; last != head; {
			c := head.after
			if c.dismissIfIdle() {
				return c
			}
			c.unlink()
			if c.link(); c == last {
				break
			}
		}
	}
	return nil
}
