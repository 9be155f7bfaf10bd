package actors

import (
	"container/list"
	"context"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
)

const (
	// maxPendingLogins is the most connections of one port that have yet to log in.
	maxPendingLogins = 1024
	// When a port has maxPendingLogins, the oldest is closed once it has had loginGrace.
	loginGrace = time.Second
	// roomPoll spaces the tries of a new connection to find room.
	roomPoll = 5 * time.Millisecond

	// The answer to a bad login waits firstPenalty, doubled for each earlier one
	// from the same address, up to maxPenalty.
	firstPenalty = 100 * time.Millisecond
	maxPenalty   = 5 * time.Second
	// An address is forgiven after penaltyMemory without a bad login.
	penaltyMemory = 10 * time.Minute
	maxOffenders  = 10_000
)

// pendingLogins bounds the connections that have yet to log in, so that silent ones
// cannot keep out a peer that logs in promptly.
type pendingLogins struct {
	mu        sync.Mutex
	waiting   list.List
	offenders map[netip.Addr]offence
}

// pendingLogin is a connection that has yet to log in.
type pendingLogin struct {
	conn    net.Conn
	arrived time.Time
	place   *list.Element
	// ctx ends when the connection must make room, or its port closes.
	ctx    context.Context
	cancel context.CancelFunc
}

type offence struct {
	at      time.Time
	penalty time.Duration
}

// add waits for room. Meanwhile further connections wait in the system's backlog.
func (l *pendingLogins) add(ctx context.Context, conn net.Conn) *pendingLogin {
	login := &pendingLogin{conn: conn}
	login.ctx, login.cancel = context.WithCancel(ctx)
	for !l.tryAdd(login) {
		time.Sleep(roomPoll)
	}
	return login
}

func (l *pendingLogins) tryAdd(login *pendingLogin) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	login.arrived = time.Now()
	if l.waiting.Len() >= maxPendingLogins {
		oldest := l.waiting.Front().Value.(*pendingLogin)
		if login.arrived.Sub(oldest.arrived) < loginGrace {
			return false
		}
		l.waiting.Remove(oldest.place)
		oldest.cancel()
	}
	login.place = l.waiting.PushBack(login)
	return true
}

func (l *pendingLogins) remove(login *pendingLogin) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.waiting.Remove(login.place)
	login.cancel()
}

// penalise returns how long the answer to a bad login must wait. A good login
// never waits, so a neighbour behind the same address is not locked out.
func (l *pendingLogins) penalise(from netip.Addr, now time.Time) time.Duration {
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
func (g *Gateway) reserve(tenant *model.Tenant) (release func(), ok bool) {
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
