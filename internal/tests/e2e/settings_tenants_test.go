package e2e

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/testkit"
)

func TestPolicySettingsRefuseOrChangeATenantsMessages(t *testing.T) {
	t.Parallel()
	for keys, code := range map[string]string{
		"suspended: true":         "suspended",
		"destinations: [GB, 852]": "destination_not_allowed",
		"require_template: true":  "template_required",
		"require_signature: true": "signature_required",
	} {
		givesText(t, setup{}, onShop(keys), answerToHello, code)
	}
	givesText(t, setup{}, atTop("compliance: {forbidden_words: [HELLO]}"), answerToHello, "forbidden_word")
	givesText(t, setup{}, atTop("compliance: {opt_out_words: [enough]}"), func(w *world) string {
		w.reply(shop.sender, "Enough")
		w.events("shop", 1)
		return answerTo(`"text": "sale", "class": "marketing"`)(w)
	}, "opted_out")
	gives(t, setup{}, onShop("signature: 商店"), func(w *world) string {
		w.send("hello")
		return w.smsc.ExpectTexts(w.t, 1)[0].Body
	}, "【商店】hello")
	gives(t, setup{}, onShop("class: marketing"), func(w *world) string { return w.record(w.send("hello")).Class }, "marketing")

	gives(t, setup{}, onShop("per_phone: {messages: 1, period: 1m}"), func(w *world) (statuses [3]int) {
		for i := range statuses {
			statuses[i] = w.post(shop, draft{Text: "hello"}).Status
			testkit.Advance(40 * time.Second)
		}
		return statuses
	}, [3]int{http.StatusAccepted, http.StatusTooManyRequests, http.StatusAccepted})

	// Virtual time begins at midnight UTC.
	const night = "quiet_hours: {from: '23:00', until: '06:00', time_zone: UTC}"
	sale := submitsAfter(draft{Text: "sale", Class: "marketing"}, time.Minute, testkit.Outcome{})
	gives(t, setup{}, onShop(night), sale, 0)
	gives(t, setup{top: "compliance: {" + night + "}"}, onShop("quiet_hours: false"), sale, 1)

	gives(t, setup{}, onShop("previous_password: old-pw"), func(w *world) bool {
		_, err := w.tryBind(shop, func(c *testkit.TenantConfig) { c.Password = "old-pw" })
		return err == nil
	}, true)
}

func TestBillingSettingsDecideWhatIsChargedAndOnWhichDay(t *testing.T) {
	t.Parallel()
	priced := setup{shop: "prices: [{price: 0.05}]", channel: "prices: [{price: 0.03}]"}
	// usageOfAFailure observes a report after a message that the carrier accepts and does not deliver.
	usageOfAFailure := func(w *world) string {
		w.script(reports(testkit.Receipt{State: protocol.Undeliverable}))
		w.becomes(w.send("hello"), "failed")
		return string(w.Admin(http.MethodGet, "/admin/usage", "").Body)
	}
	givesText(t, priced, onShop("currency: EUR"), usageOfAFailure, `"charge":"0.05","currency":"EUR"`)
	givesText(t, priced, onChannel("currency: USD"), usageOfAFailure, `"cost":"0.03","currency":"USD"`)
	givesText(t, priced, atTop("billing: {currency: GBP}"), usageOfAFailure, `"charge":"0.05","currency":"GBP"`)
	givesText(t, priced, atTop("billing: {time_zone: America/New_York}"), usageOfAFailure, `"day":"1999-12-31"`)
	gives(t, priced, onShop("bill_on: delivery"), func(w *world) bool { return strings.Contains(usageOfAFailure(w), `"charge":"0.05"`) }, false)

	givesText(t, setup{}, onShop("prices: [{price: 0.05}, {price: 0.07, from: '2000-01-01T00:01:00Z'}]"), func(w *world) string {
		w.send("before the rise")
		testkit.Advance(time.Minute)
		w.send("after it")
		testkit.Advance(time.Second)
		return string(w.API(shop.key, http.MethodGet, "/v1/usage", "").Body)
	}, `"charge":"0.12"`)
}
