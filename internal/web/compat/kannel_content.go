package compat

import (
	"github.com/shortwire-sms/shortwire/internal/policy/admission"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// The values of Kannel's coding.
const (
	sevenBit = iota
	eightBit
	ucs2
)

const maxUDH = 140

// header returns a segment that holds only what the udh field says.
func (f *kannelForm) header() (text.Segment, *reply) {
	udh := f[kUDH]
	segment := text.Segment{Body: udh}
	switch {
	case len(udh) == 0:
		return segment, nil
	case int(udh[0]) != len(udh)-1:
		return segment, misformed("UDH")
	case len(udh) > maxUDH:
		return segment, rejected("UDH field is too long")
	}
	if _, err := segment.CutUDH(nil); err != nil {
		return segment, misformed("UDH")
	}
	return segment, nil
}

func (f *kannelForm) coding() int {
	switch coding := f.number(kCoding); {
	case coding != absent:
		return coding
	case len(f[kUDH]) > 0:
		return eightBit
	}
	return sevenBit
}

// marks builds the GSM coding byte that the fields describe, and reads it.
func (f *kannelForm) marks(coding int) text.Marks {
	const hasClass, compressed, classGroup = 0x10, 0x20, 0xF0
	dcs, class, mwi := coding<<2, f.number(kMClass), f.number(kMWI)
	if class != absent {
		dcs |= hasClass | class
	}
	switch {
	case mwi >= 4:
		dcs = 0xC0 | mwi%4
	case mwi != absent && len(f[kText]) == 0:
		dcs = 0xC8 | mwi
	case mwi != absent && coding == sevenBit:
		dcs = 0xD8 | mwi
	case mwi != absent:
		dcs = 0xE8 | mwi
	case f.number(kCompress) == 1:
		dcs |= compressed
	case f.number(kAltDCS) == 1 && class == absent && coding != ucs2:
		dcs |= classGroup | 1
	}
	_, marks := text.ParseCodingByte(uint8(dcs))
	marks.PID = uint8(max(f.number(kPID), 0))
	return marks
}

// setContent adds the text to the header's segment, unless it is not what its
// coding and character set say.
func (f *kannelForm) setContent(req *admission.Request, segment text.Segment) bool {
	coding := f.coding()
	segment.Marks, segment.Body = f.marks(coding), f[kText]
	switch {
	case coding == eightBit || f.number(kCompress) == 1:
		segment.Coding = text.Binary
		return setCoded(req, segment)
	case coding == ucs2 && len(f[kCharset]) == 0:
		segment.Coding = text.UCS2
		return setCoded(req, segment)
	}
	body, ok := decode(f[kText], string(f[kCharset]))
	content := text.Content{Body: body, Wide: coding == ucs2, Header: string(segment.Header), Marks: segment.Marks}
	if !ok || segment.Concat.Total == 0 {
		req.Content = content
		return ok
	}
	part, err := text.Whole(content)
	part.Concat = segment.Concat
	return err == nil && setCoded(req, part)
}
