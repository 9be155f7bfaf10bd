package search

import (
	"slices"

	"github.com/shortwire-sms/shortwire/internal/engine/reports"
	"github.com/shortwire-sms/shortwire/internal/model/message"
)

// countedOnly are the dimensions that a record holds only once reports have counted it.
var countedOnly = reports.SetOf(reports.Network)

// selects applies the filters of reports. With a period or an outcome it finds exactly the messages behind a
// report's figure. Without, it also finds those that reports have not counted, such as one that is still queued.
func (q *Query) selects(m *message.Message) bool {
	s := &q.Selection
	if s.Matches(m) {
		return true
	}
	if !s.Since.IsZero() || !s.Until.IsZero() || s.Outcome != nil || s.Filter.On&countedOnly != 0 || m.Inbound || m.Unattempted != nil {
		return false
	}
	attempts := m.Attempts
	if len(attempts) == 0 {
		attempts = []message.Attempt{{Step: m.Step}}
	}
	return slices.ContainsFunc(attempts, func(a message.Attempt) bool {
		return a.Counted == nil && s.Matches(asCounted(m, a))
	})
}

// asCounted is a message with one attempt, placed by what its record says.
func asCounted(m *message.Message, a message.Attempt) *message.Message {
	one := *m
	a.Counted, _ = reports.Locate(m, a.Step)
	a.Counted.Reason = m.ReasonCode
	one.Attempts = []message.Attempt{a}
	return &one
}
