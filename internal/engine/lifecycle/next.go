package lifecycle

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/suppliers/supplier"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
)

const (
	// accountPatience is how long a message waits for the account that has some of its parts.
	accountPatience = 30 * time.Second
	// lateGrace is how long a part in doubt waits for the answer or the receipt that
	// would spare it a resend, where one can still come.
	lateGrace = 2 * time.Second
)

// trigger is why a message is looked at.
type trigger uint8

const (
	news trigger = iota
	// timer ends any delay, and timerInQueue also the wait for one account.
	timer
	timerInQueue
)

// Settled says where a message goes that no sender has, after an answer or a receipt.
func (lc *Machine) Settled(m *message.Message) Next { return lc.next(m, news) }

// TimerFired says where a message goes whose Wake has come.
func (lc *Machine) TimerFired(m *message.Message, wasQueued bool) Next {
	if wasQueued {
		return lc.next(m, timerInQueue)
	}
	return lc.next(m, timer)
}

func (lc *Machine) next(m *message.Message, why trigger) Next {
	attempt := m.Current()
	switch {
	case m.Done != 0:
		lc.correct(m)
		return lc.archive(m)
	case m.Step > 0 && lc.succeededEarlier(m):
		lc.giveUp(m, message.Unknown)
		return lc.end(m, message.Delivered, "")
	case attempt == nil:
		return lc.enqueue(m, false)
	}
	parts := countParts(attempt)
	if parts.taken == len(attempt.Parts) {
		lc.markSent(m, attempt)
		m.NoMoreSteps = m.NoMoreSteps || m.HasNextStep() && parts.undelivered == nil && m.Steps[m.Step].Until == model.UntilAccepted
	}
	switch {
	case parts.undelivered != nil:
		report := &parts.undelivered.Report
		return lc.failStep(m, statusOf(report.State), "the carrier reported "+cmp.Or(report.Word, report.State.String()))
	case parts.refused != nil:
		return lc.leaveChannel(m, parts.refused, "the carrier refused it: "+parts.refused.Code)
	case parts.unsent+parts.inDoubt > 0:
		return lc.tryAgain(m, parts, why)
	case !m.WantsReceipt():
		return lc.end(m, message.Sent, "")
	}
	return lc.awaitReceipts(m, attempt)
}

// awaitReceipts is for an attempt that a carrier has taken whole, and of which no part has failed.
func (lc *Machine) awaitReceipts(m *message.Message, attempt *message.Attempt) Next {
	known, _ := lc.known(attempt)
	if known == message.Delivered {
		if lc.markDelivered(m, attempt); !awaitsReading(m, attempt) {
			return lc.end(m, message.Delivered, "")
		}
	}
	stepEnd, answered := StepEnd(m), lastAnswer(attempt)
	if lc.Now >= stepEnd {
		if next, moved := lc.moveOn(m, known); moved {
			return next
		}
		stepEnd = message.Never
	}
	deadline := answered
	switch {
	case known == message.Unknown:
		deadline = min(lc.receiptDeadline(m, answered), stepEnd)
	case stepEnd != message.Never:
		deadline = stepEnd
	case known == message.Sent && attempt.Reports == supplier.Failures:
		deadline = answered.Add(lc.Config.Messages.BounceWait)
	}
	switch {
	case lc.Now < deadline:
		return waitUntil(deadline)
	case known == message.Unknown:
		return lc.failStep(m, message.Unknown, "no receipt came in time")
	}
	return lc.end(m, known, "")
}

// leaveChannel leaves a message for the other channels of its route, or fails it if none may take it.
func (lc *Machine) leaveChannel(m *message.Message, part *message.Part, reason string) Next {
	switch {
	case part.Result == protocol.Permanent || channelsGivenUp(m)+1 >= lc.Config.Messages.MaxChannels || !lc.OtherChannel(m):
		return lc.failStep(m, message.Failed, reason)
	case !lc.mayStartAgain(m):
		return lc.failStep(m, message.Unknown, reason+"; a part may have left, and is not sent again")
	}
	lc.giveUp(m, message.Failed)
	return lc.enqueue(m, false)
}

