package china

import (
	"strconv"

	"github.com/shortwire-sms/shortwire/protocol"
)

// Codes is a table of result codes other than success.
type Codes map[uint32]protocol.Result

// Classify says what a code asks of us. An unlisted one is permanent.
func (c Codes) Classify(status uint32) protocol.Result {
	if status == 0 {
		return protocol.Success
	}
	if result, ok := c[status]; ok {
		return result
	}
	return protocol.Permanent
}

// ClassifyLogin is Classify for a login, where a refusal that does not blame the
// account asks for another try later.
func (c Codes) ClassifyLogin(status uint32) protocol.Result {
	if result := c.Classify(status); result == protocol.Success || result == protocol.AccountFatal {
		return result
	}
	return protocol.SessionInvalid
}

// Name is a code's number: the documents of these protocols give it no other name.
func Name(status uint32) string { return strconv.FormatUint(uint64(status), 10) }

// Refusals gives the code for each reason that a protocol can tell apart.
type Refusals map[protocol.Refusal]uint32

// Code returns the code for why, or other when it has none of its own.
func (r Refusals) Code(why protocol.Refusal, other uint32) uint32 {
	if code, ok := r[why]; ok {
		return code
	}
	return other
}
