package edge

import "sync/atomic"

// Evicter owns a claim that a budget may take back.
type Evicter interface {
	// Evict makes the owner let go of what it claimed. It must not block.
	Evict()
}

// Claim is what one connection or request holds of a budget. A nil one has no bound.
type Claim struct {
	holder *holder
	owner  Evicter
	state  atomic.Uint32

	// The budget's lock guards these.
	size          int64
	before, after *Claim
}

// The states of a claim.
const (
	idle uint32 = iota
	recentlyUsed
	pinned
	ended
)

// Add changes the claim by n, at the cost of a tenant that holds more if need be. It
// reports false, and counts a refusal, when there is no room for this tenant.
func (c *Claim) Add(n int64) bool {
	if c == nil || n == 0 {
		return true
	}
	b := c.holder.budget
	b.mu.Lock()
	if c.Ended() {
		b.mu.Unlock()
		return false
	}
	evicted, ok := c.add(n)
	b.mu.Unlock()
	for _, victim := range evicted {
		b.report.Refuse(victim.holder.tenant)
		victim.owner.Evict()
	}
	if !ok {
		b.report.Refuse(c.holder.tenant)
	}
	return ok
}

func (c *Claim) add(n int64) (evicted []*Claim, ok bool) {
	// What is too large for any share may still have a whole one.
	if n = min(n, c.holder.budget.share-c.size); n > 0 {
		if evicted, ok = c.holder.budget.makeRoom(c.holder, n); !ok || c.Ended() {
			return evicted, false
		}
	}
	c.change(max(n, -c.size))
	return evicted, true
}

// Borrow is Add for what the owner can do without. It succeeds only while most of the budget is free.
func (c *Claim) Borrow(n int64) bool {
	if c == nil {
		return true
	}
	b := c.holder.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	if c.Ended() || b.used+n > b.limit/4 {
		return false
	}
	c.change(n)
	return true
}

// Close gives everything back, for good. It may be called twice.
func (c *Claim) Close() {
	if c == nil {
		return
	}
	b := c.holder.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	c.state.Store(ended)
	c.change(-c.size)
}

// Ended reports whether the claim has been closed or evicted.
func (c *Claim) Ended() bool { return c != nil && c.state.Load() == ended }

// Pin keeps the claim from eviction until Unpin. It reports false if that is too late.
func (c *Claim) Pin() bool {
	for c != nil {
		if state := c.state.Load(); state == ended || c.state.CompareAndSwap(state, pinned) {
			return state != ended
		}
	}
	return true
}

// Unpin lets the claim be evicted, after those that have been idle for longer.
func (c *Claim) Unpin() {
	if c != nil {
		c.state.CompareAndSwap(pinned, recentlyUsed)
	}
}

// dismissIfIdle passes over a claim that was used since it was last asked.
func (c *Claim) dismissIfIdle() bool {
	return !c.state.CompareAndSwap(recentlyUsed, idle) && c.state.CompareAndSwap(idle, ended)
}

func (c *Claim) change(n int64) {
	switch {
	case n == 0:
	case c.size == 0:
		c.link()
	case c.size == -n:
		c.unlink()
	}
	c.size += n
	c.holder.used += n
	c.holder.budget.used += n
}

func (c *Claim) link() {
	head := &c.holder.claims
	c.before, c.after = head.before, head
	head.before.after, head.before = c, c
}

func (c *Claim) unlink() {
	c.before.after, c.after.before = c.after, c.before
	c.before, c.after = nil, nil
}
