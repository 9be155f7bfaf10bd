package text

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/warthog618/sms/encoding/gsm7/charset"
)

// The header elements that choose a national language's tables, from 3GPP TS 23.038.
const singleShift, lockingShift = 0x24, 0x25

// Language is a national language identifier. 0 is the default alphabet.
type Language uint8

var languageNames = []string{
	"default", "turkish", "spanish", "portuguese", "bengali", "gujarati", "hindi",
	"kannada", "malayalam", "oriya", "punjabi", "tamil", "telugu", "urdu",
}

const languageCount = Language(charset.End)

// UnmarshalText reads a language's name.
func (l *Language) UnmarshalText(name []byte) error {
	i := slices.Index(languageNames, string(name))
	if i < 1 {
		return fmt.Errorf("%q has no national table; use one of %s", name, strings.Join(languageNames[1:], ", "))
	}
	*l = Language(i)
	return nil
}

// Languages is a set.
type Languages uint16

// LanguagesOf makes a set.
func LanguagesOf(list ...Language) (set Languages) {
	for _, language := range list {
		set |= 1 << language
	}
	return set
}

// table is 128 characters, and the septet of each.
type table struct {
	runes   [utf8.RuneSelf]rune
	septets map[rune]byte
}

func newTable(decoder charset.Decoder) table {
	t := table{septets: map[rune]byte{}}
	for septet := range byte(utf8.RuneSelf) {
		if r := decoder[septet]; r != 0 && r != escape {
			t.runes[septet] = r
			if _, taken := t.septets[r]; !taken {
				t.septets[r] = septet
			}
		}
	}
	return t
}

type languageTables struct{ locking, single table }

// nationalTables copies the library's, which it builds on first use with no lock.
var nationalTables = sync.OnceValue(func() (all *[languageCount]languageTables) {
	all = new([languageCount]languageTables)
	for i := range all {
		all[i] = languageTables{newTable(charset.NewDecoder(i)), newTable(charset.NewExtDecoder(i))}
	}
	return all
})

// shifts are the languages whose tables replace the basic and the extension table.
type shifts struct{ locking, single Language }

func isShift(id byte) bool { return id == singleShift || id == lockingShift }

// shiftsOf reads a header. A language that has no tables is ignored, as a phone does.
func shiftsOf(header []byte) (s shifts) {
	for len(header) > 0 {
		var element []byte
		switch element, header = cutElement(header); {
		case len(element) != 3 || Language(element[2]) >= languageCount:
		case element[0] == lockingShift:
			s.locking = Language(element[2])
		case element[0] == singleShift:
			s.single = Language(element[2])
		}
	}
	return s
}

// header returns the elements that announce s.
func (s shifts) header() string {
	var header []byte
	if s.single != 0 {
		header = append(header, singleShift, 1, byte(s.single))
	}
	if s.locking != 0 {
		header = append(header, lockingShift, 1, byte(s.locking))
	}
	return string(header)
}

func (s shifts) tables() (locking, single *table) {
	all := nationalTables()
	return &all[s.locking].locking, &all[s.single].single
}

// appendSeptets codes r, or appends nothing if the tables lack it.
func (s shifts) appendSeptets(dst []byte, r rune) []byte {
	locking, single := s.tables()
	if septet, ok := locking.septets[r]; ok {
		return append(dst, septet)
	}
	if septet, ok := single.septets[r]; ok {
		return append(dst, escape, septet)
	}
	return dst
}

func (s shifts) width(r rune) int { return len(s.appendSeptets(make([]byte, 0, 2), r)) }

func (s shifts) appendUTF8(dst, septets []byte) ([]byte, bool) {
	locking, single := s.tables()
	return decodeSeptets(dst, septets, locking.runes[:], single.runes[:])
}

// nationalPlan returns the plan of fewest parts in the link's languages, unless that has
// more than the UCS-2 one. A single shift is preferred: a phone without the table
// then misreads only the few characters that need it.
func nationalPlan(c *Content, p *Profile, wide plan) plan {
	best, fewest := wide, wide.parts(c.Body)+1
	for language := Language(1); language < languageCount; language++ {
		if p.Languages&LanguagesOf(language) == 0 {
			continue
		}
		for _, s := range [...]shifts{{single: language}, {locking: language}, {language, language}} {
			units, ok := measure(c.Body, s.width)
			if !ok {
				continue
			}
			pl := plan{coding: GSM, shifts: s, units: units}
			pl.setRoom(c.Header, p)
			if parts := pl.parts(c.Body); parts < fewest {
				best, fewest = pl, parts
			}
		}
	}
	return best
}
