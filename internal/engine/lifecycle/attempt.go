package lifecycle

import (
	"slices"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
)

// partCounts sums up the parts of an attempt.
type partCounts struct {
	unsent, inDoubt, taken, reported int
	refused, undelivered             *message.Part
}

func countParts(attempt *message.Attempt) (c partCounts) {
	for i := range attempt.Parts {
		switch part := &attempt.Parts[i]; part.State {
		case message.Pending, message.Sending:
			c.unsent++
		case message.InDoubt:
			c.inDoubt++
		case message.Refused:
			c.refused = part
		case message.Reported:
			c.reported++
			if part.Undelivered() {
				c.undelivered = part
			}
			fallthrough
		case message.Accepted:
			c.taken++
		}
	}
	return c
}

// mayHaveSent reports whether a carrier has, or may have, any part of an attempt.
func mayHaveSent(attempt message.Attempt) bool {
	return slices.ContainsFunc(attempt.Parts, func(part message.Part) bool { return part.Billable > 0 })
}

// isTooLate reports whether a message can no longer be cancelled or replaced.
func isTooLate(m *message.Message) bool {
	return m.Done != 0 || slices.ContainsFunc(m.Attempts, mayHaveSent)
}

func wasRefused(attempt *message.Attempt) bool {
	return slices.ContainsFunc(attempt.Parts, func(part message.Part) bool { return part.Code != "" })
}

// Tried reports whether a carrier answered an attempt, or may have had any of it.
func Tried(attempt *message.Attempt) bool { return mayHaveSent(*attempt) || wasRefused(attempt) }

// attemptsThatMayHaveSent counts within the current step, as a later step is no duplicate.
func attemptsThatMayHaveSent(m *message.Message) (n int) {
	for i := range m.Attempts {
		if m.Attempts[i].Step == m.Step && mayHaveSent(m.Attempts[i]) {
			n++
		}
	}
	return n
}

// channelsGivenUp counts within the current step.
func channelsGivenUp(m *message.Message) (n int) {
	for i := range m.Attempts {
		if m.Attempts[i].Step == m.Step && m.Attempts[i].GivenUp {
			n++
		}
	}
	return n
}

// tries says how often the current step's requests ended each way, by the highest count among
// each attempt's parts. Retries and throttles count from when a channel was last given up.
type tries struct{ retries, throttles, doubts int }

func triesOf(m *message.Message) (sum tries) {
	for i := range m.Attempts {
		attempt := &m.Attempts[i]
		if attempt.Step != m.Step {
			continue
		}
		var worst tries
		for j := range attempt.Parts {
			part := &attempt.Parts[j]
			worst = tries{max(worst.retries, part.Retries), max(worst.throttles, part.Throttles), max(worst.doubts, part.Doubts)}
		}
		if sum = (tries{sum.retries + worst.retries, sum.throttles + worst.throttles, sum.doubts + worst.doubts}); attempt.GivenUp {
			sum.retries, sum.throttles = 0, 0
		}
	}
	return sum
}

// mayStartAgain says whether the class's policy lets all the parts leave by another account.
func (lc *Machine) mayStartAgain(m *message.Message) bool {
	left, policy := attemptsThatMayHaveSent(m), lc.class(m)
	return left == 0 || policy.InDoubt == model.Resend && left <= policy.MaxResends
}

// restoredInDoubt reports whether a message may have left between a backup and its restore.
func (lc *Machine) restoredInDoubt(m *message.Message) bool {
	return max(m.Created, m.SendAt) < lc.RestoredAt
}

func (lc *Machine) noteEnd(attempt *message.Attempt, status message.Status) {
	if Tried(attempt) {
		lc.Effects.Facts = append(lc.Effects.Facts, Fact{Kind: AttemptEnded, Account: attempt.Account, Status: status})
	}
}

func lastAnswer(attempt *message.Attempt) message.Time {
	answered := attempt.Started
	for i := range attempt.Parts {
		answered = max(answered, attempt.Parts[i].Answered)
	}
	return answered
}
