package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/testkit"
)

func TestMessageSettingsBoundSizeTriesAndTime(t *testing.T) {
	t.Parallel()
	hello := draft{Text: "hello"}
	givesText(t, setup{}, atTop("messages: {max_parts: 1}"), answerTo(`"text": "`+strings.Repeat("a", 161)+`"`), "too_many_parts")
	gives(t, setup{}, atTop("messages: {max_retries: 2}"), submitsAfter(hello, time.Hour, testkit.Outcome{Status: 0x08}), 3)
	givesText(t, setup{}, atTop("messages: {max_schedule: 1h}"), func(w *world) string {
		return answerTo(`"text": "hello", "send_at": "` + time.Now().Add(2*time.Hour).Format(time.RFC3339) + `"`)(w)
	}, "bad_schedule")

	three := setup{top: "routes: [{channels: [a, b, c]}]", channels: slices.Repeat([]channel{{keys: "results: {0x45: reroute}"}}, 3)}
	gives(t, three, atTop("messages: {max_channels: 2}"), func(w *world) (submits int) {
		for _, carrier := range w.carriers {
			carrier.OnSubmit(always(testkit.Outcome{Status: 0x45}))
		}
		w.becomes(w.send("hello"), "failed")
		for _, carrier := range w.carriers {
			submits += len(carrier.Submits())
		}
		return submits
	}, 2)

	givesBetween(t, setup{}, atTop("messages: {orphan_timeout: 20s}"), func(w *world) time.Duration {
		w.inject(receiptPDU(0x04, "id:unknown stat:DELIVRD", ""))
		return timeUntil(func() bool { return w.metric("orphan_receipts_total") > 0 })
	}, 20*time.Second, time.Minute)
	gives(t, setup{}, atTop("messages: {tenant_wait: 1m}"), func(w *world) int {
		w.submitText(w.bind(shop, as(protocol.Transmitter)), "hello")
		testkit.Advance(5 * time.Minute)
		receiver := w.bind(shop, as(protocol.Receiver))
		testkit.Advance(5 * time.Second)
		return len(receiver.Receipts())
	}, 0)
	gives(t, setup{}, atTop("messages: {idempotency_window: 1m}"), func(w *world) int {
		for _, wait := range []time.Duration{30 * time.Second, time.Minute, time.Second} {
			w.API(shop.key, http.MethodPost, "/v1/messages", `{"to": "`+phone+`", "text": "hello"}`, "Idempotency-Key", "order-1")
			testkit.Advance(wait)
		}
		return len(w.smsc.Submits())
	}, 2)
	gives(t, setup{channel: "keepalive: {interval: 1h}"}, atTop("store: {retention: 1h}"), func(w *world) int {
		id := w.send("hello")
		testkit.Advance(30 * time.Minute)
		w.becomes(id, "delivered")
		testkit.Advance(3 * time.Hour)
		return w.API(shop.key, http.MethodGet, "/v1/messages/"+id, "").Status
	}, http.StatusNotFound)
}

func TestOverloadSettingsRefuseTheLowestClassFirst(t *testing.T) {
	t.Parallel()
	accepted := func(w *world) (classes string) {
		testkit.Advance(30 * time.Second)
		for _, class := range []string{"marketing", "transactional", "otp"} {
			if w.post(shop, draft{Text: "hello", Class: class}).Status == http.StatusAccepted {
				classes += class + " "
			}
		}
		return classes
	}
	gives(t, setup{}, atTop("overload: {max_queued: 100}"), func(w *world) string {
		w.smsc.Down()
		w.sendMany(85, "transactional")
		return accepted(w)
	}, "transactional otp ")
	gives(t, setup{}, atTop("overload: {min_free_disk: 10GiB}"), func(w *world) string {
		w.Faults.SetFree(12 << 30)
		w.send("An idle node does not look at the disk.")
		return accepted(w)
	}, "otp ")
}

func TestWebhookSettingsBoundItsCalls(t *testing.T) {
	t.Parallel()
	callsAfter := func(messages int) func(*world) int {
		return func(w *world) int {
			w.hook.OnCall(func(testkit.Call) testkit.CallOutcome { return testkit.CallOutcome{Delay: 10 * time.Second} })
			w.sendMany(messages, "transactional")
			testkit.Advance(5 * time.Second)
			return len(w.hook.Calls())
		}
	}
	gives(t, setup{}, atTop("webhooks: {timeout: 2s}"), callsAfter(1), 2)
	gives(t, setup{}, atTop("webhooks: {concurrency: 3}"), callsAfter(9), 3)
}

func TestEachKeyOfAMatchChoosesTheRoute(t *testing.T) {
	t.Parallel()
	const london, beijingUnicom, guangdongMobile = "+447400123456", "+8613001000000", "+8613902200000"
	for match, d := range map[string]draft{
		"prefix: '+4474'":     {To: []string{london}},
		"country: GB":         {To: []string{london}},
		"carrier: unicom":     {To: []string{beijingUnicom}},
		"province: Guangdong": {To: []string{guangdongMobile}},
		"province: 广东":        {To: []string{guangdongMobile}},
		"class: marketing":    {Class: "marketing"},
		"sender: 106900017":   {From: shop.sender + "77"},
		"tenant: shop":        {},
	} {
		t.Run(match, func(t *testing.T) {
			s := setup{channels: []channel{{}, {}}, top: "routes: [{name: chosen, match: {" + match + "}, channels: [b]}, {channels: [a]}]"}
			story(t, s, func(t *testing.T, w *world) {
				d.Text = "matches"
				w.sendAs(shop, d)
				w.sendAs(bank, draft{Text: "does not"})
				assert.Equal(t, "does not", w.smsc.ExpectTexts(t, 1)[0].Body)
				assert.Equal(t, "matches", w.carriers[1].ExpectTexts(t, 1)[0].Body)
				assert.EqualValues(t, 1, w.metric("route_messages_total", `route="chosen"`))
			})
		})
	}
}

func TestTheQualityStrategyPrefersTheBetterOfTwoWorkingChannels(t *testing.T) {
	t.Parallel()
	for strategy, share := range map[string]float64{"weighted": 50, "quality": 4} {
		t.Run(strategy, func(t *testing.T) {
			story(t, twoChannels("strategy: "+strategy+", channels: [a, b]"), func(t *testing.T, w *world) {
				w.smsc.OnSubmit(func(part testkit.Part) (outcome testkit.Outcome) {
					if part.Number%4 == 0 {
						outcome = reports(testkit.Receipt{Word: "UNDELIV"})
					}
					return outcome
				})
				w.shares(100)
				testkit.Advance(10 * time.Second)
				assert.InDelta(t, share, w.shares(100)[0], 4)
			})
		})
	}
}

func TestChannelSettingsDecideWhoIsCarriedAndHowNumbersAreWritten(t *testing.T) {
	t.Parallel()
	givesText(t, setup{}, onAccount("tenants: [bank]"), answerToHello, "no_account")
	for keys, field := range map[string]string{
		"number_format: digits":                `"dest_addr_ton":0,"dest_addr_npi":1,"destination_addr":"8613800138000"`,
		"number_format: '00'":                  `"destination_addr":"008613800138000"`,
		"number_format: national, country: CN": `"destination_addr":"13800138000"`,
	} {
		givesText(t, setup{}, onChannel(keys), fieldsSentFor("hello"), field)
	}
	national := setup{top: "numbers: {default_country: GB}", channel: "number_format: national"}
	givesText(t, national, onChannel("country: CN"), fieldsSentFor("hello"), `"destination_addr":"13800138000"`)
}
