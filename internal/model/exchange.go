package model

import (
	"cmp"
	"fmt"
	"maps"
	"math/bits"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// ExchangeRate is what one unit of a currency is worth in the billing currency, in billionths.
type ExchangeRate uint64

const (
	rateDecimals = 9
	parity       = 1_000_000_000
)

var rateForm = regexp.MustCompile(`^(\d{1,9})(?:\.(\d{1,9})0*)?$`)

// UnmarshalText reads a decimal like 7.85, exactly.
func (r *ExchangeRate) UnmarshalText(text []byte) error {
	if match := rateForm.FindStringSubmatch(string(text)); match != nil {
		billionths, _ := strconv.ParseUint(match[1]+match[2]+strings.Repeat("0", rateDecimals-len(match[2])), 10, 64) // It has at most 18 digits.
		if *r = ExchangeRate(billionths); billionths > 0 {
			return nil
		}
	}
	return fmt.Errorf("%q is not an exchange rate; write a number above 0 like 7.85, with at most 9 digits on each side of the point", text)
}

// Amount is money in a named currency.
type Amount struct {
	Money    Money
	Currency string
}

func (b *Billing) rateOf(currency string) ExchangeRate {
	if currency == b.Currency {
		return parity
	}
	return b.ExchangeRates[currency]
}

// Compares reports whether amounts in two currencies can be compared.
func (b *Billing) Compares(one, other string) bool {
	return one == other || b.rateOf(one) > 0 && b.rateOf(other) > 0
}

// Compare orders amounts exactly by their worth. Those in a currency with no rate come
// after the rest, in an order that means nothing between currencies.
func (b *Billing) Compare(x, y Amount) int {
	if x.Currency == y.Currency {
		return cmp.Compare(x.Money, y.Money)
	}
	xRate, yRate := b.rateOf(x.Currency), b.rateOf(y.Currency)
	if xRate == 0 || yRate == 0 {
		return cmp.Or(cmp.Compare(yRate, xRate), strings.Compare(x.Currency, y.Currency))
	}
	xHigh, xLow := bits.Mul64(uint64(x.Money), uint64(xRate))
	yHigh, yLow := bits.Mul64(uint64(y.Money), uint64(yRate))
	return cmp.Or(cmp.Compare(xHigh, yHigh), cmp.Compare(xLow, yLow))
}

// exchangeRates checks the currencies, and puts them in upper case.
func (v *validator) exchangeRates(p *Path, b *Billing) {
	written := b.ExchangeRates
	if len(written) == 0 {
		return
	}
	b.ExchangeRates = make(map[string]ExchangeRate, len(written))
	for _, key := range slices.Sorted(maps.Keys(written)) {
		currency, rate := key, written[key]
		v.currency(p.key(key), &currency, "")
		if _, repeated := b.ExchangeRates[currency]; repeated {
			v.fault(p.key(key), currency+" has two rates", "keep one")
		} else if currency == b.Currency && rate != parity {
			v.fault(p.key(key), "rates are stated in "+currency+", which is billing.currency", "remove this rate")
		}
		b.ExchangeRates[currency] = rate
	}
}
