package cluster

import (
	"slices"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/shortwire-sms/shortwire/internal/model"
)

// Host runs a node's connections to carriers. Its methods are called from several
// goroutines, and must not wait for a mailbox or for the network.
type Host interface {
	// Hold sets the slots, in rising order, that the account may have open. One
	// that is no longer listed is drained, unbound and closed.
	Hold(channel, account string, slots []int)
	// Open returns the slots whose socket may be open, or may yet be opened. A slot
	// counts from the moment that Hold lists it until its session has ended, even
	// if the account has left the configuration.
	Open(channel, account string) []int
	// Bound returns how many of the account's connections are logged in.
	Bound(channel, account string) int
	// Fence closes every carrier socket with linger 0, dials included, before it
	// returns. Hold has just emptied every account, and nothing may be dialled
	// until it lists slots again.
	Fence()
}

// fence lets the host hold slots only while the lease is known to be live.
type fence struct {
	host  Host
	times model.Lease
	log   zerolog.Logger

	mu sync.Mutex
	// lease is 0 while fenced.
	lease LeaseID
	until time.Time
	timer *time.Timer
	// kill is nil when the process is to be spared.
	kill *killTimer
	held map[Account][]int
}

// extend records a beat that was sent at the given time and acknowledged.
func (f *fence) extend(lease LeaseID, sent time.Time) {
	f.mu.Lock()
	defer f.mu.Unlock()
	until := sent.Add(f.times.Fence)
	if !time.Now().Before(until) {
		return
	}
	if f.lease != lease {
		f.shutLocked()
	} else {
		f.timer.Stop()
	}
	f.lease, f.until = lease, until
	f.timer = time.AfterFunc(time.Until(until), f.expire)
	if f.kill != nil {
		f.kill.arm(sent.Add(f.times.Kill))
	}
}

func (f *fence) expire() {
	f.mu.Lock()
	due := f.lease != 0 && !time.Now().Before(f.until)
	if due {
		f.shutLocked()
	}
	f.mu.Unlock()
	if due {
		f.log.Error().Msg("the lease could not be renewed in time: closed every carrier connection")
	}
}

// shut closes every connection at once.
func (f *fence) shut() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.shutLocked()
}

func (f *fence) shutLocked() {
	if f.lease == 0 {
		return
	}
	f.lease = 0
	f.timer.Stop()
	f.holdLocked(nil)
	f.host.Fence()
	if f.kill != nil {
		f.kill.disarm()
	}
}

// close shuts the fence for good.
func (f *fence) close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.shutLocked()
	if f.kill != nil {
		f.kill.close()
		f.kill = nil
	}
}

// hold gives the host exactly these slots, if lease is still known to be live.
func (f *fence) hold(lease LeaseID, slots map[Account][]int) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	live := lease == f.lease && time.Now().Before(f.until)
	if live {
		f.holdLocked(slots)
	}
	return live
}

func (f *fence) holdLocked(slots map[Account][]int) {
	for account := range f.held {
		if slots[account] == nil {
			f.host.Hold(account.Channel, account.Name, nil)
		}
	}
	for account, numbers := range slots {
		if !slices.Equal(numbers, f.held[account]) {
			f.host.Hold(account.Channel, account.Name, slices.Clone(numbers))
		}
	}
	f.held = slots
}
