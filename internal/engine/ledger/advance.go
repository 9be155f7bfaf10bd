package ledger

import (
	"fmt"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/engine/dispatch"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// How long a message waits for one account or channel before any may have it.
const (
	accountPatience = 30 * time.Second
	channelPatience = 5 * time.Second
)

// progress sums up the parts of an attempt.
type progress struct {
	unsent, inDoubt, taken, reported int
	refused, undelivered             *message.Part
}

func progressOf(attempt *message.Attempt) progress {
	var p progress
	for i := range attempt.Parts {
		switch part := &attempt.Parts[i]; part.State {
		case message.Pending, message.Lent:
			p.unsent++
		case message.InDoubt:
			p.inDoubt++
		case message.Refused:
			p.refused = part
		case message.Reported:
			p.reported++
			if part.Undelivered() {
				p.undelivered = part
			}
			fallthrough
		case message.Accepted:
			p.taken++
		}
	}
	return p
}

// advance decides what comes next for a message that no borrower has. woken says
// that its timer has run out, so that any delay is over.
func (r *round) advance(it *item, woken bool) {
	m := it.Message
	attempt := m.Current()
	if m.Done != 0 {
		r.archive(it)
		return
	}
	if attempt == nil {
		r.queueForSending(it, nil)
		return
	}
	p := progressOf(attempt)
	if p.taken == len(attempt.Parts) && m.Status == message.Queued {
		r.markSent(m)
	}
	switch {
	case p.undelivered != nil:
		r.finish(it, statusOf(p.undelivered.Report.State), "the carrier reported "+wordOf(&p.undelivered.Report))
	case p.refused != nil:
		r.refused(it, p.refused, "the carrier refused it: "+p.refused.Code)
	case p.unsent+p.inDoubt > 0:
		r.tryAgain(it, p, woken)
	case m.Origin.Receipt == protocol.NoReceipt:
		r.finish(it, message.Sent, "")
	case p.reported == p.taken || p.reported > 0 && r.oneReceiptForAll(attempt):
		r.finish(it, message.Delivered, "")
	default:
		r.awaitReceipts(it, attempt, woken)
	}
}

func statusOf(state protocol.State) message.Status {
	switch state {
	case protocol.Expired:
		return message.Expired
	case protocol.Unknown:
		return message.Unknown
	default:
		return message.Failed
	}
}

func wordOf(report *message.Report) string {
	if report.Word != "" {
		return report.Word
	}
	return report.State.String()
}

func (r *round) oneReceiptForAll(attempt *message.Attempt) bool {
	a := r.account(attempt.Account)
	return a != nil && a.channel.Receipts == config.OneForAll
}

// refused leaves a message for the other channels of its route, or fails it if none may take it.
func (r *round) refused(it *item, part *message.Part, reason string) {
	m, attempt := it.Message, it.Message.Current()
	key := r.sendKey(m)
	key.Except = key.Except.With(attempt.Channel)
	switch {
	case part.Result == protocol.Permanent || refusedBy(m).Len()+1 >= r.config.Messages.MaxChannels || !r.dispatcher.HasChannel(&key):
		r.finish(it, message.Failed, reason)
	case !r.mayStartAgain(m):
		r.finish(it, message.Unknown, reason+"; a part may have left, and is not sent again")
	default:
		attempt.GivenUp = true
		r.queueForSending(it, nil)
	}
}

// mayStartAgain says whether the class's policy lets all the parts leave by another account.
func (r *round) mayStartAgain(m *message.Message) bool {
	left := 0
	for i := range m.Attempts {
		if mayHaveSent(m.Attempts[i]) {
			left++
		}
	}
	policy := r.config.Classes.Of(m.Class)
	return left == 0 || policy.InDoubt == config.Resend && left <= policy.MaxResends
}

// tries sums, over all attempts, how often the unluckiest part ended each way.
func tries(m *message.Message) (retries, throttles, doubts int) {
	for i := range m.Attempts {
		var worst message.Part
		if attempt := &m.Attempts[i]; attempt.GivenUp {
			retries, throttles = 0, 0
		} else {
			for j := range attempt.Parts {
				part := &attempt.Parts[j]
				worst.Retries = max(worst.Retries, part.Retries)
				worst.Throttles = max(worst.Throttles, part.Throttles)
				worst.Doubts = max(worst.Doubts, part.Doubts)
			}
		}
		retries, throttles, doubts = retries+worst.Retries, throttles+worst.Throttles, doubts+worst.Doubts
	}
	return retries, throttles, doubts
}

// tryAgain deals with an attempt that has parts the carrier has not taken.
func (r *round) tryAgain(it *item, p progress, woken bool) {
	m, attempt := it.Message, it.Message.Current()
	retries, throttles, doubts := tries(m)
	var ready message.Time
	for i := range attempt.Parts {
		part := &attempt.Parts[i]
		delay, left := r.delayOf(part, retries, throttles)
		if !left {
			part.State = message.Refused
			r.refused(it, part, fmt.Sprintf("the carrier refused it %d times: %s", retries+throttles, part.Code))
			return
		}
		if delay > 0 {
			ready = max(ready, part.Answered.Add(delay))
		}
	}
	policy := r.config.Classes.Of(m.Class)
	switch {
	case !woken && r.now < min(ready, m.ValidUntil):
		r.park(it, min(ready, m.ValidUntil))
	case p.inDoubt > 0 && policy.InDoubt == config.EndUnknown:
		r.finish(it, message.Unknown, "the carrier never answered, and this class is not sent again")
	case p.inDoubt > 0 && doubts > policy.MaxResends:
		r.finish(it, message.Unknown, fmt.Sprintf("the carrier never answered, in %d tries", doubts))
	case p.taken > 0 && (!woken || it.was.Queue == "" || !r.mayStartAgain(m)):
		// The phone can join the parts only if the rest go the same way.
		key := r.sendKey(m)
		key.Channel, key.Account = r.channelOf(attempt.Account), attempt.Account
		r.queueForSending(it, &key)
	default:
		r.queueForSending(it, nil)
	}
}

// delayOf returns how long after its last answer a part may be sent again, and
// whether it has any tries left.
func (r *round) delayOf(part *message.Part, retries, throttles int) (delay time.Duration, left bool) {
	limits := &r.config.Messages
	switch {
	case part.State == message.InDoubt && part.Answered != 0:
		return lateGrace, true
	case part.State != message.Pending:
		return 0, true
	case part.Result == protocol.Retry:
		return doubling(500*time.Millisecond, time.Minute, max(retries, 1)), retries <= limits.MaxRetries
	case part.Result != protocol.Throttle && part.Result != protocol.SessionInvalid:
		return 0, true
	case throttles <= 2:
		// The account has slowed down, which is usually enough.
		return 0, throttles <= limits.MaxThrottles
	default:
		return doubling(100*time.Millisecond, 10*time.Second, throttles-2), throttles <= limits.MaxThrottles
	}
}

// sendKey names a message's queue, which leaves out the channels that have refused it or cannot carry it.
func (r *round) sendKey(m *message.Message) dispatch.Key {
	key := dispatch.Key{Kind: dispatch.Send, Class: m.Class, Tenant: m.Tenant, Route: m.Route, Zone: m.Zone, Except: refusedBy(m)}
	for _, channel := range r.rules.Unfit(m) {
		key.Except = key.Except.With(channel)
	}
	return key
}

func refusedBy(m *message.Message) (channels dispatch.ChannelSet) {
	for i := range m.Attempts {
		if attempt := &m.Attempts[i]; attempt.GivenUp {
			channels = channels.With(attempt.Channel)
		}
	}
	return channels
}

// queueForSending puts a message in its route's queue, or in a narrower one for a
// while, unless it is too early or too late for it.
func (r *round) queueForSending(it *item, narrow *dispatch.Key) {
	m := it.Message
	switch {
	case r.now >= m.ValidUntil:
		r.expire(it)
	case r.now < m.SendAt:
		r.park(it, m.SendAt)
	case narrow == nil:
		key := r.sendKey(m)
		r.enqueue(it, &key, m.ValidUntil)
	case narrow.Account != "":
		r.enqueue(it, narrow, min(r.now.Add(accountPatience), m.ValidUntil))
	default:
		r.enqueue(it, narrow, min(r.now.Add(channelPatience), m.ValidUntil))
	}
}

// mayHaveLeft reports whether a carrier has, or may have, any part of a message.
func mayHaveLeft(m *message.Message) bool { return slices.ContainsFunc(m.Attempts, mayHaveSent) }

func mayHaveSent(attempt message.Attempt) bool {
	return slices.ContainsFunc(attempt.Parts, func(part message.Part) bool { return part.Billable > 0 })
}

func (r *round) expire(it *item) {
	m := it.Message
	r.noteBanHold(m)
	switch _, _, doubts := tries(m); {
	case doubts > 0:
		r.finish(it, message.Unknown, "the carrier never answered, and its validity ran out")
	case r.restoredInDoubt(m):
		r.finish(it, message.Unknown, "it may have left after the backup was taken, and its validity ran out")
	case refusedBy(m) != "":
		r.finish(it, message.Expired, "a carrier refused it, and its validity ran out before another could take it")
	default:
		r.finish(it, message.Expired, "its validity ran out before it could be sent")
	}
}

func (r *round) markSent(m *message.Message) {
	m.Status = message.Sent
	r.countSent(m)
	if m.Origin.Accepted {
		r.tell(m, message.CarrierAccepted, &m.Current().Parts[0])
	}
}

// finish gives a message its one final status, and tells the tenant.
func (r *round) finish(it *item, status message.Status, reason string) {
	m := it.Message
	// Whoever waits to hear that a carrier took it must hear that none will.
	awaited := m.Origin.Accepted && m.Status == message.Queued
	m.Status, m.Reason, m.Done = status, reason, r.now
	if !r.config.Classes.Of(m.Class).KeepText {
		m.Content.Body, m.Fragments, m.SharedBody, m.TextDropped = "", nil, 0, true
	}
	r.archive(it)
	r.countFinished(m)
	wish := protocol.OnFailure
	if status == message.Delivered {
		wish = protocol.OnSuccess
	}
	if awaited || status != message.Sent && m.Origin.Receipt&wish != 0 {
		r.tell(m, message.Final, m.Decisive())
	}
}

// archive moves an ended message to history, once no receipt can still be recorded on it.
func (r *round) archive(it *item) {
	m := it.Message
	if due := r.lastReceiptDue(m); r.now < due {
		r.park(it, due)
		return
	}
	r.put(it, store.Place{Stage: store.History})
	for i := range m.Attempts {
		attempt := &m.Attempts[i]
		for j := range attempt.Parts {
			r.unindex(m, attempt, &attempt.Parts[j])
		}
	}
}

// lastReceiptDue is 0 when no receipt is awaited.
func (r *round) lastReceiptDue(m *message.Message) (due message.Time) {
	if m.Origin.Receipt == protocol.NoReceipt {
		return 0
	}
	for i := range m.Attempts {
		attempt := &m.Attempts[i]
		for j := range attempt.Parts {
			part := &attempt.Parts[j]
			if part.CarrierID != "" && part.State != message.Reported && (progressOf(attempt).reported == 0 || !r.oneReceiptForAll(attempt)) {
				due = max(due, r.receiptDue(m, part.Answered))
			}
		}
	}
	return due
}
