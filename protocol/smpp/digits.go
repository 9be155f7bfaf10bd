package smpp

import (
	"math"

	"github.com/shortwire-sms/shortwire/protocol/internal/digits"
)

func isNumber(s []byte) bool {
	for _, b := range s {
		if b < '0' || b > '9' {
			return false
		}
	}
	return len(s) > 0
}

// smallNumber reads a decimal number that fits in 16 bits. Anything else is 0.
func smallNumber(s []byte) uint16 {
	if n, ok := digits.Parse(s); ok && n <= math.MaxUint16 {
		return uint16(n)
	}
	return 0
}

// pair reads two characters that are known to be digits.
func pair(s []byte) int { return int(s[0]-'0')*10 + int(s[1]-'0') }

func appendPair(dst []byte, n int) []byte { return append(dst, byte('0'+n/10), byte('0'+n%10)) }

// since returns what was appended to buf after start, safe from later appends.
func since(buf []byte, start int) []byte { return buf[start:len(buf):len(buf)] }
