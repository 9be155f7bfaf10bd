// Package digits handles decimal fields of fixed width without allocating.
package digits

// Append writes the last width digits of n, with leading zeros.
func Append(dst []byte, n uint64, width int) []byte {
	start := len(dst)
	dst = append(dst, make([]byte, width)...)
	for i := len(dst) - 1; i >= start; i-- {
		dst[i] = '0' + byte(n%10)
		n /= 10
	}
	return dst
}

// Parse reads text that is nothing but digits, and fits 64 bits.
func Parse(text []byte) (n uint64, ok bool) {
	const most = "18446744073709551615"
	if len(text) == 0 || len(text) > len(most) || len(text) == len(most) && string(text) > most {
		return 0, false
	}
	for _, c := range text {
		if c < '0' || c > '9' {
			return 0, false
		}
		n = n*10 + uint64(c-'0')
	}
	return n, true
}
