package actors

import (
	"net/netip"
	"sync"
	"time"
)

const (
	// The answer to a bad login waits firstPenalty, doubled for each earlier one
	// from the same address, up to maxPenalty.
	firstPenalty = 100 * time.Millisecond
	maxPenalty   = 5 * time.Second
	// An address is forgotten after penaltyMemory without a bad login.
	penaltyMemory   = 10 * time.Minute
	maxBadAddresses = 10_000
)

// badLogins has the latest bad login on a port from each address.
type badLogins struct {
	mu     sync.Mutex
	latest map[netip.Addr]badLogin
}

type badLogin struct {
	at      time.Time
	penalty time.Duration
}

// penalise returns how long the answer to a bad login must wait. A good login
// never waits, so a neighbour behind the same address is not locked out.
func (o *badLogins) penalise(from netip.Addr, now time.Time) time.Duration {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.latest == nil || len(o.latest) >= maxBadAddresses {
		o.latest = map[netip.Addr]badLogin{}
	}
	penalty := firstPenalty
	if last := o.latest[from]; now.Sub(last.at) < penaltyMemory {
		penalty = min(2*last.penalty, maxPenalty)
	}
	o.latest[from] = badLogin{now, penalty}
	return penalty
}
