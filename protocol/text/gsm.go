package text

import "unicode/utf8"

const (
	escape         = 0x1B
	carriageReturn = 0x0D
	// unmapped is above every septet and every escape pair.
	unmapped = 0xFFFF
)

var gsmBasic = []rune("@£$¥èéùìòÇ\nØø\rÅåΔ_ΦΓΛΩΠΨΣΘΞ\x1bÆæßÉ !\"#¤%&'()*+,-./0123456789:;<=>?" +
	"¡ABCDEFGHIJKLMNOPQRSTUVWXYZÄÖÑÜ§¿abcdefghijklmnopqrstuvwxyzäöñüà")

var gsmExtension = [128]rune{
	0x0A: '\f', 0x14: '^', 0x28: '{', 0x29: '}', 0x2F: '\\', 0x3C: '[', 0x3D: '~', 0x3E: ']', 0x40: '|', 0x65: '€',
}

// gsmCodes maps a character to its septet, or to an escape and a septet.
var gsmCodes = func() (codes ['€' + 1]uint16) {
	for r := range codes {
		codes[r] = unmapped
	}
	for septet, r := range gsmBasic {
		if septet != escape {
			codes[r] = uint16(septet)
		}
	}
	for septet, r := range gsmExtension {
		if r != 0 {
			codes[r] = escape<<8 | uint16(septet)
		}
	}
	return codes
}()

func gsmCode(r rune) uint16 {
	if int(r) >= len(gsmCodes) {
		return unmapped
	}
	return gsmCodes[r]
}

// sameInGSM reports whether s is ASCII that GSM codes with the same octets.
func sameInGSM[T string | []byte](s T) bool {
	for i := range len(s) {
		if b := s[i]; b >= utf8.RuneSelf || gsmCodes[b] != uint16(b) {
			return false
		}
	}
	return true
}

func appendFromGSM(dst, septets []byte) ([]byte, bool) {
	return decodeSeptets(dst, septets, gsmBasic, gsmExtension[:])
}

func decodeSeptets(dst, septets []byte, basic, extension []rune) ([]byte, bool) {
	for i := 0; i < len(septets); i++ {
		table := basic
		if septets[i] == escape && i+1 < len(septets) {
			table = extension
			i++
		}
		if septets[i] >= utf8.RuneSelf {
			return dst, false
		}
		r := table[septets[i]]
		if r == 0 || r == escape {
			return dst, false
		}
		dst = utf8.AppendRune(dst, r)
	}
	return dst, true
}

// fillBits is the padding between a header of udhLen octets and the first septet.
func fillBits(udhLen int) int { return (7 - udhLen*8%7) % 7 }

// Pack appends septets, eight in seven octets, to follow a user data header of
// udhLen octets. Seven spare bits hold a carriage return, and a real one that
// would be taken for that padding is doubled, as GSM 03.38 asks, unless the message is full.
func Pack(dst, septets []byte, udhLen int) []byte {
	if len(septets) == 0 {
		return dst
	}
	pending, bits := uint(0), fillBits(udhLen)
	for _, septet := range septets {
		pending |= uint(septet&0x7F) << bits
		if bits += 7; bits >= 8 {
			dst = append(dst, byte(pending))
			pending, bits = pending>>8, bits-8
		}
	}
	if bits == 1 || bits == 0 && septets[len(septets)-1] == carriageReturn && len(septets) != septetsAfter(udhLen) {
		return append(dst, byte(pending|carriageReturn<<bits))
	}
	if bits > 0 {
		dst = append(dst, byte(pending))
	}
	return dst
}

// Unpack is the reverse of Pack.
func Unpack(dst, packed []byte, udhLen int) []byte {
	if len(packed) == 0 {
		return dst
	}
	start, fill := len(dst), fillBits(udhLen)
	pending, bits := uint(0), 0
	for _, octet := range packed {
		pending |= uint(octet) >> fill << bits
		for bits, fill = bits+8-fill, 0; bits >= 7; bits -= 7 {
			dst = append(dst, byte(pending&0x7F))
			pending >>= 7
		}
	}
	if bits == 0 && len(dst) > start && dst[len(dst)-1] == carriageReturn {
		return dst[:len(dst)-1]
	}
	return dst
}
