package cluster

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model"
)

// These tests run one node in virtual time with the default lease times. The
// other node is only a row, with lease 1.

var theAccount = Account{"mobile", "main"}

type memoryRegistry struct {
	mu     sync.Mutex
	away   bool
	leases []Lease
	slots  map[Slot]Tenure
}

func (r *memoryRegistry) do(f func()) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.away {
		return errors.New("away")
	}
	f()
	return nil
}

func (r *memoryRegistry) setAway(away bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.away = away
}

func (r *memoryRegistry) Beat(context.Context) (LeaseID, error) {
	return 2, r.do(func() { r.leases[len(r.leases)-1].Beats++ })
}

func (r *memoryRegistry) Renew(context.Context) error { return errors.ErrUnsupported }

func (r *memoryRegistry) Expire(context.Context, Lease) error {
	return r.do(func() { r.leases = r.leases[1:] })
}

func (r *memoryRegistry) Publish(_ context.Context, report []byte) error {
	return r.do(func() { r.leases[len(r.leases)-1].Report = report })
}

func (r *memoryRegistry) Read(context.Context) (snapshot Snapshot, err error) {
	err = r.do(func() { snapshot = Snapshot{2, slices.Clone(r.leases), maps.Clone(r.slots)} })
	return snapshot, err
}

func (r *memoryRegistry) Swap(_ context.Context, changes []Change) error {
	return r.do(func() {
		for _, change := range changes {
			r.slots[change.Slot] = change.To
		}
	})
}

// promptHost opens and closes slots in no time.
type promptHost struct {
	mu     sync.Mutex
	slots  []int
	fenced bool
}

func (h *promptHost) Hold(_, _ string, slots []int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.slots, h.fenced = slots, false
}

func (h *promptHost) Open(_, _ string) []int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.slots
}

func (h *promptHost) Bound(channel, account string) int { return len(h.Open(channel, account)) }

func (h *promptHost) Fence() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.fenced = true
}

func (h *promptHost) expect(t *testing.T, after time.Duration, fenced bool, slots ...int) {
	t.Helper()
	time.Sleep(after)
	synctest.Wait()
	h.mu.Lock()
	defer h.mu.Unlock()
	require.Equal(t, slots, h.slots)
	require.Equal(t, fenced, h.fenced)
}

// besideADeadNode starts a node while a silent one holds slot 0 of two.
func besideADeadNode(t *testing.T, takeoverWait time.Duration) (*memoryRegistry, *promptHost) {
	registry := &memoryRegistry{leases: []Lease{{ID: 1}, {ID: 2}}, slots: map[Slot]Tenure{{theAccount, 0}: {Holder: 1}}}
	host := &promptHost{}
	account := model.Account{ID: "mobile/main", Name: theAccount.Name, Connections: 2, Link: model.Link{TakeoverWait: takeoverWait}}
	c, err := Start(t.Context(), &model.Config{
		Channels: []model.Channel{{Name: theAccount.Channel, Accounts: []model.Account{account}}},
		Cluster:  model.Cluster{Lease: model.Lease{Beat: time.Second, Fence: 6 * time.Second, Kill: 7 * time.Second, Takeover: 8 * time.Second}},
	}, Options{Registry: registry, Host: host, NoKillTimer: true})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, c.Close()) })
	return registry, host
}

func TestTakeoverComesAfterItsTimeAndTheAccountsWait(t *testing.T) {
	for _, wait := range []time.Duration{0, time.Minute} {
		synctest.Test(t, func(t *testing.T) {
			_, host := besideADeadNode(t, wait)
			host.expect(t, 8*time.Second+wait-time.Millisecond, false, 1)
			host.expect(t, 250*time.Millisecond, false, 0, 1)
		})
	}
}

func TestAnOutageFencesOnTimeAndRestartsTheTakeoverClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		registry, host := besideADeadNode(t, 0)
		host.expect(t, 1100*time.Millisecond, false, 1)
		registry.setAway(true) // The last beat was sent at 1 s.
		host.expect(t, 5899*time.Millisecond, false, 1)
		host.expect(t, time.Millisecond, true)
		host.expect(t, time.Minute, true)
		registry.setAway(false)
		host.expect(t, 500*time.Millisecond, false, 1)
		host.expect(t, 7*time.Second, false, 1)
		host.expect(t, time.Second, false, 0, 1)
	})
}
