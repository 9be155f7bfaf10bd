package text

import (
	"errors"
	"fmt"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	radioOctets  = 140
	radioSeptets = 160
	// minRoom lets a part hold an escape pair or a surrogate pair.
	minRoom = 2
)

// plan is how one content goes over one link. Lengths are in the coding's units.
type plan struct {
	coding Coding
	units  int
	// verbatim is true when the body's bytes need no conversion.
	verbatim bool
	// alone, first and later are the room in a lone message and in the parts of a long one.
	alone, first, later int
}

func newPlan(c *Content, p *Profile) plan {
	pl := chooseCoding(c, p)
	aloneUDH, partUDH := 0, 1+len(c.Header)+concat8Len
	if c.Header != "" {
		aloneUDH = 1 + len(c.Header)
	}
	pl.alone, pl.later = radioOctets-aloneUDH, radioOctets-partUDH
	reserve := 0
	switch pl.coding {
	case Binary:
	case UCS2, GB18030:
		pl.alone, pl.later, reserve = pl.alone/2, pl.later/2, p.Reserve
	default:
		if p.NarrowAlone > radioOctets {
			pl.alone, pl.later = septetsAfter(aloneUDH), septetsAfter(partUDH)
		}
		pl.alone, pl.later = min(pl.alone, p.NarrowAlone), min(pl.later, p.NarrowPart)
	}
	pl.alone, pl.first = pl.alone-reserve, pl.later-reserve
	if pl.coding == GB18030 && pl.units > pl.alone {
		pl.coding = UCS2 // Each GBK character is one UCS-2 unit, so the lengths hold.
	}
	return pl
}

func septetsAfter(udhLen int) int { return radioSeptets - (udhLen*8+6)/7 }

func chooseCoding(c *Content, p *Profile) plan {
	if c.Binary {
		return plan{coding: Binary, units: len(c.Body), verbatim: true}
	}
	// Marks travel in a GSM coding byte, which can name no text but GSM and UCS-2.
	marked := c.Marks.Class != NoClass || c.Marks.Scheme != 0
	schemeCoding, _ := ParseCodingByte(c.Marks.Scheme)
	wide := c.Wide || schemeCoding == UCS2
	if !wide && p.Reserve == 0 && (p.Narrow == GSM || !marked) {
		if p.Narrow == GSM && sameInGSM(c.Body) || p.Narrow != GSM && isASCII(c.Body) {
			return plan{coding: p.Narrow, units: len(c.Body), verbatim: true}
		}
		if units, ok := p.Narrow.measure(c.Body); ok {
			return plan{coding: p.Narrow, units: units}
		}
	}
	if p.Wide == GB18030 && !wide && !marked {
		if units, ok := GB18030.measure(c.Body); ok {
			return plan{coding: GB18030, units: units}
		}
	}
	units, _ := UCS2.measure(c.Body)
	return plan{coding: UCS2, units: units}
}

func (pl *plan) parts(body string) int {
	switch {
	case pl.units <= pl.alone:
		return 1
	case pl.first < minRoom:
		return MaxParts + 1
	case pl.verbatim:
		return 1 + (pl.units-pl.first+pl.later-1)/pl.later
	}
	parts, room := 1, pl.first
	for _, r := range body {
		width := pl.coding.width(r)
		if width > room {
			parts, room = parts+1, pl.later
		}
		room -= width
	}
	return parts
}

// cut returns how many octets of coded go in a part with room for so many units.
func (pl *plan) cut(coded []byte, room int) int {
	if pl.coding == UCS2 {
		room *= 2
	}
	switch {
	case room >= len(coded):
		return len(coded)
	case pl.coding == GSM && coded[room-1] == escape:
		return room - 1
	case pl.coding == UCS2 && utf16.DecodeRune(unitAt(coded, room-2), unitAt(coded, room)) != utf8.RuneError:
		return room - 2
	}
	return room
}

func unitAt(coded []byte, i int) rune { return rune(coded[i])<<8 | rune(coded[i+1]) }

// encode returns the header and the coded body, which share one allocation.
func (pl *plan) encode(c *Content) (header, coded []byte) {
	size := pl.units
	if pl.coding == UCS2 || pl.coding == GB18030 {
		size *= 2
	}
	n := len(c.Header)
	buf := append(make([]byte, 0, n+size), c.Header...)
	if n > 0 {
		header = buf[:n:n]
	}
	if pl.verbatim {
		return header, append(buf[n:], c.Body...)
	}
	return header, pl.coding.appendText(buf[n:], c.Body)
}

// Count returns the coding that Split would use and the number of radio
// messages, whatever the method. That number may exceed MaxParts.
func Count(c Content, p Profile) (coding Coding, parts int) {
	pl := newPlan(&c, &p)
	return pl.coding, pl.parts(c.Body)
}

// Split codes c and appends its segments to dst. The parts of a long message
// get the reference ref, cut to its low octet unless SAR carries it.
func Split(dst []Segment, c Content, p Profile, ref uint16) ([]Segment, error) {
	pl := newPlan(&c, &p)
	parts := pl.parts(c.Body)
	switch {
	case !pl.verbatim && !utf8.ValidString(c.Body):
		return dst, errors.New("the text is not valid UTF-8")
	case parts > 1 && pl.first < minRoom:
		return dst, errors.New("the header and the reserved signature leave no room for content")
	case parts > MaxParts:
		return dst, fmt.Errorf("the content needs %d parts, and at most %d can be joined", parts, MaxParts)
	}
	header, coded := pl.encode(&c)
	segment := Segment{Coding: pl.coding, Marks: c.Marks, Header: header, Body: coded}
	if parts == 1 || p.Method == Payload {
		return append(dst, segment), nil
	}
	// SAR cannot go beside a header, so such parts are tied by the header too.
	if p.Method != SAR || c.Header != "" {
		ref &= 0xFF
	}
	segment.Concat = Concat{Ref: ref, Total: uint8(parts)}
	for room := pl.first; len(coded) > 0; room = pl.later {
		n := pl.cut(coded, room)
		segment.Body, coded = coded[:n:n], coded[n:]
		segment.Concat.Index++
		dst = append(dst, segment)
	}
	return dst, nil
}

// FitsOneMessage reports whether s, with its header, fits one radio message.
// Narrow text counts as septets.
func (s *Segment) FitsOneMessage() bool {
	if s.Coding == GSM || s.Coding == ASCII || s.Coding == Latin1 {
		return len(s.Body) <= septetsAfter(s.UDHLen())
	}
	return s.UDHLen()+len(s.Body) <= radioOctets
}
