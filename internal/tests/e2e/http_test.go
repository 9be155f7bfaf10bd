package e2e

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/shortwire-sms/shortwire/protocol/text"
	"github.com/shortwire-sms/shortwire/testkit"
)

func TestW1TheAPIIsUTF8BothWays(t *testing.T) {
	stories(t, everyDialect, setup{in: "smpp"}, func(t *testing.T, w *world) {
		w.reply(shop.sender, "да")
		assert.Equal(t, "да", w.events("shop", 1)[0].Text)
		w.split("Tu número", 18)
		assert.Equal(t, text.UCS2, w.smsc.Submits()[0].Segment.Coding)

		w.sendAs(shop, draft{Data: "00ff80"})
		raw := w.smsc.ExpectTexts(t, 2)[1]
		assert.Equal(t, text.Content{Body: "\x00\xff\x80", Binary: true}, raw.Content)
	})
}

func TestW2ATextWithTooManyPartsIsRefused(t *testing.T) {
	stories(t, everyDialect, setup{shop: "max_parts: 5"}, func(t *testing.T, w *world) {
		answer := w.post(shop, draft{Text: strings.Repeat("a", 800)})
		assert.Equal(t, 4, answer.Status/100)
		assert.Regexp(t, `"detail":"[^"]*\b6\b[^"]*\b5\b`, string(answer.Body))

		tenant := w.bind(shop)
		for _, part := range w.compose(tenant, strings.Repeat("长", 6*67)) {
			w.offer(tenant, part)
		}
		testkit.Advance(5 * time.Second)
		assert.Empty(t, w.smsc.Submits())
	})
}

func TestW3NumberingIsChosenForEachSender(t *testing.T) {
	s := setup{shop: "senders: ['+447700900123', Acme-Shop, Acme_1, '12-34', '60001']"}
	story(t, s, func(t *testing.T, w *world) {
		sentAs := func(request, wire string) {
			t.Helper()
			before := len(w.wire.String())
			w.API(shop.key, http.MethodPost, "/v1/messages", `{"to": "`+phone+`", "text": "hi", `+request+`}`)
			testkit.Advance(time.Second)
			assert.Contains(t, w.wire.String()[before:], wire)
		}
		sentAs(`"from": "+447700900123"`, "\x01\x01447700900123\x00")
		sentAs(`"from": "Acme-Shop"`, "\x05\x00Acme-Shop\x00")
		sentAs(`"from": "Acme_1"`, "\x05\x00Acme_1\x00")
		sentAs(`"from": "12-34"`, "\x05\x0012-34\x00")
		sentAs(`"from": "60001", "from_ton": 3, "from_npi": 9`, "\x03\x0960001\x00")
		s.channel = "options: {source_ton: 2, source_npi: 8}"
		w.Reload(s.yaml())
		sentAs(`"from": "Acme-Shop"`, "\x02\x08Acme-Shop\x00")
	})
}

func TestW4AnySuccessStatusEndsAWebhookCall(t *testing.T) {
	story(t, setup{}, func(t *testing.T, w *world) {
		w.hook.OnCall(func(c testkit.Call) testkit.CallOutcome {
			return testkit.CallOutcome{Status: []int{200, 202, 299}[c.Number%3], Body: "<html>ERROR"}
		})
		ids := w.sendMany(3, "otp")
		testkit.Advance(time.Minute)
		w.allDelivered(ids...)
	})
}

func TestW4AFailingWebhookIsRetriedAndDelaysNobodyElse(t *testing.T) {
	story(t, setup{}, func(t *testing.T, w *world) {
		until := time.Now().Add(3 * time.Minute)
		w.hook.OnCall(func(c testkit.Call) (o testkit.CallOutcome) {
			if c.URL.Path == "/shop" && c.Time.Before(until) {
				o = testkit.CallOutcome{Status: http.StatusBadGateway, Delay: 10 * time.Second}
			}
			return o
		})
		ids := w.sendMany(1000, "marketing")
		testkit.Advance(time.Minute)
		start := time.Now()
		w.sendAs(bank, draft{Text: "unaffected"})
		w.events("bank", 1)
		assert.Less(t, time.Since(start), 3*time.Second)
		w.Restart()

		w.allDelivered(ids...)
		eventIDs := map[string]bool{}
		for _, call := range w.hook.Calls() {
			eventIDs[call.Header.Get("Webhook-Id")] = true
		}
		assert.Len(t, eventIDs, 1001, "an event keeps its id")
	})
}

func TestW4AnEventThatIsGivenUpOnStaysVisible(t *testing.T) {
	story(t, setup{top: "webhooks: {retry_for: 1m}"}, func(t *testing.T, w *world) {
		w.hook.OnCall(func(testkit.Call) testkit.CallOutcome { return testkit.CallOutcome{Close: true} })
		w.send("hello")
		testkit.Advance(3 * time.Minute)
		assert.Equal(t, 1.0, w.metric("queue_depth", `"set_aside"`))
		assert.Equal(t, 1.0, w.metric("events_set_aside_total"))
	})
}