func (lc *Machine) giveUp(m *message.Message, status message.Status) {
	if attempt := m.Current(); attempt != nil {
		attempt.GivenUp = true
		lc.noteEnd(attempt, status)
	}
}

// tryAgain deals with an attempt that has parts the carrier has not taken.
func (lc *Machine) tryAgain(m *message.Message, parts partCounts, why trigger) Next {
	attempt, tried := m.Current(), triesOf(m)
	var ready message.Time
	for i := range attempt.Parts {
		part := &attempt.Parts[i]
		delay, left := delayOf(part, tried, &lc.Config.Messages)
		if !left {
			part.State = message.Refused
			return lc.leaveChannel(m, part, fmt.Sprintf("the carrier refused it %d times: %s", tried.retries+tried.throttles, part.Code))
		}
		if delay > 0 {
			ready = max(ready, part.Answered.Add(delay))
		}
	}
	ready = min(ready, m.ValidUntil, StepEnd(m))
	switch policy := lc.class(m); {
	case why == news && lc.Now < ready:
		return waitUntil(ready)
	case parts.inDoubt > 0 && policy.InDoubt == model.EndUnknown:
		return lc.failStep(m, message.Unknown, "the carrier never answered, and this class is not sent again")
	case parts.inDoubt > 0 && tried.doubts > policy.MaxResends:
		return lc.failStep(m, message.Unknown, fmt.Sprintf("the carrier never answered, in %d tries", tried.doubts))
	}
	// The phone can join the parts only if the rest go the same way.
	return lc.enqueue(m, parts.taken > 0 && (why != timerInQueue || !lc.mayStartAgain(m)))
}

// delayOf returns how long after its last answer a part may be sent again, and
// whether it has any tries left.
func delayOf(part *message.Part, tried tries, limits *model.Messages) (delay time.Duration, left bool) {
	switch {
	case part.State == message.InDoubt && part.Answered != 0:
		return lateGrace, true
	case part.State != message.Pending:
		return 0, true
	case part.Result == protocol.Retry:
		return doubling(500*time.Millisecond, time.Minute, max(tried.retries, 1)), tried.retries <= limits.MaxRetries
	case part.Result != protocol.Throttle && part.Result != protocol.SessionInvalid:
		return 0, true
	case tried.throttles <= 2:
		// The account has slowed down, which is usually enough.
		return 0, tried.throttles <= limits.MaxThrottles
	default:
		return doubling(100*time.Millisecond, 10*time.Second, tried.throttles-2), tried.throttles <= limits.MaxThrottles
	}
}

// enqueue queues a message, unless it is too early or too late for it.
func (lc *Machine) enqueue(m *message.Message, sameAccount bool) Next {
	if lc.Now >= StepEnd(m) {
		if next, moved := lc.moveOn(m, message.Expired); moved {
			return next
		}
	}
	switch wake := min(m.ValidUntil, StepEnd(m)); {
	case lc.Now >= m.ValidUntil:
		return lc.expire(m)
	case m.Erased:
		return lc.failStep(m, stoppedStatus(m), erasedReason)
	case m.Stopped && triesOf(m).doubts > 0:
		return lc.failStep(m, message.Unknown, "the carrier never answered, and the tenant stopped it")
	case m.Stopped && !sameAccount:
		return lc.failStep(m, stoppedStatus(m), "the tenant stopped it")
	case lc.Now < m.SendAt:
		return waitUntil(m.SendAt)
	case sameAccount:
		return Next{Move: Enqueue, Wake: min(lc.Now.Add(accountPatience), wake), SameAccount: true}
	default:
		return Next{Move: Enqueue, Wake: wake}
	}
}

// stoppedStatus is Cancelled only if nothing can have left.
func stoppedStatus(m *message.Message) message.Status {
	if slices.ContainsFunc(m.Attempts, mayHaveSent) {
		return message.Unknown
	}
	return message.Cancelled
}
