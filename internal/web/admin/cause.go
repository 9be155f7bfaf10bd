package admin

import (
	"regexp"
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/routing"
	"github.com/shortwire-sms/shortwire/protocol"
)

// A cause is a stable word for why something happened, which the console puts into its reader's language.
var causeWord = regexp.MustCompile(`^[a-z]+(_[a-z]+)*$`)

const tenantRemoved, tenantSuspended = "tenant_removed", "tenant_suspended"

// causeOfReason reads from a message's record what ended it or holds it. It is empty for a success.
func causeOfReason(m *message.Message) string {
	part := m.Decisive()
	switch {
	case m.Reason == "" || m.Inbound:
		return ""
	case causeWord.MatchString(m.Reason):
		return m.Reason
	case m.Status == message.Cancelled:
		return "tenant_cancelled"
	case part != nil && part.Undelivered():
		return "carrier_reported"
	case m.Status == message.Expired:
		return "validity_ended"
	case m.Status == message.Unknown && allTaken(m.Current()):
		return "no_receipt"
	case m.Status == message.Unknown:
		return "no_answer"
	case part != nil && part.State == message.Refused:
		return "carrier_refused"
	case m.Incomplete:
		return "parts_missing"
	}
	return "not_sendable"
}

func allTaken(a *message.Attempt) bool {
	return a != nil && !slices.ContainsFunc(a.Parts, func(p message.Part) bool { return !taken(&p) })
}

func taken(p *message.Part) bool { return p.State == message.Accepted || p.State == message.Reported }

// ledgerFailures are the causes of the failures of an event that the committer words itself.
var ledgerFailures = map[string]string{"no answer in time": "timeout", "the tenant did not connect": "tenant_not_connected"}

// splitFailure parts an event's last error, which is written "cause: sentence".
func splitFailure(failure string) (cause, sentence string) {
	if cause, sentence, ok := strings.Cut(failure, ": "); ok && causeWord.MatchString(cause) {
		return cause, sentence
	}
	return ledgerFailures[failure], failure
}

func causeOfResult(r protocol.Result) string { return strings.ReplaceAll(r.String(), "-", "_") }

func causeOfHold(s *message.Setback) string {
	if s.Code == message.HoldAfterBan {
		return routing.MarketingHeld
	}
	return s.Code
}
