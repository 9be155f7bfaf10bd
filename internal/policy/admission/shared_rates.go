package admission

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/store"
)

const (
	leaseInterval = 50 * time.Millisecond
	// leaseTries bounds the repeats when nodes draw on one bucket together.
	leaseTries = 4
	ratePrefix = "rate/"
)

// lease is the allowance of a node in a cluster. It spends tokens that were taken
// ahead of time from the tenant's bucket in the store.
type lease struct {
	rate model.Rate
	// hold is how many tokens a node keeps in hand.
	hold   int
	tenant string
	short  *shortLeases

	mu      sync.Mutex
	balance int
	// advanced is what the node began with and has yet to pay for.
	advanced int
}

func newLease(tenant string, perSecond model.Rate, short *shortLeases) *lease {
	hold := max(burstOf(perSecond)/4, min(burstOf(perSecond), 4))
	return &lease{rate: perSecond, hold: hold, tenant: tenant, short: short, balance: hold, advanced: hold}
}

func (l *lease) half() int { return (l.hold + 1) / 2 }

// allows knows only this node's debt, and not what the store has been charged.
func (l *lease) allows(parts int, _ time.Time) (ok bool, wait time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.balance >= min(parts, l.half()), time.Duration(float64(max(0, -l.balance)) / float64(l.rate) * 1e9)
}

func (l *lease) charge(parts int, _ time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.short.add(l.tenant)
	if l.balance >= l.half() && l.balance-parts < l.half() {
		select {
		case l.short.wake <- struct{}{}:
		default:
		}
	}
	l.balance -= parts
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

// shortLeases lists the tenants whose leases may need renewal, so that idle tenants cost nothing.
type shortLeases struct {
	// wake asks for a renewal before the next interval.
	wake chan struct{}

	mu      sync.Mutex
	tenants map[string]struct{}
}

func (s *shortLeases) add(tenant string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tenants[tenant] = struct{}{}
}

func (s *shortLeases) take() (tenants map[string]struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	tenants, s.tenants = s.tenants, map[string]struct{}{}
	return tenants
}

func (p *peers) leaseRates(ctx context.Context, current *atomic.Pointer[policy]) {
	var latest *policy
	p.repeat(ctx, leaseInterval, p.short.wake, "cannot renew tenants' rates", func() error {
		if now := current.Load(); now != latest {
			latest = now
			for t := range latest.tenants.Values {
				if t.limiter != nil && renewalOf(t.limiter) != nil { // A new lease begins in debt.
					p.short.add(t.ID)
				}
			}
		}
		for range leaseTries {
			if err := p.renew(ctx, latest); !errors.Is(err, store.ErrConflict) {
				return err
			}
		}
		return nil
	})
}

// renewal tops up one tenant's leases.
type renewal [laneCount]struct {
	lease  *lease
	need   need
	tokens int
}

// renewalOf returns nil when no lease is short.
func renewalOf(l *limiter) *renewal {
	var r renewal
	short := false
	for i, lane := range l.lanes {
		r[i].lease = lane.(*lease)
		r[i].need = r[i].lease.need()
		short = short || r[i].need != need{}
	}
	if !short {
		return nil
	}
	return new(r)
}

// draw changes the tenant's entry, which has the time at which each lane's bucket will
// be full again. It reports whether anything was drawn.
func (r *renewal) draw(entry *store.Entry, now time.Time) (drawn bool) {
	stored := bytes.NewReader(entry.Value)
	entry.Value = nil
	for i := range r {
		was, _ := binary.ReadVarint(stored) // A new entry's buckets are full.
		var full time.Time
		full, r[i].tokens = r[i].lease.draw(r[i].need, time.Unix(0, was), now)
		entry.Value, entry.Expires = binary.AppendVarint(entry.Value, full.UnixNano()), max(entry.Expires, full.Add(time.Hour).Unix())
		drawn = drawn || r[i].tokens+r[i].need.advanced > 0
	}
	return drawn
}

// renew tops up every lease that is short, in one read and one write.
func (p *peers) renew(ctx context.Context, current *policy) error {
	var renewals []*renewal
	var keys []store.Key
	for id := range p.short.take() {
		t := current.tenants.Get(id)
		if t == nil || t.limiter == nil {
			continue
		}
		if r := renewalOf(t.limiter); r != nil {
			p.short.add(id) // It stays listed until it is seen to need nothing.
			renewals, keys = append(renewals, r), append(keys, store.Key{Space: store.Cluster, Name: ratePrefix + t.ID})
		}
	}
	if len(keys) == 0 {
		return nil
	}
	entries, err := p.store.Entries(ctx, keys)
	if err != nil {
		return err
	}
	var batch store.Batch
	for i, entry := range entries {
		if entry.Key = keys[i]; renewals[i].draw(&entry, time.Now()) {
			batch.Entries = append(batch.Entries, store.EntryWrite{Entry: entry, Checked: true})
		}
	}
	if err := p.write(ctx, &batch); err != nil {
		return err
	}
	for _, r := range renewals {
		for _, lane := range r {
			lane.lease.credit(lane.tokens)
		}
	}
	return nil
}
