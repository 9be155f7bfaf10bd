package actors

import (
	"container/list"
	"context"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/shortwire-sms/shortwire/config"
)

const (
	// lobbySize is the most connections of one port that have yet to log in.
	lobbySize = 1024
	// When the lobby is full, the oldest guest makes room once it has had lobbyGrace.
	lobbyGrace = time.Second
	lobbyPoll  = 5 * time.Millisecond

	// The answer to a bad login waits firstPenalty, doubled for each earlier one
	// from the same address, up to maxPenalty.
	firstPenalty = 100 * time.Millisecond
	maxPenalty   = 5 * time.Second
	// An address is forgiven after penaltyMemory without a bad login.
	penaltyMemory = 10 * time.Minute
	maxOffenders  = 10_000
)

// lobby bounds the connections that have yet to log in, so that silent ones
// cannot keep out a peer that logs in promptly.
type lobby struct {
	mu        sync.Mutex
	guests    list.List
	offenders map[netip.Addr]offence
}

// guest is a connection that has yet to log in.
type guest struct {
	conn    net.Conn
	arrived time.Time
	place   *list.Element
	// ctx ends when the guest is turned out.
	ctx     context.Context
	turnOut context.CancelFunc
}

type offence struct {
	at      time.Time
	penalty time.Duration
}

// enter waits for room. Meanwhile further connections wait in the system's backlog.
func (l *lobby) enter(ctx context.Context, conn net.Conn) *guest {
	g := &guest{conn: conn}
	g.ctx, g.turnOut = context.WithCancel(ctx)
	for !l.seat(g) {
		time.Sleep(lobbyPoll)
	}
	return g
}

func (l *lobby) seat(g *guest) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	g.arrived = time.Now()
	if l.guests.Len() >= lobbySize {
		oldest := l.guests.Front().Value.(*guest)
		if g.arrived.Sub(oldest.arrived) < lobbyGrace {
			return false
		}
		l.guests.Remove(oldest.place)
		oldest.turnOut()
	}
	g.place = l.guests.PushBack(g)
	return true
}

func (l *lobby) leave(g *guest) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.guests.Remove(g.place)
	g.turnOut()
}

// penalise returns how long the answer to a bad login must wait. A good login
// never waits, so a neighbour behind the same address is not locked out.
func (l *lobby) penalise(from netip.Addr, now time.Time) time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.offenders == nil || len(l.offenders) >= maxOffenders {
		l.offenders = map[netip.Addr]offence{}
	}
	penalty := firstPenalty
	if last := l.offenders[from]; now.Sub(last.at) < penaltyMemory {
		penalty = min(2*last.penalty, maxPenalty)
	}
	l.offenders[from] = offence{now, penalty}
	return penalty
}

// connectionCounts counts each tenant's connections on this node.
type connectionCounts struct {
	mu   sync.Mutex
	open map[string]int
}

func (c *connectionCounts) add(tenant string, n, limit int) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if limit > 0 && c.open[tenant]+n > limit {
		return false
	}
	if c.open == nil {
		c.open = map[string]int{}
	}
	if c.open[tenant] += n; c.open[tenant] == 0 {
		delete(c.open, tenant)
	}
	return true
}

// reserve counts a new connection of a tenant, or of a carrier when tenant is
// nil. release never blocks.
func (g *Gateway) reserve(tenant *config.Tenant) (release func(), ok bool) {
	if tenant == nil {
		return func() {}, true
	}
	id := tenant.ID
	if shared := g.env.ReserveConnection; shared != nil {
		free, ok := shared(id, tenant.MaxConnections)
		return func() { go free() }, ok
	}
	return func() { g.tenantConnections.add(id, -1, 0) }, g.tenantConnections.add(id, 1, tenant.MaxConnections)
}
