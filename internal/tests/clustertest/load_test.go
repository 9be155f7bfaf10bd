package clustertest

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/testkit"
)

const (
	// Each node is sent to by this many loops, each of which pauses between messages.
	loopsPerNode = 3
	loadPause    = 20 * time.Millisecond
	// progress is how many more messages show that traffic flows.
	progress = 100
)

var lastNumber atomic.Int64

// numbers returns n phone numbers that no other message of the run has.
func numbers(prefix string, n int) []string {
	phones := make([]string, n)
	for i := range phones {
		phones[i] = fmt.Sprintf("%s%08d", prefix, lastNumber.Add(1))
	}
	return phones
}

// identity is the part of a number that every protocol writes alike.
func identity(phone string) string { return phone[len(phone)-8:] }

// load is the shop, bound to every node and sending on each bind. It binds again
// when a connection ends, and never repeats a message.
type load struct {
	carrier *testkit.Carrier
	tenants []*testkit.Tenant
	stop    func()

	mu sync.Mutex
	// acknowledged has the id that each accepted message was given, by identity.
	acknowledged map[string]string
	refusals     map[uint32]int
}

func startLoad(t *testing.T, carrier *testkit.Carrier, nodes []*node) *load {
	l := &load{carrier: carrier, acknowledged: map[string]string{}, refusals: map[uint32]int{}}
	sending, stopSending := context.WithCancel(t.Context())
	var senders, binders sync.WaitGroup
	for _, n := range nodes {
		tenant := testkit.NewTenant(t, n.tenantConfig(shopLogin))
		l.tenants = append(l.tenants, tenant)
		binders.Go(func() { repeat(t.Context(), func() { stayBound(t.Context(), tenant) }) })
		for range loopsPerNode {
			senders.Go(func() { repeat(sending, func() { l.send(tenant) }) })
		}
	}
	l.stop = func() {
		stopSending()
		senders.Wait()
	}
	t.Cleanup(func() {
		l.stop()
		binders.Wait()
	})
	l.awaitProgress(t)
	return l
}

func repeat(ctx context.Context, step func()) {
	for ; ctx.Err() == nil; time.Sleep(loadPause) {
		step()
	}
}

func stayBound(ctx context.Context, tenant *testkit.Tenant) {
	if !tenant.Connected() {
		_ = tenant.Connect(ctx) // Its node may be down.
	}
}

func (l *load) send(tenant *testkit.Tenant) {
	to := numbers("86138", 1)[0]
	answers, err := tenant.SubmitText(sender, to, "Hello")
	if err != nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if answer := answers[0]; answer.Status == 0 {
		l.acknowledged[identity(to)] = answer.ID
	} else {
		l.refusals[answer.Status]++
	}
}

func (l *load) awaitProgress(t *testing.T) {
	t.Helper()
	before := l.carrier.Counts().Receipts
	eventually(t, "traffic to flow", func() bool { return l.carrier.Counts().Receipts >= before+progress })
}

// receipts counts the receipts that the shop has had, by the id that they name.
func (l *load) receipts() map[string]int {
	counts := map[string]int{}
	for _, tenant := range l.tenants {
		for _, report := range tenant.Receipts() {
			counts[report.ID]++
		}
	}
	return counts
}

// finish ends the load, and requires that each acknowledged message had an id of its
// own, reached the carrier and had its receipt. It returns how many messages and
// receipts came more than once.
func (l *load) finish(t *testing.T) (repeatedMessages, repeatedReceipts int) {
	t.Helper()
	l.awaitProgress(t)
	l.stop()
	var receipts map[string]int
	var missing []string
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(4 * poll) {
		receipts, missing = l.receipts(), nil
		for _, id := range l.acknowledged {
			if receipts[id] == 0 {
				missing = append(missing, id)
			}
		}
		if len(missing) == 0 {
			break
		}
	}
	require.Empty(t, strings.Join(missing, " "), "acknowledged messages have no receipt")
	l.carrier.ExpectSettled(t)

	arrivals, ids := map[string]int{}, map[string]bool{}
	for _, part := range l.carrier.Submits() {
		arrivals[identity(part.Recipient())]++
	}
	for phone, id := range l.acknowledged {
		assert.NotZero(t, arrivals[phone], "message %s did not reach the carrier", id)
		assert.False(t, ids[id], "the id %s was given twice", id)
		ids[id] = true
		repeatedMessages += arrivals[phone] - 1
		repeatedReceipts += receipts[id] - 1
	}
	t.Logf("%d acknowledged; %d messages and %d receipts repeated", len(ids), repeatedMessages, repeatedReceipts)
	return repeatedMessages, repeatedReceipts
}
