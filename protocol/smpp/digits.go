package smpp

func isNumber(s []byte) bool {
	for _, b := range s {
		if b < '0' || b > '9' {
			return false
		}
	}
	return len(s) > 0
}

// smallNumber reads a decimal number that fits in 16 bits.
func smallNumber(s []byte) (uint16, bool) {
	if !isNumber(s) {
		return 0, false
	}
	n := 0
	for _, b := range s {
		if n = n*10 + int(b-'0'); n > 0xFFFF {
			return 0, false
		}
	}
	return uint16(n), true
}

// pair reads two characters that are known to be digits.
func pair(s []byte) int { return int(s[0]-'0')*10 + int(s[1]-'0') }

func appendPair(dst []byte, n int) []byte { return append(dst, byte('0'+n/10), byte('0'+n%10)) }

// since returns what was appended to buf after start, safe from later appends.
func since(buf []byte, start int) []byte { return buf[start:len(buf):len(buf)] }
