package phone

import (
	"errors"
	"regexp"
	"strings"
	"unicode"

	"github.com/nyaruka/phonenumbers"
	"golang.org/x/text/width"
)

const (
	minDigits = 3
	maxDigits = 15
	maxTyped  = 100
	// Fewer digits than this after an exit code are a national number.
	minAfterExit = 8
)

// The ways in which a number's form can be wrong.
var (
	ErrTooShort    = errors.New("a phone number has at least 3 digits")
	ErrTooLong     = errors.New("a phone number has at most 15 digits, with its country code")
	ErrCharacter   = errors.New("a phone number has only digits, a leading plus, spaces, dashes, dots and brackets")
	ErrNoCountry   = errors.New("it has no country code; write it with a plus and the code")
	ErrSpreadsheet = errors.New("a spreadsheet has turned it into a decimal or scientific notation; " +
		"format the column as text and enter the numbers again")
)

var spreadsheetNumber = regexp.MustCompile(`^\+?(\d+([.,]\d+)?[eE][+-]?\d+|\d{7,}[.,]0{1,2})$`)

// Parse returns the normal form of a number as a person typed it. It judges
// only the form, so unassigned numbers and short codes pass.
func (p *Plan) Parse(typed string) (string, error) {
	digits, plus, err := Clean(typed)
	if err != nil {
		return "", err
	}
	if len(digits) < minDigits {
		return "", ErrTooShort
	}
	code := ""
	if !plus {
		code, digits = p.locate(digits)
	}
	if code == "" {
		if digits[0] == '0' {
			return "", ErrNoCountry
		}
		code, digits = splitAtTrunk(digits)
	}
	switch length := len(code) + len(digits); {
	case length < minDigits:
		return "", ErrTooShort
	case length > maxDigits:
		return "", ErrTooLong
	case code == "" && typed[0] == '+' && typed[1:] == digits:
		return typed, nil
	}
	return "+" + code + digits, nil
}

// locate reads digits that had no plus. code is empty when rest is international.
func (p *Plan) locate(digits string) (code, rest string) {
	if rest, ok := strings.CutPrefix(digits, p.exit); ok && p.exit != "" && len(rest) >= minAfterExit {
		return "", rest
	}
	if rest, ok := strings.CutPrefix(digits, "00"); ok {
		return "", rest
	}
	if rest, ok := strings.CutPrefix(digits, p.code); ok && (p.code == "" || p.isWhole(rest)) {
		return "", digits
	}
	// A trunk such as Russia's 8 can also be the first digit of a number.
	if rest, ok := strings.CutPrefix(digits, p.trunk); ok && (p.trunk == "0" || p.isWhole(rest)) {
		return p.code, rest
	}
	return p.code, digits
}

// splitAtTrunk drops the zero of +44 (0)7700 900123. Other digits come back whole.
func splitAtTrunk(digits string) (code, rest string) {
	if p := planOfDigits(digits); p.trunk == "0" {
		if rest, ok := strings.CutPrefix(digits[len(p.code):], "0"); ok && p.isWhole(rest) {
			return p.code, rest
		}
	}
	return "", digits
}

// Received is Parse for a number that a carrier wrote. Carriers leave out the
// plus of foreign numbers too, so digits that make sense only that way are
// read that way. A national mobile number is read as a Reader reads it.
func (p *Plan) Received(written string) (string, error) {
	national, err := p.Parse(written)
	if _, mobile := p.nationalMobile(written); mobile {
		return national, err
	}
	foreign, foreignErr := noPlan.Parse(written)
	switch {
	case foreignErr != nil || foreign == national:
		return national, err
	case national == "":
		return foreign, nil
	case !p.isWhole(foreign[1:]) && planOfDigits(foreign[1:]).isWholeWithCode(foreign[1:]):
		return foreign, nil
	case !phonenumbers.IsValidNumber(parsed(national)) && phonenumbers.IsValidNumber(parsed(foreign)):
		return foreign, nil
	}
	return national, nil
}

func (p *Plan) isWholeWithCode(digits string) bool { return p.isWhole(digits[len(p.code):]) }

// Clean returns the digits of what was typed, and whether a plus led them.
func Clean(typed string) (digits string, plus bool, err error) {
	if len(typed) > maxTyped {
		return "", false, ErrTooLong
	}
	if digits, plus = strings.CutPrefix(typed, "+"); IsDigits(digits) {
		return digits, plus, nil
	}
	typed = strings.TrimSpace(width.Fold.String(typed))
	if strings.ContainsAny(typed, ".,eE") && spreadsheetNumber.MatchString(typed) {
		return "", false, ErrSpreadsheet
	}
	digits, plus = strings.CutPrefix(strings.Map(dropSeparator, typed), "+")
	if digits != "" && !IsDigits(digits) {
		return "", false, ErrCharacter
	}
	return digits, plus, nil
}

// Address books wrap numbers in invisible direction marks, which are in Cf.
func dropSeparator(r rune) rune {
	if strings.ContainsRune("().[]\u2212", r) || unicode.In(r, unicode.White_Space, unicode.Pd, unicode.Cf) {
		return -1
	}
	return r
}

// IsDigits reports whether s is one or more ASCII digits.
func IsDigits(s string) bool {
	for i := range len(s) {
		if s[i]-'0' > 9 {
			return false
		}
	}
	return s != ""
}

// KeyBits is the most bits that a Key uses.
const KeyBits = 50

// Key packs a normal number into an integer. It is 0 for any other text.
func Key(number string) uint64 {
	if len(number) <= minDigits || len(number) > 1+maxDigits || number[0] != '+' || number[1] == '0' {
		return 0
	}
	return value(number[1:])
}

func value(digits string) (n uint64) {
	for i := range len(digits) {
		digit := digits[i] - '0'
		if digit > 9 {
			return 0
		}
		n = n*10 + uint64(digit)
	}
	return n
}
