package reason

import (
	"cmp"
	"strings"

	"github.com/shortwire-sms/shortwire/protocol"
)

// Table gives reasons to a carrier's own codes.
type Table struct {
	// Statuses are the codes with which it refuses a submit.
	Statuses map[uint32]Code `key:"statuses"`
	// Words and Errors are the status words and error codes of its receipts.
	Words  map[Spelling]Code `key:"words"`
	Errors map[Spelling]Code `key:"errors"`
}

// Spelling is a word or an error code without the differences of case, spaces, colons
// and leading zeros that carriers put in it: MK:0001 and mk00001 are one.
type Spelling string

// UnmarshalText reads any way of writing it.
func (s *Spelling) UnmarshalText(written []byte) error {
	*s = spell(string(written))
	return nil
}

func spell(written string) Spelling {
	bare := strings.ToUpper(strings.ReplaceAll(strings.ReplaceAll(written, ":", ""), " ", ""))
	if i := strings.IndexAny(bare, "0123456789"); i >= 0 {
		bare = bare[:i] + cmp.Or(strings.TrimLeft(bare[i:], "0"), "0")
	}
	return Spelling(bare)
}

// OfRefusal says why a carrier of a protocol family refused a submit. The channel's own table comes first.
func (own *Table) OfRefusal(family string, status uint32, result protocol.Result) Code {
	return cmp.Or(own.Statuses[status], standard[family].Statuses[status], ofResult[result], CarrierRefused)
}

var ofResult = map[protocol.Result]Code{
	protocol.Throttle: CarrierBusy, protocol.Retry: CarrierFault, protocol.SessionInvalid: CarrierFault, protocol.AccountFatal: CarrierAccount,
}

// OfReceipt is OfRefusal, for a final receipt that is not a success.
func (own *Table) OfReceipt(family string, state protocol.State, word, errorCode string) Code {
	said, number := spell(word), spell(errorCode)
	if code := cmp.Or(own.Errors[number], own.Words[said], chineseWords[said]); code != "" {
		return code
	}
	// Beside a word of the carrier's own, the error code is its own too.
	if code := standard[family].Errors[number]; code != "" && (word == "" || said == Spelling(state.String())) {
		return code
	}
	return cmp.Or(ofState[state], Undelivered)
}

var ofState = map[protocol.State]Code{protocol.Expired: CarrierExpired, protocol.Unknown: CarrierUnsure, protocol.Rejected: CarrierRefused}

// OfSupplier is the reason that a supplier gave for one of its codes, unless the channel's own table has another.
func (own *Table) OfSupplier(word, errorCode string, given Code) Code {
	return cmp.Or(own.Errors[spell(errorCode)], own.Words[spell(word)], given)
}
