package config

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Money is millionths of a currency unit, written as a decimal like 0.045.
type Money int64

// PriceList holds prices for one part. The longest prefix wins, and among
// equal prefixes the latest that is in effect. Loading sorts it by prefix and date.
type PriceList []Price

// Price is the price of a part to the numbers that begin with Prefix.
type Price struct {
	Prefix string `yaml:"prefix"`
	Price  Money  `yaml:"price"`
	// From is when it takes effect; a bare date is midnight in the billing time zone.
	From time.Time `yaml:"from"`
}

// Billing says how usage is counted.
type Billing struct {
	TimeZone Zone   `yaml:"time_zone"` // default UTC
	Currency string `yaml:"currency"`  // default CNY
}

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

// prices validates a list and sorts it.
func (l *loader) prices(p *place, list PriceList) {
	type start struct {
		prefix string
		from   int64
	}
	lines := make(map[start]int, len(list))
	for i := range list {
		price, at := &list[i], p.item(i)
		if price.Prefix != "" {
			l.prefix(at.key("prefix"), &price.Prefix)
		}
		l.require(at.key("price"), at.key("price").given(), "0.045")
		key := start{price.Prefix, price.From.Unix()}
		if first, ok := lines[key]; ok {
			l.fault(at.key("prefix"), fmt.Sprintf("line %d has a price for the same prefix and date", first), "remove one, or give one a later from")
		}
		lines[key] = at.line
	}
	slices.SortFunc(list, func(a, b Price) int {
		return cmp.Or(strings.Compare(a.Prefix, b.Prefix), a.From.Compare(b.From))
	})
}
