package model

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Money is millionths of a currency unit, written as a decimal like 0.045.
type Money int64

const (
	moneyDecimals = 6
	moneyUnit     = 1_000_000
)

var decimal = regexp.MustCompile(`^(\d{1,12})(?:\.(\d{1,6})0*)?$`)

// String writes the exact amount without trailing zeros, like 0.045 or 12.
func (m Money) String() string {
	sign, amount := "", uint64(m)
	if m < 0 {
		sign, amount = "-", -amount
	}
	text := fmt.Sprintf("%s%d.%06d", sign, amount/moneyUnit, amount%moneyUnit)
	return strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
}

// ParseMoney reads an amount that is not negative, exactly.
func ParseMoney(text string) (Money, error) {
	match := decimal.FindStringSubmatch(text)
	if match == nil {
		return 0, fmt.Errorf("%q is not an amount of money; write it like 0.045, with at most 12 digits before the point and 6 after", text)
	}
	millionths, err := strconv.ParseInt(match[1]+match[2]+strings.Repeat("0", moneyDecimals-len(match[2])), 10, 64)
	return Money(millionths), err
}
