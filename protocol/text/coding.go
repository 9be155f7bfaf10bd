package text

import (
	"bytes"
	"encoding/binary"
	"sync"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
)

var codingNames = [...]string{"gsm", "ascii", "latin1", "ucs2", "gb18030", "binary", "cyrillic", "hebrew", "ascii-or-gsm", "utf8"}

func (c Coding) String() string { return codingNames[c] }

var charsets = [...]encoding.Encoding{
	Latin1:   charmap.ISO8859_1,
	UCS2:     unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	GB18030:  simplifiedchinese.GB18030,
	Cyrillic: charmap.ISO8859_5,
	Hebrew:   charmap.ISO8859_8,
}

// gbkCodes holds the two-octet characters of GBK, the part of GB 18030 that
// every carrier reads. A table lets Count test a character without allocating.
var gbkCodes = sync.OnceValue(func() *[1 << 16]uint16 {
	codes := new([1 << 16]uint16)
	encoder := simplifiedchinese.GBK.NewEncoder()
	from, to := make([]byte, 0, utf8.UTFMax), make([]byte, utf8.UTFMax)
	for r := range codes {
		if n, _, err := encoder.Transform(to, utf8.AppendRune(from, rune(r)), true); err == nil && n == 2 {
			codes[r] = binary.BigEndian.Uint16(to)
		}
	}
	return codes
})

// width is how many of a message's units r takes, or 0 if the coding lacks it.
func (c Coding) width(r rune) int {
	switch c {
	case GSM:
		if code := gsmCode(r); code < utf8.RuneSelf {
			return 1
		} else if code != unmapped {
			return 2
		}
	case UCS2:
		return utf16.RuneLen(r)
	case Latin1:
		if _, ok := charmap.ISO8859_1.EncodeRune(r); ok {
			return 1
		}
	default:
		if r < utf8.RuneSelf || c == GB18030 && r < 1<<16 && gbkCodes()[r] != 0 {
			return 1
		}
	}
	return 0
}

// measure returns the units that s takes, and whether the coding can hold it.
func (c Coding) measure(s string) (units int, ok bool) { return measure(s, c.width) }

func measure(s string, widthOf func(rune) int) (units int, ok bool) {
	for _, r := range s {
		width := widthOf(r)
		if width == 0 {
			return 0, false
		}
		units += width
	}
	return units, true
}

// appendText codes s, which measure has accepted.
func (c Coding) appendText(dst []byte, s string) []byte {
	for _, r := range s {
		switch {
		case c == UCS2:
			if high, low := utf16.EncodeRune(r); high != utf8.RuneError {
				dst, r = binary.BigEndian.AppendUint16(dst, uint16(high)), low
			}
			dst = binary.BigEndian.AppendUint16(dst, uint16(r))
		case c == GSM:
			code := gsmCode(r)
			if code >= utf8.RuneSelf {
				dst = append(dst, escape)
			}
			dst = append(dst, byte(code))
		case c == GB18030 && r >= utf8.RuneSelf:
			dst = binary.BigEndian.AppendUint16(dst, gbkCodes()[r])
		default:
			dst = append(dst, byte(r))
		}
	}
	return dst
}

// Resolve returns the coding in which to read a whole message. ASCIIOrGSM is GSM if
// it has a control octet other than CR, LF and tab, as those are letters in GSM.
func (c Coding) Resolve(coded []byte) Coding {
	if c != ASCIIOrGSM {
		return c
	}
	if bytes.ContainsFunc(coded, func(r rune) bool { return (r < ' ' || r == 0x7F) && r != '\r' && r != '\n' && r != '\t' }) {
		if _, readable := appendFromGSM(nil, coded); readable {
			return GSM
		}
	}
	return ASCII
}

// isUTF8 reports whether coded text reads the same as UTF-8.
func (c Coding) isUTF8(coded []byte) bool {
	if c == GSM {
		return sameInGSM(coded)
	}
	return c != UCS2 && c != Binary && isASCII(coded)
}

// appendUTF8 decodes text, and reports whether every octet made sense.
func (c Coding) appendUTF8(dst, coded []byte) ([]byte, bool) {
	switch c {
	case GSM:
		return appendFromGSM(dst, coded)
	case ASCII:
		return append(dst, coded...), isASCII(coded)
	case UTF8:
		return append(dst, coded...), utf8.Valid(coded)
	case Binary:
		return dst, false
	}
	decoded, err := charsets[c].NewDecoder().Bytes(coded)
	if err == nil && bytes.ContainsRune(decoded, utf8.RuneError) {
		// Decoders put U+FFFD for bad input. Only a real one codes back the same.
		again, err := charsets[c].NewEncoder().Bytes(decoded)
		return append(dst, decoded...), err == nil && bytes.Equal(again, coded)
	}
	return append(dst, decoded...), err == nil
}

func isASCII[T string | []byte](s T) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// Decode appends coded text as UTF-8, and reports whether every octet made sense.
func (c Coding) Decode(dst, coded []byte) ([]byte, bool) {
	return c.Resolve(coded).appendUTF8(dst, coded)
}

// Encode appends s in GSM, ASCII, Latin1, UCS2 or GB18030, if that has all its characters.
func (c Coding) Encode(dst []byte, s string) ([]byte, bool) {
	if _, ok := c.measure(s); !ok {
		return dst, false
	}
	return c.appendText(dst, s), true
}
