package dispatch

import (
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/priority"
)

// A pool that has been full this long with no outcome no longer holds up the
// other channels of its routes.
const stallAfter = 2 * time.Second

type tenantWay struct{ tenant, way string }

// pool is the links of one account, or of one way to one tenant.
type pool[L any] struct {
	// links holds those that have any credit.
	links []*Link[L]
	// elsewhere is set when another node has a connection of this account.
	elsewhere bool
	carrier   bool
	moved     message.Time
	next      dryRunnable[int]
}

// Link is one connection's credit.
type Link[L any] struct {
	Owner L

	pool *pool[L]
	// slot is its index in pool.links, while it has credit.
	slot, credit int
	load         dryRunnable[load]
}

type load struct {
	used, usedByOTP int
	// owed is each class's claim on its guaranteed share, in parts times Patience.
	owed [model.ClassCount]int
}

// OpenCarrier adds a link to an account, with no credit yet.
func (d *Dispatcher[W, L]) OpenCarrier(account string, owner L) *Link[L] {
	return d.accountPool(account).open(owner)
}

// OpenTenant adds a link to a tenant, with no credit yet.
func (d *Dispatcher[W, L]) OpenTenant(tenant, way string, owner L) *Link[L] {
	p := d.ways[tenantWay{tenant, way}]
	if p == nil {
		p = new(pool[L])
		d.ways[tenantWay{tenant, way}] = p
		if way != Webhook {
			d.bound[tenant] = append(d.bound[tenant], p)
		}
	}
	return p.open(owner)
}

func (d *Dispatcher[W, L]) accountPool(account string) *pool[L] {
	p := d.accounts[account]
	if p == nil {
		p = &pool[L]{carrier: true}
		d.accounts[account] = p
	}
	return p
}

func (p *pool[L]) up() bool { return len(p.links) > 0 }

func (p *pool[L]) open(owner L) *Link[L] { return &Link[L]{Owner: owner, pool: p} }

// SetCredit sets the most parts that a link may hold. With none it is down,
// and the dispatcher keeps no reference to it.
func (d *Dispatcher[W, L]) SetCredit(l *Link[L], credit int, now message.Time) {
	p, wasUp := l.pool, l.pool.up()
	switch {
	case credit > 0 && l.credit <= 0:
		l.slot, p.links = len(p.links), append(p.links, l)
		p.moved = now
	case credit <= 0 && l.credit > 0:
		last := len(p.links) - 1
		p.links[last].slot = l.slot
		p.links[l.slot], p.links[last] = p.links[last], nil
		p.links = p.links[:last]
	}
	l.credit = credit
	if wasUp != p.up() {
		d.generation++
	}
}

// Repay returns parts to a link's credit.
func (l *Link[L]) Repay(class model.Class, parts int, now message.Time) {
	l.load.real.used -= parts
	if class == model.OTP {
		l.load.real.usedByOTP -= parts
	}
	l.pool.moved = now
}

// room reports whether the link takes another delivery of a class. A long message
// may overdraw it, so the top class has its small reserve whatever is in use.
func (l *Link[L]) room(class model.Class, p pass) bool {
	now := l.load.in(p.dryRun)
	if p.owedOnly && now.owed[class] < priority.Patience {
		return false
	}
	reserve := 0
	if l.pool.carrier && l.credit > 1 {
		reserve = max(1, l.credit/16)
	}
	if class == model.OTP {
		return now.used < l.credit || now.usedByOTP < reserve
	}
	return now.used < l.credit-reserve
}

func (l *Link[L]) claim(class model.Class, parts int, p pass) {
	now := l.load.in(p.dryRun)
	if now.used == 0 && p.dryRun == 0 {
		l.pool.moved = p.now
	}
	now.used += parts
	if class == model.OTP {
		now.usedByOTP += parts
	}
	now.owed[class] = max(0, now.owed[class]-parts*priority.Patience)
	// The cap stops a class that was absent from taking over when it returns.
	for lower := class + 1; lower < model.ClassCount; lower++ {
		now.owed[lower] = min(now.owed[lower]+parts, l.credit+priority.Patience)
	}
}

// free returns the pool's next link with room, in turn.
func (p *pool[L]) free(class model.Class, in pass) *Link[L] {
	next := p.next.in(in.dryRun)
	for range p.links {
		if *next++; *next >= len(p.links) {
			*next = 0
		}
		if l := p.links[*next]; l.room(class, in) {
			return l
		}
	}
	return nil
}

// dryRunnable is state with a scratch copy, so that a dry run can run the real
// scheduler and leave no trace. Dry run 0 is the real thing.
type dryRunnable[T any] struct {
	real, scratch T
	dryRun        uint64
}

func (r *dryRunnable[T]) in(dryRun uint64) *T {
	if dryRun == 0 {
		return &r.real
	}
	if r.dryRun != dryRun {
		r.scratch, r.dryRun = r.real, dryRun
	}
	return &r.scratch
}
