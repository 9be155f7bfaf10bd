package e2e

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/testkit"
)

func TestATenantThatPaysOnDeliveryPaysWhenNoReceiptCanCome(t *testing.T) {
	t.Parallel()
	const onDelivery = "bill_on: delivery, prices: [{price: 0.05}]"
	charged := func(w *world) string {
		testkit.Advance(time.Minute)
		return w.operator(http.MethodGet, "/admin/usage", "").Get("@dig:charge|0").Str
	}
	inWorld(t, setup{shop: onDelivery}, func(t *testing.T, w *world) {
		w.tryCompat(shop, "", phone, "asks for none")
		require.Equal(t, "0.1", charged(w), "one by Kannel's route and one by Jasmin's")
	})
	inWorld(t, setup{shop: onDelivery, channel: "receipts: none"}, func(t *testing.T, w *world) {
		w.smsc.OnSubmit(always(noReceipt))
		w.send("the carrier gives none")
		require.Equal(t, "0.05", charged(w))
	})
}
