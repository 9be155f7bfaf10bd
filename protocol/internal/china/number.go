package china

import (
	"bytes"
	"unicode/utf8"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/internal/digits"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// NumberWidth is the size of a number field, but for CMPP 3.0's handsets.
const NumberWidth = 21

func isMobile(number []byte) bool {
	if len(number) != 11 || number[0] != '1' {
		return false
	}
	_, ok := digits.Parse(number)
	return ok
}

// Handset reads a handset's number: a Chinese mobile becomes international, in
// p's Scratch, and anything else stays as it is.
func Handset(p *protocol.PDU, number []byte) protocol.Address {
	if national := bytes.TrimPrefix(number, []byte("86")); isMobile(national) {
		return Keep(&p.Scratch, append(append(p.Scratch, "+86"...), national...))
	}
	return ReadName(p, number)
}

// ReadName reads an address that may be a name. These links write Chinese in GB 18030.
func ReadName(p *protocol.PDU, address []byte) protocol.Address {
	if !utf8.Valid(address) {
		if grown, ok := text.GB18030.Decode(p.Scratch, address); ok {
			return Keep(&p.Scratch, grown)
		}
	}
	return address
}

// Name writes an address without its plus, which these protocols do not have. A name
// that GBK lacks a character of stays in UTF-8.
func (f *Framer) Name(address protocol.Address) []byte {
	if bytes.ContainsFunc(address, func(r rune) bool { return r >= utf8.RuneSelf }) {
		if grown, ok := text.GB18030.Encode(f.Scratch, string(address)); ok {
			return f.Keep(grown)
		}
	}
	return bytes.TrimPrefix(address, []byte("+"))
}

// National writes a handset's number as CMPP and SMGP do: a Chinese mobile
// loses its +86.
func (f *Framer) National(address protocol.Address) []byte {
	if national, ok := bytes.CutPrefix(address, []byte("+86")); ok && isMobile(national) {
		return national
	}
	return f.unmistakable(address)
}

// Prefixed writes a handset's number as SGIP does, with its country code.
func (f *Framer) Prefixed(address protocol.Address) []byte {
	if isMobile(address) {
		return f.Keep(append(append(f.Scratch, "86"...), address...))
	}
	return f.unmistakable(address)
}

// unmistakable drops a number's plus, or writes it as 00 where the digits alone
// would reach a Chinese mobile, as those of +1 305 555 0123 would.
func (f *Framer) unmistakable(address protocol.Address) []byte {
	bare, international := bytes.CutPrefix(address, []byte("+"))
	if international && isMobile(bare) {
		return f.Keep(append(append(f.Scratch, "00"...), bare...))
	}
	return f.Name(bare)
}

// Recipient is the one recipient of a reply or a receipt, if it names any.
func Recipient(m *protocol.Message) protocol.Address {
	if len(m.To) == 0 {
		return nil
	}
	return m.To[0]
}
