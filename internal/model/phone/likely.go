package phone

import "github.com/nyaruka/phonenumbers"

// Likelier reports whether one normal number looks more like a phone's than another,
// which may be empty: it has a length of its country's, or is in an assigned range too.
func Likelier(number, other string) bool { return likelihood(number) > likelihood(other) }

func likelihood(number string) int {
	switch {
	case number == "":
		return 0
	case phonenumbers.IsValidNumber(parsed(number)):
		return 2
	case planOfDigits(number[1:]).isWholeWithCode(number[1:]):
		return 1
	}
	return 0
}
