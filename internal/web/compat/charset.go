package compat

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

var (
	utf16BE = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	utf32BE = utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	utf32LE = utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
)

// iconvCharsets are the names that Kannel's iconv reads, and that the web's list
// lacks or reads differently. They are written without hyphens.
var iconvCharsets = map[string]encoding.Encoding{
	"UCS2BE": utf16BE, "UTF16BE": utf16BE, "UNICODEBIG": utf16BE,
	"UCS2LE": unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
	"UTF16":  unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
	"UCS4":   utf32BE, "UCS4BE": utf32BE, "UTF32BE": utf32BE, "UCS4LE": utf32LE, "UTF32LE": utf32LE,
	"UTF32": utf32.UTF32(utf32.LittleEndian, utf32.UseBOM),
	"EUCCN": simplifiedchinese.GBK,
}

// charsetNamed returns nil for a name that is not known.
func charsetNamed(name string) encoding.Encoding {
	if charset, listed := iconvCharsets[strings.ToUpper(strings.ReplaceAll(name, "-", ""))]; listed {
		return charset
	}
	if charset, err := htmlindex.Get(name); err == nil {
		return charset
	}
	charset, _ := ianaindex.IANA.Encoding(name)
	return charset
}

// decode returns text as UTF-8, and whether every character could be read.
func decode(raw []byte, charsetName string) (string, bool) {
	if charsetName == "" || strings.EqualFold(charsetName, "UTF-8") {
		return string(raw), utf8.Valid(raw)
	}
	charset := charsetNamed(charsetName)
	if charset == nil {
		return "", false
	}
	body, err := charset.NewDecoder().String(string(raw))
	return body, err == nil && !strings.ContainsRune(body, utf8.RuneError)
}
