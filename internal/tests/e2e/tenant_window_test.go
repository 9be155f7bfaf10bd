package e2e

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/testkit"
)

var firstWindows = map[string]int{"smpp": 10, "cmpp2": 16, "cmpp3": 16, "smgp": 16, "sgip": 32}

// openRequests follows how many replies a tenant has yet to answer.
type openRequests struct {
	mu   sync.Mutex
	due  []time.Time
	peak int
	// refusals is how many more are answered with status.
	refusals int
	status   uint32
}

func (o *openRequests) answerAfter(delay time.Duration) func(*testkit.TenantConfig) {
	return func(c *testkit.TenantConfig) {
		c.OnDelivery = func(p *protocol.PDU) testkit.Response {
			if p.Kind != protocol.Reply {
				return testkit.Response{}
			}
			o.mu.Lock()
			defer o.mu.Unlock()
			for len(o.due) > 0 && !o.due[0].After(time.Now()) {
				o.due = o.due[1:]
			}
			o.due = append(o.due, time.Now().Add(delay))
			o.peak = max(o.peak, len(o.due))
			if o.refusals--; o.refusals >= 0 {
				return testkit.Response{Status: o.status, Delay: delay}
			}
			return testkit.Response{Delay: delay}
		}
	}
}

// peakDuring returns the most that were open at once while n replies went to the shop.
func (o *openRequests) peakDuring(w *world, n int) int {
	for range n {
		w.reply(shop.sender, "hello")
	}
	testkit.Advance(25 * time.Second)
	o.mu.Lock()
	defer o.mu.Unlock()
	peak := o.peak
	o.peak = 0
	return peak
}

func TestASlowTenantGetsItsProtocolsWindow(t *testing.T) {
	stories(t, everyDialect, setup{out: "smpp"}, func(t *testing.T, w *world) {
		var open openRequests
		tenant := w.bind(shop, open.answerAfter(time.Second))
		assert.Equal(t, firstWindows[w.in], open.peakDuring(w, 100))
		assert.Len(t, tenant.Replies(), 100)
	})
}

func TestAPromptTenantsWindowWidensUntilItSignalsFlowControl(t *testing.T) {
	stories(t, everyDialect, setup{out: "smpp"}, func(t *testing.T, w *world) {
		var open openRequests
		prompt := open.answerAfter(20 * time.Millisecond)
		tenant := w.bind(shop, prompt)
		require.Equal(t, 256, open.peakDuring(w, 1000))

		open.mu.Lock()
		open.refusals, open.status = 1, dialect(w.in).Status(protocol.Submit, protocol.RateExceeded)
		open.mu.Unlock()
		open.peakDuring(w, 1)
		assert.Equal(t, firstWindows[w.in], open.peakDuring(w, 200))

		tenant.Close()
		w.bind(shop, prompt)
		assert.Equal(t, firstWindows[w.in], open.peakDuring(w, 200), "a new connection stays narrow")
	})
}

func TestAListenersStatedWindowIsUsedFromTheStart(t *testing.T) {
	stories(t, everyDialect, setup{out: "smpp", listener: "window: 50"}, func(t *testing.T, w *world) {
		var open openRequests
		w.bind(shop, open.answerAfter(time.Second))
		assert.Equal(t, 50, open.peakDuring(w, 100))
	})
}
