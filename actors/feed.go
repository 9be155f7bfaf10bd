package actors

import (
	"time"

	"github.com/shortwire-sms/shortwire/internal/model/message"

	"github.com/shortwire-sms/shortwire/actors/mailbox"
	"github.com/shortwire-sms/shortwire/actors/pacer"
	"github.com/shortwire-sms/shortwire/internal/engine/committer"
	"github.com/shortwire-sms/shortwire/internal/model"
)

// recheckEvery spaces the tests of a store that has failed.
const recheckEvery = time.Second

// part is one request of a delivery.
type part struct {
	delivery *committer.Delivery
	index    int
}

func (p part) data() *committer.Part { return &p.delivery.Parts[p.index] }

// tooLate reports whether the part's validity, or its step's wait, has ended.
func (p part) tooLate(now time.Time) bool {
	return p.delivery.SendBy != 0 && message.At(now) >= p.delivery.SendBy
}

// sendLimits are the limits that all of an account's senders share. They are safe
// for concurrent use.
type sendLimits interface {
	// allow returns how much of a window may be used, and when that will next change.
	allow(now time.Time, size int) (allowed int, until time.Time)
	// take returns how many of want parts may leave now. When that is fewer, the waiter
	// is in line, and must take again at retry or else leave.
	take(now time.Time, want int, waiter *pacer.Waiter) (granted int, retry time.Time)
	leave(*pacer.Waiter)
	// credit returns how many parts to ask the committer for, up to most, when the
	// outcomes of unstored parts are yet to be stored.
	credit(now time.Time, unstored, most int) int
}

// feed draws deliveries from the committer by credit, and says how many of their parts
// may be sent under the account's limits. It knows nothing of how they are sent.
type feed struct {
	link   *committer.Link
	lanes  *mailbox.Lanes[part]
	limits sendLimits
	credit int
	// unstored counts the parts written whose outcomes are not yet stored.
	unstored int
	// failed are the unstored parts whose commit failed; recheckAt is when to test the store.
	failed    int
	recheckAt time.Time

	// resumeAt is when the pacer or the breaker lets sending go on.
	resumeAt time.Time
	waiter   pacer.Waiter
	// paused is set while nothing will be sent.
	paused bool
}

// Send implements committer.Sender.
func (f *feed) Send(deliveries []*committer.Delivery) {
	f.lanes.Post(func(yield func(mailbox.Lane, part) bool) {
		for _, delivery := range deliveries {
			lane := mailbox.Lane{Class: delivery.Class}
			if lane.Class == model.OTP { // Only a code cannot afford to wait behind a link's whole credit.
				lane.Tenant = delivery.Tenant()
			}
			for i := range delivery.Parts {
				if !yield(lane, part{delivery, i}) {
					return
				}
			}
		}
	})
}

// stored notes the end of a commit. One that succeeds also holds the outcomes
// that earlier ones failed to store.
func (f *feed) stored(written int, err error, now time.Time) {
	f.failed += written
	if err == nil {
		f.unstored, f.failed, f.recheckAt = f.unstored-f.failed, 0, time.Time{}
	} else if f.failed > 0 {
		f.recheckAt = now.Add(recheckEvery)
	}
}

// recheckDue reports, once, that it is time to test a store that has failed.
func (f *feed) recheckDue(now time.Time) bool {
	if f.recheckAt.IsZero() || now.Before(f.recheckAt) {
		return false
	}
	f.recheckAt = time.Time{}
	return true
}

// deadline returns when the feed next needs attention, or zero.
func (f *feed) deadline() time.Time { return sooner(f.resumeAt, f.recheckAt) }

// allow returns how much of a window may be used now. A size of 0 pauses the feed.
func (f *feed) allow(now time.Time, size int) (allowed int) {
	if f.resumeAt = (time.Time{}); size > 0 {
		allowed, f.resumeAt = f.limits.allow(now, size)
	}
	f.paused = allowed == 0
	return allowed
}

// room is how many parts may leave when a window of a size has free places. It bounds the duplicates after a crash.
func (f *feed) room(free, size int) int { return min(free, 2*size-f.unstored) }

// pace returns how many of want parts the rate lets out now.
func (f *feed) pace(now time.Time, want int) (granted int) {
	granted, f.resumeAt = f.limits.take(now, want, &f.waiter)
	return granted
}

// stopWaiting gives up the feed's place in the line for the rate.
func (f *feed) stopWaiting() { f.limits.leave(&f.waiter) }

// wantedCredit is at most two windows of a size, which bounds the duplicates after a crash.
func (f *feed) wantedCredit(now time.Time, size int) int {
	if f.paused {
		return 0
	}
	return f.limits.credit(now, f.unstored, 2*size)
}

// close leaves every part that has no outcome for the committer to settle.
func (f *feed) close(settled func()) {
	f.stopWaiting()
	f.link.Close(settled)
}
