package timeline

import (
	"regexp"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/policy/routing"
	"github.com/shortwire-sms/shortwire/protocol"
)

// A cause is a stable word for why something happened, which pages put into their reader's language.
var causeWord = regexp.MustCompile(`^[a-z]+(_[a-z]+)*$`)

// IsCause tells a cause from a sentence.
func IsCause(text string) bool { return causeWord.MatchString(text) }

// CauseOfReason says what ended a message or holds it. It is empty for a success.
func CauseOfReason(m *message.Message) string {
	if m.Done == 0 && IsCause(m.Reason) {
		return m.Reason
	}
	return string(m.ReasonCode)
}

func causeOfResult(r protocol.Result) string { return strings.ReplaceAll(r.String(), "-", "_") }

// CauseOfHold says why a message is held.
func CauseOfHold(s *message.Setback) string {
	if s.Code == message.HoldAfterBan {
		return routing.MarketingHeld
	}
	return s.Code
}
