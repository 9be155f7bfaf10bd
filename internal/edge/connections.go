package edge

import (
	"container/list"
	"sync"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/time/rate"

	"github.com/shortwire-sms/shortwire/internal/telemetry"
)

const (
	// spareDescriptors are for logs, listeners, Consul, certificates and uploads.
	spareDescriptors = 64
	// What an idle session costs, and an HTTP connection at worst, in bytes.
	sessionMemory = 8 << 10
	httpMemory    = 48 << 10

	// Strangers always have a quarter of the room, up to keptForStrangers, and never more than maxStrangers.
	keptForStrangers = 1024
	maxStrangers     = 4096
	// minRoom keeps the ports usable under a limit that is too low for all the rest.
	minRoom = 16
	// A stranger has at least grace to say who it is.
	grace = 200 * time.Millisecond
)

// Connections bounds those that the node accepts, on all its ports together. Each
// begins as a stranger's, and counts as a tenant's once that has said who it is.
type Connections struct {
	machine      telemetry.Limits
	known        *Budget
	sessionBytes *Budget
	report       *telemetry.Bound
	noisy        zerolog.Logger
	// discards paces the reading of bodies that were refused.
	discards *rate.Limiter

	mu   sync.Mutex
	room int64
	// strangers has arrivals, oldest first.
	strangers list.List
}

type arrival struct {
	conn *Conn
	at   time.Time
}

func newConnections(machine telemetry.Limits, sessionBytes *Budget, m *telemetry.Metrics, log zerolog.Logger) *Connections {
	cs := &Connections{
		machine: machine, known: newBudget(m, "connections", 0, 0), sessionBytes: sessionBytes,
		noisy:    log.Sample(&zerolog.BurstSampler{Burst: 1, Period: time.Second}),
		discards: rate.NewLimiter(discardRate, discardRate/8),
	}
	cs.KeepForCarriers(0)
	cs.report = m.Bound("strangers", func() (used, limit int64) {
		cs.mu.Lock()
		defer cs.mu.Unlock()
		return int64(cs.strangers.Len()), cs.strangerLimit()
	})
	return cs
}

// KeepForCarriers sets how many descriptors the links that the configuration asks for may need.
func (cs *Connections) KeepForCarriers(descriptors int) {
	m := cs.machine
	free := m.Descriptors - m.StoreDescriptors() - m.WebhookDescriptors() - spareDescriptors - min(descriptors, m.Descriptors/2)
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.room = max(min(int64(free), cs.memory()/sessionMemory), minRoom)
	cs.known.resize(cs.room - min(cs.room/4, keptForStrangers))
}

func (cs *Connections) memory() int64 { return cs.machine.Memory / 4 }

// httpWeight is 1, unless memory is scarcer than descriptors.
func (cs *Connections) httpWeight() int64 { return (httpMemory*cs.room-1)/cs.memory() + 1 }

func (cs *Connections) strangerLimit() int64 {
	known, _ := cs.known.usage()
	return max(min(cs.room-known, cs.memory()/2/httpMemory, maxStrangers), minRoom/4)
}

// tryAdmit makes c a stranger's connection, in place of the oldest if there is no room.
// It reports false while that one is within its grace.
func (cs *Connections) tryAdmit(c *Conn) bool {
	now := time.Now()
	cs.mu.Lock()
	var evicted *Conn
	if int64(cs.strangers.Len()) >= cs.strangerLimit() {
		if evicted = cs.dismissOldest(now); evicted == nil {
			cs.mu.Unlock()
			return false
		}
	}
	c.stranger = cs.strangers.PushBack(arrival{c, now})
	cs.mu.Unlock()
	cs.evict(evicted)
	return true
}

// endGrace makes a stranger that has been refused the first to give up its place.
func (cs *Connections) endGrace(c *Conn) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if c.stranger != nil {
		c.stranger.Value = arrival{conn: c}
		cs.strangers.MoveToFront(c.stranger)
	}
}

// shed frees a descriptor, if a stranger has one.
func (cs *Connections) shed() {
	cs.mu.Lock()
	evicted := cs.dismissOldest(time.Now())
	cs.mu.Unlock()
	cs.evict(evicted)
}

func (cs *Connections) dismissOldest(now time.Time) *Conn {
	for place := cs.strangers.Front(); place != nil; place = place.Next() {
		a := place.Value.(arrival)
		if now.Sub(a.at) < grace {
			break
		}
		// Recent use does not spare a stranger, as it does a buffer.
		a.conn.claim.state.CompareAndSwap(recentlyUsed, idle)
		if a.conn.claim.dismissIfIdle() {
			cs.forget(a.conn)
			return a.conn
		}
	}
	return nil
}

func (cs *Connections) evict(stranger *Conn) {
	if stranger != nil {
		cs.report.Refuse(Strangers)
		stranger.Evict()
	}
}

func (cs *Connections) forget(c *Conn) {
	if c.stranger != nil {
		cs.strangers.Remove(c.stranger)
		c.stranger = nil
	}
}
