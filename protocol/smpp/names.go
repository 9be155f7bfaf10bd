package smpp

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

// AddressCharset is how names in addresses are written.
type AddressCharset uint8

// AutoNames follows the link's alphabet, but leaves a name that is plain ASCII as it is.
const (
	AutoNames AddressCharset = iota
	GSMNames
	Latin1Names
	UTF8Names
)

func (a AddressCharset) String() string { return [...]string{"auto", "gsm", "latin1", "utf8"}[a] }

// UnmarshalText reads a character set's name.
func (a *AddressCharset) UnmarshalText(name []byte) error {
	return choose(a, name, AutoNames, GSMNames, Latin1Names, UTF8Names)
}

func (o *Options) speaksGSM() bool { return o.Alphabet == GSM || o.Alphabet == GSMPacked }

func isBeyondASCII(b byte) bool { return b >= utf8.RuneSelf }

// isGSMLetter reports whether an octet is likelier in a name as GSM than as ASCII.
// It is not so for $, @ and _, which peers write in ASCII whatever their alphabet.
func isGSMLetter(b byte) bool { return b < ' ' || b > 'Z' && b < '_' || b == '`' || b > 'z' }

// readName returns an address in UTF-8. What cannot be read stays as it is.
func (c *codec) readName(value []byte, p *protocol.PDU) []byte {
	charset := c.options.AddressCharset
	if charset != GSMNames && !slices.ContainsFunc(value, isGSMLetter) {
		return value
	}
	coding := text.GSM
	switch wide := slices.ContainsFunc(value, isBeyondASCII); {
	case charset == UTF8Names, charset == AutoNames && wide && utf8.Valid(value):
		return value
	case wide, charset == Latin1Names, charset == AutoNames && !c.options.speaksGSM():
		coding = text.Latin1
	}
	start := len(p.Scratch)
	grown, ok := coding.Decode(p.Scratch, value)
	if !ok {
		return value
	}
	p.Scratch = grown
	return since(grown, start)
}

// writeName is the reverse of readName.
func (c *codec) writeName(w *wire.Walker, field string, value []byte) []byte {
	charset := c.options.AddressCharset
	if charset == UTF8Names || charset != GSMNames && !slices.ContainsFunc(value, isBeyondASCII) ||
		charset == AutoNames && c.options.Alphabet == UTF8 {
		return value
	}
	if charset == GSMNames || charset == AutoNames && c.options.speaksGSM() {
		if coded, ok := c.encodeName(text.GSM, value); ok {
			return coded
		}
	}
	if charset != GSMNames {
		if coded, ok := c.encodeName(text.Latin1, value); ok {
			return coded
		}
	}
	if charset != AutoNames {
		w.Fail(field, "the name cannot be written in "+charset.String())
	}
	return value
}

// encodeName fails for GSM's @ too, which is the zero that ends an address.
func (c *codec) encodeName(coding text.Coding, name []byte) (coded []byte, ok bool) {
	start := len(c.scratch)
	c.scratch, ok = coding.Encode(c.scratch, string(name))
	coded = since(c.scratch, start)
	return coded, ok && bytes.IndexByte(coded, 0) < 0
}
