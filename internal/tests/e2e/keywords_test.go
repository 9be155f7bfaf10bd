package e2e

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/protocol/text"
	"github.com/shortwire-sms/shortwire/testkit"
)

const sharedNumber = "10695555"

const twoServices = `keywords:
- {tenant: shop, numbers: ["10695555"], words: [PIZZA, 订餐, "?"]}
- {tenant: bank, numbers: ["10695555"], words: [Crédit]}`

// heardBy returns the path of the webhook that was last called with a text.
func (w *world) heardBy(words string) (path string) {
	for _, call := range w.hook.Calls() {
		if strings.Contains(string(call.Body), `"text":"`+words+`"`) {
			path = call.URL.Path
		}
	}
	return path
}

func TestTheFirstWordChoosesTheTenantBeforeTheLastWriter(t *testing.T) {
	stories(t, everyDialect, setup{top: twoServices}, func(t *testing.T, w *world) {
		w.sendAs(bank, draft{From: sharedNumber, Text: "Hello"})
		testkit.Advance(time.Second)
		for words, want := range map[string]string{
			"pizza": "/shop", "  Pizza, please": "/shop", "ＰＩＺＺＡ　２": "/shop", "“pizza!”": "/shop", "订餐两份": "/shop", "？": "/shop",
			"pizzas": "/bank", "pizza2": "/bank", "one pizza": "/bank",
		} {
			w.phoneWrites(phone, sharedNumber, words)
			assert.Equal(t, want, w.heardBy(words), words)
		}
		w.sendAs(shop, draft{From: sharedNumber, Text: "Hello"})
		testkit.Advance(time.Second)
		w.phoneWrites(phone, "86"+sharedNumber, "CREDIT 5")
		w.phoneWrites(phone, sharedNumber, "thanks")
		w.phoneWrites(phone, bank.sender, "pizza at the bank")
		if w.out != "smpp" { // That channel has no country.
			assert.Equal(t, "/bank", w.heardBy("CREDIT 5"))
		}
		assert.Equal(t, "/shop", w.heardBy("thanks"))
		assert.Equal(t, "/bank", w.heardBy("pizza at the bank"))
	})
}

func TestAKeywordWithNoNumberLeavesOtherTenantsNumbersAlone(t *testing.T) {
	story(t, setup{top: `keywords: [{tenant: shop, words: [JOIN]}, {tenant: bank, phone_pattern: "^86", text_pattern: '^\d+$'}]`}, func(t *testing.T, w *world) {
		w.phoneWrites(phone, bank.sender, "join a")
		w.phoneWrites(phone, "555", "join b")
		w.phoneWrites(phone, "555", "42")
		w.phoneWrites("+447700900123", "555", "43")
		assert.Equal(t, []string{"/bank", "/shop", "/bank", ""}, []string{w.heardBy("join a"), w.heardBy("join b"), w.heardBy("42"), w.heardBy("43")})
	})
}

func TestStopWordsWorkOnASharedNumber(t *testing.T) {
	// The shop takes every other reply, which must not keep a STOP from the bank.
	story(t, setup{top: twoServices + "\n- {tenant: shop, numbers: [\"10695555\"]}"}, func(t *testing.T, w *world) {
		cases := []struct {
			lastWriter *customer
			says       []string
			shop, bank bool
		}{
			{&bank, []string{"STOP"}, true, true},
			{&shop, []string{"STOP"}, true, false},
			{&shop, []string{"stop all"}, true, true},
			{nil, []string{"Stop."}, true, true},
			{&bank, []string{"STOP PIZZA"}, true, false},
			{&shop, []string{"credit stop"}, false, true},
			{&bank, []string{"pizza N"}, false, false},
			{nil, []string{"STOP", "START credit"}, true, false},
		}
		for i, number := range phones(0, len(cases)) {
			c := cases[i]
			if c.lastWriter != nil {
				w.sendAs(*c.lastWriter, draft{From: sharedNumber, To: []string{number}, Text: "Sale"})
				testkit.Advance(time.Second)
			}
			for _, words := range c.says {
				w.phoneWrites(number, sharedNumber, words)
			}
			assert.Equal(t, []bool{c.shop, c.bank}, []bool{w.hasOptedOut(shop, number), w.hasOptedOut(bank, number)}, c.says)
		}
	})
}

func TestAFixedAnswerIsAMessageOfItsTenant(t *testing.T) {
	s := setup{
		top: `routes: [{channels: [b]}]
keywords:
- {tenant: shop, numbers: ["10695555"], words: [JOIN], answer: {text: Welcome}}
- {tenant: shop, numbers: ["10695555"], words: [INFO], answer: {text: Open at 9, only: true, same_channel: true, sender: Acme}}`,
		shop: "daily_quota: 2", channels: make([]channel, 2),
	}
	story(t, s, func(t *testing.T, w *world) {
		for _, words := range []string{"join", "info", "join again", "STOP JOIN"} {
			w.phoneWrites(phone, sharedNumber, words)
		}
		w.phoneWrites("+"+bank.sender, sharedNumber, "info")
		assert.Equal(t, []string{"10695555>8613800138000 Welcome"}, left(w.carriers[1], new(0)))
		assert.Equal(t, []string{"Acme>8613800138000 Open at 9"}, left(w.smsc, new(0)))
		assert.Equal(t, []string{"/shop", ""}, []string{w.heardBy("join"), w.heardBy("info")})
		failed := string(w.API(shop.key, http.MethodGet, "/v1/messages?status=failed", "").Body)
		assert.Contains(t, failed, "daily quota")
		assert.Contains(t, failed, "own numbers")
	})
}

