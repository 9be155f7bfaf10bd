package admin

import (
	"regexp"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/routing"
	"github.com/shortwire-sms/shortwire/protocol"
)

// A cause is a stable word for why something happened, which the console puts into its reader's language.
var causeWord = regexp.MustCompile(`^[a-z]+(_[a-z]+)*$`)

const tenantRemoved, tenantSuspended = "tenant_removed", "tenant_suspended"

// causeOfReason says what ended a message or holds it. It is empty for a success.
func causeOfReason(m *message.Message) string {
	if m.Done == 0 && causeWord.MatchString(m.Reason) {
		return m.Reason
	}
	return string(m.ReasonCode)
}

// committerFailures are the causes of the failures of an event that the committer words itself.
var committerFailures = map[string]string{"no answer in time": "timeout", "the tenant did not connect": "tenant_not_connected"}

// splitFailure parts an event's last error, which is written "cause: sentence".
func splitFailure(failure string) (cause, sentence string) {
	if cause, sentence, ok := strings.Cut(failure, ": "); ok && causeWord.MatchString(cause) {
		return cause, sentence
	}
	return committerFailures[failure], failure
}

func causeOfResult(r protocol.Result) string { return strings.ReplaceAll(r.String(), "-", "_") }

func causeOfHold(s *message.Setback) string {
	if s.Code == message.HoldAfterBan {
		return routing.MarketingHeld
	}
	return s.Code
}
