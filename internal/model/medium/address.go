package medium

import (
	"errors"
	"fmt"
	"net/mail"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/idna"
)

// MaxAddress is the most bytes in an address.
const MaxAddress = 512

var (
	errNotEmail = errors.New("it is not an email address such as ann@example.com")
	errNotASCII = errors.New("the part before the @ must be in ASCII, without quotes")
	errNotID    = fmt.Errorf("it must be 1 to %d bytes of text, with no control character", MaxAddress)
	errNotToken = errors.New("it may hold only ASCII letters, digits, hyphens, underscores, colons and dots")
)

// ReadAddress returns the normal form of an address in a medium that does not use phone numbers.
func (m Medium) ReadAddress(typed string) (string, error) {
	address := strings.TrimFunc(typed, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
	switch {
	case address == "" || len(address) > MaxAddress || !utf8.ValidString(address) || strings.ContainsFunc(address, unicode.IsControl):
		return "", errNotID
	case m == Email:
		return readEmail(address)
	case m != Inbox && strings.ContainsFunc(address, outsideToken) || m != Inbox && strings.Trim(address, ".") == "":
		return "", errNotToken
	}
	return address, nil
}

func outsideToken(r rune) bool {
	return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_:.", r)
}

// readEmail takes the address out of "Ann <ann@example.com>" too. It keeps the case of the part that is the mailbox's own.
func readEmail(typed string) (string, error) {
	const longest = 254 // RFC 5321 4.5.3.1.3, less the brackets.
	parsed, err := mail.ParseAddress(strings.TrimPrefix(typed, "mailto:"))
	if err != nil {
		return "", errNotEmail
	}
	at := strings.LastIndexByte(parsed.Address, '@')
	local := parsed.Address[:at]
	domain, err := idna.Lookup.ToASCII(parsed.Address[at+1:])
	switch {
	case err != nil || !strings.Contains(domain, ".") || len(local)+1+len(domain) > longest:
		return "", errNotEmail
	case strings.ContainsFunc(local, func(r rune) bool { return r <= ' ' || r >= unicode.MaxASCII || strings.ContainsRune(`"(),:;<>@[\]`, r) }):
		return "", errNotASCII
	}
	return local + "@" + domain, nil
}

// Listed returns a normal address as lists and searches hold it, where no two media's can be confused.
func (m Medium) Listed(address string) string {
	switch {
	case m.UsesPhone():
		return address
	case m == Email:
		return strings.ToLower(address)
	}
	return m.String() + ":" + address
}

// OfListed tells the medium of an address as it is typed into a list or a search, and returns it
// without the medium's name. It gives SMS for whatever may be a phone number.
func OfListed(typed string) (m Medium, address string) {
	name, address, named := strings.Cut(strings.TrimSpace(typed), ":")
	if named && m.UnmarshalText([]byte(strings.ToLower(name))) == nil && !m.UsesPhone() {
		return m, address
	}
	if strings.Contains(typed, "@") {
		return Email, typed
	}
	return SMS, typed
}

// IsAppleToken tells the address of a device at APNs, which is hexadecimal, from one at FCM.
func IsAppleToken(address string) bool {
	const shortest = 64
	return len(address) >= shortest && strings.Trim(address, "0123456789abcdefABCDEF") == ""
}