func TestAnExchangeWithAMachineEnds(t *testing.T) {
	story(t, setup{top: `keywords: [{tenant: shop, answer: {text: Pardon}}]`}, func(t *testing.T, w *world) {
		for answers := 0; answers == len(w.smsc.Submits()) && answers < 30; answers++ {
			w.phoneWrites(phone, shop.sender, "I am driving")
		}
		assert.Len(t, w.smsc.Submits(), 20)
		testkit.Advance(time.Hour)
		w.phoneWrites(phone, shop.sender, "Hello")
		assert.Len(t, w.smsc.Submits(), 21)
	})
}

func urlService(answer string) setup {
	return setup{top: `keywords: [{tenant: shop, words: [ASK], webhook: {url: "http://` + hookAddress + `/ask?q=%r", format: kannel}, answer: {from_url: true, ` + answer + `}}]`}
}

func respond(w *world, outcome testkit.CallOutcome) {
	w.hook.OnCall(func(call testkit.Call) testkit.CallOutcome {
		if call.URL.Path == "/ask" {
			return outcome
		}
		return testkit.CallOutcome{}
	})
}

func typed(contentType, body string) testkit.CallOutcome {
	return testkit.CallOutcome{Header: http.Header{"Content-Type": {contentType}, "X-Kannel-From": {"Other"}}, Body: body}
}

func TestTheBodyOfAKeywordsURLIsTheAnswer(t *testing.T) {
	story(t, urlService(`max_parts: 1, footer: " -Acme"`), func(t *testing.T, w *world) {
		w.bind(shop) // The keyword's URL comes before a connection.
		var seen int
		for _, c := range []struct {
			response testkit.CallOutcome
			want     string
		}{
			{typed("text/plain", "Sunny"), "Sunny"},
			{typed("text/plain; charset=ISO-8859-1", "d\xe9j\xe0"), "déjà"},
			{typed("text/html", "<style>p {}</style><p>Fish &amp;\n <b>chips</b></p><!-- 1 -->"), "Fish & chips"},
			{typed("text/xml", "<message><submit><oa><number>1</number></oa><ud>Hi%21</ud></submit></message>"), "Hi!"},
			{typed("text/plain", strings.Repeat("a", 9000)), strings.Repeat("a", 154)},
			{typed("text/plain", strings.Repeat("ж", 100)), strings.Repeat("ж", 64)},
			{typed("text/plain", "\n"), ""},
			{typed("application/json", `{"ok": true}`), ""},
			{typed("text/plain", "\xff"), ""},
			{testkit.CallOutcome{Status: http.StatusCreated, Body: "Made"}, ""},
		} {
			respond(w, c.response)
			w.phoneWrites(phone, shop.sender, "ask weather")
			if sent := left(w.smsc, &seen); c.want == "" {
				assert.Empty(t, sent)
			} else {
				assert.Equal(t, []string{"10690001>8613800138000 " + c.want + " -Acme"}, sent)
			}
		}
		assert.Equal(t, "q=weather", w.hook.Calls()[0].URL.RawQuery)
		assert.Contains(t, string(w.API(shop.key, http.MethodGet, "/v1/messages?status=failed", "").Body), "response is not usable")
	})
}

func TestKannelsHeadersChangeTheAnswerWithinTheTenantsRights(t *testing.T) {
	story(t, urlService(`kannel_headers: true, if_empty: Nothing`), func(t *testing.T, w *world) {
		for _, from := range []string{bank.sender, shop.sender + "7"} {
			respond(w, testkit.CallOutcome{Header: http.Header{"X-Kannel-From": {from}, "X-Kannel-To": {"+447700900123"}, "x-kannel-mclass": {"0"}}})
			w.phoneWrites(phone, shop.sender, "ask")
		}
		require.Equal(t, []string{"106900017>447700900123 Nothing"}, left(w.smsc, new(0)))
		assert.Equal(t, text.Flash, w.smsc.Submits()[0].Segment.Marks.Class)
	})
}

func TestAnAnswerIsSentOnceThoughItsCallIsRetried(t *testing.T) {
	story(t, urlService(`max_parts: 1`), func(t *testing.T, w *world) {
		respond(w, testkit.CallOutcome{Status: http.StatusInternalServerError, Body: "Broken"})
		w.phoneWrites(phone, shop.sender, "ask")
		testkit.Advance(5 * time.Second)
		w.CutPower()
		respond(w, typed("text/plain", "Mended"))
		testkit.Advance(10 * time.Minute)
		assert.Equal(t, []string{"10690001>8613800138000 Mended"}, left(w.smsc, new(0)))
	})
}

func TestAReloadAddsAKeywordThatTheTenantsOwnWebhookAnswers(t *testing.T) {
	story(t, setup{}, func(t *testing.T, w *world) {
		w.bind(shop)
		w.hook.OnCall(func(testkit.Call) testkit.CallOutcome { return typed("text/plain", "Noted") })
		w.Reload(setup{top: `keywords: [{tenant: shop, words: [Vote], answer: {from_url: true}}]`}.yaml())
		w.phoneWrites(phone, shop.sender, "vote 3")
		assert.Equal(t, []string{"10690001>8613800138000 Noted"}, left(w.smsc, new(0)))
		assert.Equal(t, "delivered", w.events("shop", 2)[1].Status)
		assert.Contains(t, string(w.hook.Calls()[0].Body), `"keyword":"vote"`)
	})
}
