package cluster_test

import (
	"io"
	"maps"
	"net"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Binding and closing take a while, so that a slot released too soon would show.
const bindTime, closeTime = 20 * time.Millisecond, 60 * time.Millisecond

// carrier counts the connections of all nodes.
type carrier struct {
	mu    sync.Mutex
	links map[*link]bool
	// most and fewest are each account's extremes of open and of bound connections.
	most, fewest map[string]int
	opened       int
}

type link struct {
	host           *host
	account        string
	slot           int
	bound, closing bool
}

func (c *carrier) count(match func(*link) bool) (n int) {
	for l := range c.links {
		if match(l) {
			n++
		}
	}
	return n
}

func (c *carrier) change(account string, f func()) {
	f()
	c.most[account] = max(c.most[account], c.count(func(l *link) bool { return l.account == account }))
	c.fewest[account] = min(c.fewest[account], c.count(func(l *link) bool { return l.account == account && l.bound }))
}

func (c *carrier) later(d time.Duration, account string, f func()) {
	time.AfterFunc(d, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.change(account, f)
	})
}

// extremes returns what was seen since the last call.
func (c *carrier) extremes() (most, fewest map[string]int, opened int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	most, fewest, opened = c.most, c.fewest, c.opened
	now := map[string]int{}
	for l := range c.links {
		now[l.account]++
	}
	c.most, c.fewest, c.opened = now, maps.Clone(now), 0
	return most, fewest, opened
}

// host is one node's side of the carrier.
type host struct{ *carrier }

func (h *host) Hold(_, account string, slots []int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for l := range h.links {
		if l.host != h || l.account != account || l.closing {
			continue
		}
		if at := slices.Index(slots, l.slot); at >= 0 {
			slots = slices.Delete(slots, at, at+1)
			continue
		}
		h.change(account, func() { l.bound, l.closing = false, true })
		h.later(closeTime, account, func() { delete(h.links, l) })
	}
	for _, slot := range slots {
		l := &link{host: h, account: account, slot: slot}
		h.opened++
		h.change(account, func() { h.links[l] = true })
		h.later(bindTime, account, func() { l.bound = !l.closing })
	}
}

func (h *host) Open(_, account string) (slots []int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for l := range h.links {
		if l.host == h && l.account == account {
			slots = append(slots, l.slot)
		}
	}
	return slots
}

func (h *host) Bound(_, account string) int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.count(func(l *link) bool { return l.host == h && l.account == account && l.bound })
}

func (h *host) Fence() {
	h.mu.Lock()
	defer h.mu.Unlock()
	maps.DeleteFunc(h.links, func(l *link, _ bool) bool { return l.host == h })
}

// cable is a TCP relay that, while cut, silently passes nothing.
type cable struct {
	address string
	cut     sync.RWMutex
}

func newCable(t *testing.T, to string) *cable {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	c := &cable{address: listener.Addr().String()}
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, err := net.Dial("tcp", to)
			if err != nil {
				near.Close()
				continue
			}
			go c.relay(near, far)
			go c.relay(far, near)
		}
	}()
	return c
}

func (c *cable) relay(to io.WriteCloser, from io.Reader) {
	defer to.Close()
	buffer := make([]byte, 16<<10)
	for {
		n, err := from.Read(buffer)
		c.cut.RLock()
		_, failed := to.Write(buffer[:n])
		c.cut.RUnlock()
		if err != nil || failed != nil {
			return
		}
	}
}

// sever cuts the cable until mend is called or the test ends.
func (c *cable) sever(t *testing.T) (mend func()) {
	c.cut.Lock()
	mend = sync.OnceFunc(c.cut.Unlock)
	t.Cleanup(mend)
	return mend
}
