package phone

import (
	"slices"
	"strings"
	"sync/atomic"

	"github.com/nyaruka/phonenumbers"
)

// The library takes microseconds for each answer, so answers are remembered by
// the leading digits that decide them. Pages that are never used cost nothing.
var (
	countryMemo [1<<16 + 1]atomic.Uint64
	carrierMemo [10_000]atomic.Uint64
)

// memoized returns find's answer for the numbers that share number's length and
// first digits. It asks about one fixed member of them, so that the answer does
// not depend on which came first.
func memoized(memo []atomic.Uint64, number string, digits int, find func(*phonenumbers.PhoneNumber) uint16) uint16 {
	prefix := number[:min(1+digits, len(number))]
	leading := value(prefix[1:])
	slot, tag := &memo[leading%uint64(len(memo))], leading<<5|uint64(len(number))
	if held := slot.Load(); held>>16 == tag {
		return uint16(held)
	}
	answer := find(parsed(prefix + "234567892345678"[:len(number)-len(prefix)]))
	slot.Store(tag<<16 | uint64(answer))
	return answer
}

// parsed gives the library a normal number without the cost of its parser.
func parsed(number string) *phonenumbers.PhoneNumber {
	callingCode := planOfDigits(number[1:]).code
	rest := number[1+len(callingCode):]
	code, national, zero := int32(value(callingCode)), value(rest), strings.HasPrefix(rest, "0")
	return &phonenumbers.PhoneNumber{CountryCode: &code, NationalNumber: &national, ItalianLeadingZero: &zero}
}

// Country returns the ISO 3166 code of a normal number's country, or "". An
// unassigned number belongs to the main country of its calling code.
func Country(number string) string {
	main := planOfDigits(number[1:])
	if !main.sharesCode {
		return main.country
	}
	digits := 7
	if main.code == "1" {
		digits = 4 // The area code decides.
	}
	sharing := phonenumbers.GetRegionCodesForCountryCode(int(value(main.code)))
	return sharing[memoized(countryMemo[:], number, digits, func(n *phonenumbers.PhoneNumber) uint16 {
		return uint16(max(0, slices.Index(sharing, phonenumbers.GetRegionCodeForNumber(n))))
	})]
}
