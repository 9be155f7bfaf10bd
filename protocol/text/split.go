package text

import (
	"cmp"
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
	shifts shifts
	units  int
	// verbatim is true when the body's bytes need no conversion.
	verbatim bool
	// alone, first and later are the room in a lone message and in the parts of a long one.
	alone, first, later int
}

func newPlan(c *Content, p *Profile) plan {
	pl := chooseCoding(c, p)
	pl.setRoom(c.Header, p)
	if pl.coding == GB18030 && pl.units > pl.alone {
		pl.coding = UCS2 // Each GBK character is one UCS-2 unit, so the lengths hold.
	}
	if p.Languages != 0 && pl.coding == UCS2 && p.Reserve == 0 && !c.wantsUCS2() && !HasElement(c.Header, isShift) {
		return nationalPlan(c, p, pl)
	}
	return pl
}

// setRoom works out how much fits beside a header.
func (pl *plan) setRoom(header string, p *Profile) {
	shift, reserve := 0, 0
	if pl.shifts != (shifts{}) {
		shift = len(pl.shifts.header())
	}
	if pl.coding == UCS2 || pl.coding == GB18030 {
		reserve = p.Reserve
	}
	pl.alone = pl.room(shift+len(header), p.NarrowAlone, p) - reserve
	pl.first = pl.room(concat8Len+shift+len(header), p.NarrowPart, p) - reserve
	pl.later = pl.room(concat8Len+shift+len(repeated(header)), p.NarrowPart, p)
}

// room is how many units fit after so many octets of header elements.
func (pl *plan) room(elementsLen, narrowLimit int, p *Profile) int {
	udhLen := elementsLen
	if udhLen > 0 {
		udhLen++
	}
	switch {
	case pl.coding == Binary:
		return radioOctets - udhLen
	case pl.coding == UCS2 || pl.coding == GB18030:
		return (radioOctets - udhLen) / 2
	case p.NarrowAlone > radioOctets:
		return min(septetsAfter(udhLen), narrowLimit)
	}
	return min(radioOctets-udhLen, narrowLimit)
}

func (c *Content) wantsUCS2() bool {
	schemeCoding, _ := ParseCodingByte(c.Marks.Scheme)
	return c.Wide || schemeCoding == UCS2
}

func septetsAfter(udhLen int) int { return radioSeptets - (udhLen*8+6)/7 }

func chooseCoding(c *Content, p *Profile) plan {
	if c.Binary {
		return plan{coding: Binary, units: len(c.Body), verbatim: true}
	}
	// Marks travel in a GSM coding byte, which can name no text but GSM and UCS-2.
	marked := c.Marks.Class != NoClass || c.Marks.Scheme != 0
	wide := c.wantsUCS2()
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
		if pl.shifts != (shifts{}) {
			width = pl.shifts.width(r)
		}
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
	size, elements := pl.units, c.Header
	if pl.coding == UCS2 || pl.coding == GB18030 {
		size *= 2
	}
	if pl.shifts != (shifts{}) {
		elements += pl.shifts.header()
	}
	n := len(elements)
	buf := append(make([]byte, 0, n+size), elements...)
	if n > 0 {
		header = buf[:n:n]
	}
	switch coded = buf[n:]; {
	case pl.verbatim:
		coded = append(coded, c.Body...)
	case pl.shifts == shifts{}:
		coded = pl.coding.appendText(coded, c.Body)
	default:
		for _, r := range c.Body {
			coded = pl.shifts.appendSeptets(coded, r)
		}
	}
	return header, coded
}

// appendParts cuts c into at least one part of a long message, not yet numbered. tied says
// that other parts of that message may have a header.
func (pl *plan) appendParts(dst []Segment, c *Content, tied bool) []Segment {
	header, coded := pl.encode(c)
	later := header
	if len(header) > 0 {
		later = repeated(header)
	} else if tied {
		header, later = []byte{}, []byte{}
	}
	for room := pl.first; ; room, header = pl.later, later {
		n := pl.cut(coded, room)
		dst = append(dst, Segment{Coding: pl.coding, Marks: c.Marks, Header: header, Body: coded[:n:n]})
		if coded = coded[n:]; len(coded) == 0 {
			return dst
		}
	}
}

// Count returns the coding that Split would use and the number of radio
// messages, whatever the method. That number may exceed MaxParts.
func Count(c Content, p Profile) (coding Coding, parts int) {
	pl := newPlan(&c, &p)
	if c.Cuts != "" {
		if kept := cutAsSent(&c, &p, pl); kept != nil {
			return kept[0].Coding, len(kept)
		}
	}
	return pl.coding, pl.parts(c.Body)
}

// Split codes c and appends its segments to dst. The parts of a long message
// get the reference ref, cut to its low octet unless SAR carries it.
func Split(dst []Segment, c Content, p Profile, ref uint16) ([]Segment, error) {
	pl := newPlan(&c, &p)
	if !pl.verbatim && !utf8.ValidString(c.Body) {
		return dst, errors.New("the text is not valid UTF-8")
	}
	var kept []Segment
	parts, start := pl.parts(c.Body), len(dst)
	if c.Cuts != "" {
		kept = cutAsSent(&c, &p, pl)
		parts = cmp.Or(len(kept), parts)
	}
	switch {
	case kept == nil && parts > 1 && pl.first < minRoom:
		return dst, errors.New("the header and the reserved signature leave no room for content")
	case parts > MaxParts:
		return dst, fmt.Errorf("the content needs %d parts, and at most %d can be joined", parts, MaxParts)
	case kept != nil:
		dst = append(dst, kept...)
	case parts == 1 || p.Method == Payload:
		header, coded := pl.encode(&c)
		return append(dst, Segment{Coding: pl.coding, Marks: c.Marks, Header: header, Body: coded}), nil
	default:
		dst = pl.appendParts(dst, &c, false)
	}
	// SAR cannot go beside a header, so such parts are tied by the header too.
	if p.Method != SAR || dst[start].TiedByHeader() {
		ref &= 0xFF
	}
	for i := range parts {
		dst[start+i].Concat = Concat{Ref: ref, Total: uint8(parts), Index: uint8(i + 1)}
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
