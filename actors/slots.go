package actors

import (
	"context"
	"maps"
	"net"
	"slices"
	"sync"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/transport"
)

// Hold gives the slots of a carrier's account, numbered from 0, that this node
// may open. A session whose slot is taken away drains first. The node's share of
// the account's rate follows the sending slots that it holds.
// Here and in Open and Bound, channel and account are the halves of the account's id.
func (g *Gateway) Hold(channel, account string, slots []int) {
	g.slots.hold(carrierSlots(model.AccountPath(channel, account)), slices.Clone(slots))
}

// Open returns the slots that are held, and those whose socket may still be open.
func (g *Gateway) Open(channel, account string) []int {
	return g.slots.inUse(carrierSlots(model.AccountPath(channel, account)))
}

// Bound returns how many of an account's slots are logged in, or resting idle.
func (g *Gateway) Bound(channel, account string) (count int) {
	g.slots.change(carrierSlots(model.AccountPath(channel, account)), func(slots *accountSlots) {
		if slots.owner != nil {
			count = int(slots.owner.up.Load())
		}
	})
	return count
}

// Fence resets the socket and ends the dial of every carrier slot before it
// returns, and gives up every slot. It waits for no actor. Connections that
// carriers have opened to us are closed just after.
func (g *Gateway) Fence() { g.slots.fence() }

// slot is the right to one connection that we dial.
type slot struct {
	number int
	// ctx ends when the slot is fenced or released.
	ctx    context.Context
	cancel context.CancelFunc

	mu   sync.Mutex
	conn net.Conn
}

// attach puts a new connection within reach of the fence. dial is the context,
// derived from the slot's, under which it was made.
func (s *slot) attach(dial context.Context, conn net.Conn) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := dial.Err(); err != nil {
		transport.Abort(conn)
		return err
	}
	s.conn = conn
	return nil
}

func (s *slot) revoke() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cancel()
	if s.conn != nil {
		transport.Abort(s.conn)
	}
}

func (s *slot) revoked() bool { return s.ctx.Err() != nil }

// slotTable says which connections may be open and which are. It is kept by
// id, so an account that replaces one still draining cannot exceed the limit.
type slotTable struct {
	mu       sync.Mutex
	accounts map[accountKey]*accountSlots
}

type accountSlots struct {
	held []int
	open map[int]*slot
	// owner is told of each change.
	owner *account
}

// change runs edit on an account's slots, under the lock.
func (t *slotTable) change(key accountKey, edit func(*accountSlots)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.accounts == nil {
		t.accounts = map[accountKey]*accountSlots{}
	}
	slots := t.accounts[key]
	if slots == nil {
		slots = &accountSlots{open: map[int]*slot{}}
		t.accounts[key] = slots
	}
	edit(slots)
	if slots.owner == nil && len(slots.held)+len(slots.open) == 0 {
		delete(t.accounts, key)
	}
}

func (s *accountSlots) tell(m any) {
	if s.owner != nil {
		s.owner.post(m)
	}
}

func (t *slotTable) hold(key accountKey, numbers []int) {
	t.change(key, func(slots *accountSlots) {
		slots.held = numbers
		slots.tell(slotsChanged{})
	})
}

func (t *slotTable) own(a *account) {
	t.change(a.key.slots(), func(slots *accountSlots) { slots.owner = a })
}

// owner returns the account that has a key, or nil.
func (t *slotTable) owner(key accountKey) (a *account) {
	t.change(key, func(slots *accountSlots) { a = slots.owner })
	return a
}

func (t *slotTable) disown(a *account) {
	t.change(a.key.slots(), func(slots *accountSlots) {
		if slots.owner != a {
			return
		}
		if slots.owner = nil; !a.clustered() {
			slots.held = nil
		}
	})
}

// openHeld returns the slots below limit that are held, and opens those of them
// that are not open yet.
func (t *slotTable) openHeld(key accountKey, limit int) (held map[int]bool, opened []*slot) {
	held = map[int]bool{}
	t.change(key, func(slots *accountSlots) {
		for _, number := range slots.held {
			if number < 0 || number >= limit {
				continue
			}
			held[number] = true
			if slots.open[number] == nil {
				s := &slot{number: number}
				s.ctx, s.cancel = context.WithCancel(context.Background())
				slots.open[number], opened = s, append(opened, s)
			}
		}
	})
	return held, opened
}

func (t *slotTable) release(key accountKey, s *slot) {
	s.revoke()
	t.change(key, func(slots *accountSlots) {
		delete(slots.open, s.number)
		if slices.Contains(slots.held, s.number) {
			slots.tell(slotsChanged{})
		}
	})
}

func (t *slotTable) inUse(key accountKey) (numbers []int) {
	t.change(key, func(slots *accountSlots) {
		numbers = slices.AppendSeq(slices.Clone(slots.held), maps.Keys(slots.open))
	})
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

func (t *slotTable) fence() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for key, slots := range t.accounts {
		if !key.isCarrier() {
			continue
		}
		slots.held = nil
		for _, s := range slots.open {
			s.revoke()
		}
		slots.tell(slotsChanged{fenced: true})
	}
}
