package config

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMoneyIsExact(t *testing.T) {
	for text, want := range map[string]Money{"0": 0, "0.045": 45_000, "100": 100_000_000, "999999999999.999999": 999_999_999_999_999_999} {
		got, err := ParseMoney(text)
		require.NoError(t, err)
		assert.Equal(t, want, got)
		assert.Equal(t, text, got.String())
	}
	assert.Equal(t, "-0.5", Money(-500_000).String())
}

func TestPriceDatesAreInTheBillingZone(t *testing.T) {
	prices := mustParse(t, `
tenants: {name: a, prices: [{prefix: 86, price: 2, from: 2027-03-01}, {prefix: +86, price: 1}]}
billing: {time_zone: Asia/Shanghai}
`).Tenants[0].Prices
	midnight := time.Date(2027, 2, 28, 16, 0, 0, 0, time.UTC)
	before, _ := prices.Lookup("+8613800138000", midnight.Add(-1))
	after, _ := prices.Lookup("8613800138000", midnight)
	assert.Equal(t, []string{"1", "2"}, []string{before.Price.String(), after.Price.String()})
}

func TestLookupAgreesWithAScan(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	digits := func(length int) (text string) {
		for range length {
			text += string(rune('1' + random.IntN(3)))
		}
		return text
	}
	for range 2000 {
		var list PriceList
		for i := range random.IntN(20) {
			list = append(list, Price{digits(random.IntN(5)), Money(i), time.Unix(int64(i), 0)})
		}
		number, at := digits(random.IntN(6)), time.Unix(random.Int64N(20), 0)
		want, found := Price{}, false
		for _, price := range list {
			if strings.HasPrefix(number, price.Prefix) && !price.From.After(at) && len(price.Prefix) >= len(want.Prefix) {
				want, found = price, true
			}
		}
		list.sort()
		got, ok := list.Lookup(number, at)
		require.Equal(t, found, ok)
		require.Equal(t, want, got)
	}
}
