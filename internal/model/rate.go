package model

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// Rate is parts a second, and may be a fraction. Zero is no limit.
type Rate float64

// Below minRate, the wait after the largest request would overflow a time.Duration.
const minRate, maxRate = 0.001, math.MaxInt32

var decimalPattern = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$`)

// UnmarshalText reads a decimal number, or a whole one in hexadecimal after 0x.
func (r *Rate) UnmarshalText(text []byte) error {
	digits := strings.ReplaceAll(strings.ToLower(string(text)), "_", "")
	if n, err := strconv.ParseUint(digits, 0, 64); err == nil && strings.HasPrefix(digits, "0x") {
		digits = strconv.FormatUint(n, 10)
	}
	if !decimalPattern.MatchString(digits) {
		return fmt.Errorf("%q is not a number of parts a second; write digits with at most one point, like 1000 or 0.5", text)
	}
	n, err := strconv.ParseFloat(digits, 64)
	if err != nil || n != 0 && n < minRate || n > maxRate {
		return fmt.Errorf("%q is out of range; use a number from %v to %d, or 0 for no limit", text, minRate, maxRate)
	}
	*r = Rate(n)
	return nil
}

// String never uses an exponent.
func (r Rate) String() string { return strconv.FormatFloat(float64(r), 'f', -1, 64) }
