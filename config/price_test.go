package config

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model"
)

func TestPriceDatesAreInTheBillingZone(t *testing.T) {
	prices := mustParse(t, `
tenants: {name: a, prices: [{prefix: 86, price: 2, from: 2027-03-01}, {prefix: +86, price: 1}]}
billing: {time_zone: Asia/Shanghai}
`).Tenants[0].Prices
	midnight := time.Date(2027, 2, 28, 16, 0, 0, 0, time.UTC)
	require.Equal(t, model.Money(2_000_000), prices[1].Price)
	assert.Equal(t, midnight, prices[1].From.UTC())
}

func TestTheCheapestIsChosenWithinOneCurrency(t *testing.T) {
	const channels = `
channels:
  - &a {name: a, protocol: smpp, address: "h:1", accounts: [{name: main, login: u}], prices: [{price: 0.1}]}
  - {<<: *a, name: b, currency: EUR, prices: [{price: 0.05}]}
`
	mustParse(t, channels+"routes: [{strategy: cheapest, channels: [a, {name: b, tier: 2}]}]")
	_, err := Parse([]byte(channels+"routes: [{strategy: cheapest, channels: [a, b]}]"), "")
	assert.ErrorContains(t, err, "routes[0].strategy: the prices of a are in CNY and those of b in EUR")
}
