package supplier

import (
	"cmp"
	"net/http"

	"github.com/shortwire-sms/shortwire/internal/model/reason"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Meaning is what one of a provider's codes asks of us.
type Meaning struct {
	Result protocol.Result
	Reason reason.Code
}

// Refusal is the answer for a code that has this meaning.
func (m Meaning) Refusal(code string) Answer { return Refused(m.Result, code, m.Reason) }

// The meanings that many providers' codes have. A limit for one phone reroutes, and so never slows the account.
var (
	TryAgain     = Meaning{protocol.Retry, reason.CarrierFault}
	SlowDown     = Meaning{protocol.Throttle, reason.CarrierBusy}
	BadAccount   = Meaning{protocol.AccountFatal, reason.CarrierAccount}
	PhoneLimit   = Meaning{protocol.Reroute, reason.TooFrequent}
	BadSender    = Meaning{protocol.Reroute, reason.SenderRefused}
	BadTemplate  = Meaning{protocol.Reroute, reason.ContentRefused}
	NotHere      = Meaning{protocol.Reroute, reason.NoCarrierRoute}
	BadContent   = Meaning{protocol.Permanent, reason.ContentRefused}
	BadField     = Meaning{protocol.Permanent, reason.FieldRefused}
	BadNumber    = Meaning{protocol.Permanent, reason.NoSuchNumber}
	DeadAddress  = Meaning{protocol.Permanent, reason.NoSuchAddress}
	Barred       = Meaning{protocol.Permanent, reason.BlockedByCarrier}
	Unrecognised = Meaning{Result: protocol.Reroute}
)

// Meanings are a provider's codes.
type Meanings map[string]Meaning

// Refusal is the answer for a response that has a code other than success, or else none that could be read.
func (m Meanings) Refusal(code string, response *WebAnswer) Answer {
	if meaning, known := m[code]; known {
		return meaning.Refusal(code)
	}
	if code != "" && response.Status < http.StatusMultipleChoices {
		return Unrecognised.Refusal(code)
	}
	answer := response.ByStatus()
	answer.Code = cmp.Or(code, answer.Code)
	return answer
}
