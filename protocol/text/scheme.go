package text

// The parts of a GSM 03.38 coding byte.
const (
	classMask    = 0x03
	alphabetMask = 0x0C
	binaryBits   = 0x04
	ucs2Bits     = 0x08
	hasClass     = 0x10
	compressed   = 0x20

	reservedGroups = 0x80
	waitingGroups  = 0xC0
	waitingUCS2    = 0xE0
	classGroup     = 0xF0
)

// ParseCodingByte reads a GSM coding byte. What cannot be read as text, such as
// compressed content, is Binary with the byte kept in Marks.Scheme. Protocols
// have their own meanings for values below 0x10, which a codec tries first.
func ParseCodingByte(b uint8) (Coding, Marks) {
	class := Flash + Class(b&classMask)
	switch {
	case b >= classGroup && b&binaryBits != 0:
		return Binary, Marks{Class: class}
	case b >= classGroup:
		return GSM, Marks{Class: class}
	case b >= waitingUCS2:
		return UCS2, Marks{Scheme: b}
	case b >= waitingGroups:
		return GSM, Marks{Scheme: b}
	case b >= reservedGroups, b&compressed != 0, b&alphabetMask == alphabetMask:
		return Binary, Marks{Scheme: b}
	}
	var marks Marks
	if b&hasClass != 0 {
		marks.Class = class
	}
	if b > compressed {
		marks.Scheme = b
	}
	return [...]Coding{GSM, Binary, UCS2}[b&alphabetMask>>2], marks
}

// CodingByte returns the GSM coding byte for GSM, UCS2 or Binary content, and
// false for other codings. Marks.Scheme is returned as it is, unless it names
// GSM and the text had to become UCS-2.
func CodingByte(coding Coding, marks Marks) (uint8, bool) {
	var b uint8
	switch coding {
	case GSM:
	case UCS2:
		b = ucs2Bits
	case Binary:
		b = binaryBits
	default:
		return 0, false
	}
	switch {
	case marks.Scheme != 0 && coding == UCS2:
		return widenScheme(marks.Scheme), true
	case marks.Scheme != 0:
		return marks.Scheme, true
	case marks.Class == NoClass:
		return b, true
	case coding == UCS2:
		return b | hasClass | uint8(marks.Class-Flash), true
	}
	return b | classGroup | uint8(marks.Class-Flash), true
}

func widenScheme(scheme uint8) uint8 {
	switch {
	case scheme >= classGroup:
		return hasClass | ucs2Bits | scheme&classMask
	case scheme >= waitingGroups:
		return waitingUCS2 | scheme&0x0F
	}
	return scheme&^alphabetMask | ucs2Bits
}
