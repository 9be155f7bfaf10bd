package e2e

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/shortwire-sms/shortwire/testkit"
)

func TestATenantWithPricesIsRefusedWhereItHasNone(t *testing.T) {
	prices := `prices: [{prefix: "86", price: 0.05}, {prefix: "852", price: 0}, {prefix: "33", price: 0.1, from: 2100-01-01}]`
	stories(t, everyDialect, setup{shop: prices}, func(t *testing.T, w *world) {
		const london = "+447700900123"
		for to, want := range map[string]string{phone: phone, "+85251234567": "+85251234567", london: "no_price", "+33612345678": "no_price"} {
			assert.Equal(t, want, w.readsAs(to))
		}
		assert.Zero(t, w.tryCompat(shop, "", london, "hi"))
		assert.False(t, w.tryBound(w.bind(shop), shop.sender, london, "hi"))
		assert.Equal(t, london, w.outcomeOf(w.post(bank, draft{To: []string{london}, Text: "hi"})), "a tenant with no prices goes anywhere")
	})
}

func TestLowerClassesCannotUseUpAPhonesAllowanceOfHigherOnes(t *testing.T) {
	story(t, setup{shop: "per_phone: {messages: 2, period: 1h}"}, func(t *testing.T, w *world) {
		try := func(class string) string { return w.outcomeOf(w.post(shop, draft{Text: "hi", Class: class})) }
		for _, class := range []string{"marketing", "transactional", "otp"} {
			assert.Equal(t, []string{phone, phone, "per_phone_limit"}, []string{try(class), try(class), try(class)}, class)
			w.Restart()
		}
		testkit.Advance(time.Hour + time.Second)
		assert.Equal(t, []string{phone, phone, "per_phone_limit"}, []string{try("otp"), try("otp"), try("marketing")})
	})
}
