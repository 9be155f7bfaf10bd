package china

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// OptionsOr returns options as the dialect's own type, or its defaults for nil.
func OptionsOr[T protocol.Options](options protocol.Options, defaults func() T) T {
	if options == nil {
		return defaults()
	}
	return options.(T)
}

// AccountHash says how a login name shorter than its field is hashed.
type AccountHash uint8

// Padded hashes the whole field, and Unpadded the name alone. EitherHash lets a
// session try one after the other.
const (
	EitherHash AccountHash = iota
	Padded
	Unpadded
)

// UnmarshalText reads "auto", "padded" or "unpadded".
func (h *AccountHash) UnmarshalText(name []byte) error {
	return parseChoice(h, name, "auto", "padded", "unpadded")
}

// WideCoding is the coding of text that is not ASCII.
type WideCoding uint8

// GB18030 serves only text that fits one PDU; longer text is always UCS2.
const (
	UCS2 WideCoding = iota
	GB18030
)

// UnmarshalText reads "ucs2" or "gb18030".
func (c *WideCoding) UnmarshalText(name []byte) error { return parseChoice(c, name, "ucs2", "gb18030") }

func parseChoice[T ~uint8](value *T, name []byte, choices ...string) error {
	i := slices.Index(choices, string(name))
	if i < 0 {
		return fmt.Errorf("%q is neither %s", name, strings.Join(choices, " nor "))
	}
	*value = T(i)
	return nil
}

// Profile is what these links carry, with ASCII held to the radio's 140 octets.
func (c WideCoding) Profile() text.Profile {
	profile := text.Profile{Narrow: text.ASCII, NarrowAlone: 140, NarrowPart: 134, Wide: text.UCS2}
	if c == GB18030 {
		profile.Wide = text.GB18030
	}
	return profile
}

// CheckText validates a setting that fills a text field.
func CheckText(key, value string, width int) error {
	if len(value) > width || strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' }) {
		return fmt.Errorf("%s: %q must be at most %d printable ASCII characters", key, value, width)
	}
	return nil
}

// CheckDigits validates a setting that fills a text field with a number.
func CheckDigits(key, value string, width int) error {
	if len(value) > width || strings.Trim(value, "0123456789") != "" {
		return fmt.Errorf("%s: %q must be at most %d digits", key, value, width)
	}
	return nil
}

// CheckRange validates a setting that runs from 0 to most.
func CheckRange[T int | int64](key string, value, most T) error {
	if value < 0 || value > most {
		return fmt.Errorf("%s: %d must be from 0 to %d", key, value, most)
	}
	return nil
}
