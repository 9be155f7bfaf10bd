package lifecycle

import (
	"errors"

	"github.com/shortwire-sms/shortwire/internal/model/message"
)

// ErrTooLate refuses to cancel or replace a message that has left, or may have.
var ErrTooLate = errors.New("the message has already left or ended")

// Accepted begins a message's life, afresh if an earlier beginning was not stored.
func (lc *Machine) Accepted(m *message.Message) Next {
	lc.begin(m)
	return lc.enqueue(m, false)
}

// Rejected ends a long message that turned out, once its parts were joined, not to be acceptable.
func (lc *Machine) Rejected(m *message.Message, reason string) Next {
	lc.begin(m)
	return lc.end(m, message.Failed, reason)
}

func (lc *Machine) begin(m *message.Message) {
	m.Status, m.Reason, m.ReasonCode, m.Done, m.Attempts, m.Setbacks = message.Queued, "", "", 0, nil, nil
	m.MaybeDuplicate, m.Charged, m.TextDropped, m.Step, m.StepStarted = false, false, false, 0, 0
	m.ChargedSteps, m.NoMoreSteps, m.Stopped, m.EndedUnsent = 0, false, false, false
	m.Ephemeral, m.Unattempted = !lc.class(m).KeepText, nil
	lc.Effects.Accepted, lc.Effects.BodyChanged = true, true
}

// Cancelled ends a message that is waiting, unless any of it may have left.
func (lc *Machine) Cancelled(m *message.Message) (Next, error) {
	if isTooLate(m) {
		return Next{}, ErrTooLate
	}
	if len(m.Fragments) > 0 {
		m.Fragments = nil
		lc.begin(m)
	}
	return lc.end(m, message.Cancelled, "the tenant cancelled it"), nil
}

// Replaced gives a waiting message the content, times and wishes of changed, unless any of it may have left.
func (lc *Machine) Replaced(m, changed *message.Message) (Next, error) {
	if isTooLate(m) {
		return Next{}, ErrTooLate
	}
	m.SendAt, m.Reason = changed.SendAt, ""
	lc.replace(m, changed)
	return lc.enqueue(m, false), nil
}

// ReplacedByCarrier records a change that the carrier has made, and reports whether the message had yet to end.
func (lc *Machine) ReplacedByCarrier(m, changed *message.Message) bool {
	if m.Done == 0 {
		lc.replace(m, changed)
	}
	return m.Done == 0
}

func (lc *Machine) replace(m, changed *message.Message) {
	m.Content, m.Template, m.ValidUntil, m.ValidityAsked = changed.Content, changed.Template, changed.ValidUntil, changed.ValidityAsked
	m.Origin.Receipt, m.Origin.Progress = changed.Origin.Receipt, changed.Origin.Progress
	lc.Effects.BodyChanged = true
}

// Verdict is what the rules say of a message at the head of its queue. The zero value lets it go.
type Verdict struct {
	// Until makes it wait for a time.
	Until message.Time
	// Hold makes it wait, under this name, for as long as the rules give the same one.
	Hold string
	// End, when not Queued, is its final status. Failed ends only the current step.
	End    message.Status
	Reason string
}

// Screened applies a verdict. It returns Stay for a message that may be claimed now.
func (lc *Machine) Screened(m *message.Message, v Verdict) Next {
	switch {
	case lc.Now >= m.ValidUntil:
		return lc.expire(m)
	case v.End == message.Failed:
		return lc.failStep(m, v.End, v.Reason)
	case v.End != message.Queued:
		return lc.end(m, v.End, v.Reason)
	case v.Hold == "" && v.Until <= lc.Now:
		m.Reason = ""
		return Next{}
	}
	m.Reason = v.Reason
	m.AddSetback(message.Setback{Kind: message.Hold, At: lc.Now, Code: v.Reason})
	if v.Hold != "" {
		return Next{Move: Hold, Wake: m.ValidUntil, HoldName: v.Hold}
	}
	restartStep(m, v.Until)
	return waitUntil(min(v.Until, m.ValidUntil))
}

// Requeued returns a message to its route's queue, when a hold has ended or it has a new route.
func (lc *Machine) Requeued(m *message.Message) Next {
	if m.Reason != "" {
		restartStep(m, lc.Now)
	}
	m.Reason = ""
	return lc.enqueue(m, false)
}

// restartStep keeps the time for which a rule holds a message from counting against its step's wait.
func restartStep(m *message.Message, at message.Time) {
	if len(m.Steps) > 0 {
		m.StepStarted = at
	}
}

// Unsendable fails a step for which there is no route, or whose content its channel cannot carry.
func (lc *Machine) Unsendable(m *message.Message, reason string) Next {
	return lc.failStep(m, message.Failed, reason)
}
