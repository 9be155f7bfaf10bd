package e2e

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/testkit"
)

// left lists what a carrier has been sent since it was last asked, as "from>to text" with no plus.
func left(carrier *testkit.Carrier, seen *int) (sent []string) {
	testkit.Advance(2 * time.Second)
	texts := carrier.Texts()
	for _, t := range texts[*seen:] {
		sent = append(sent, strings.TrimPrefix(t.From, "+")+">"+strings.TrimPrefix(t.To, "+")+" "+t.Body)
	}
	*seen = len(texts)
	return sent
}

func (w *world) phoneWrites(from, to, words string) {
	w.t.Helper()
	require.NoError(w.t, w.smsc.SendReply(testkit.Reply{From: from, To: to, Text: words}))
	testkit.Advance(time.Second)
}

func TestARewrittenSenderIsMappedBackInReceiptsAndReplies(t *testing.T) {
	stories(t, everyDialect, setup{channel: `rewrite: [{sender: "10698888"}]`}, func(t *testing.T, w *world) {
		tenant := w.bind(shop)
		ids := w.submitText(tenant, "Hello")
		assert.Equal(t, "10698888", w.smsc.ExpectSubmits(t, 1)[0].Sender())
		w.receipts(tenant, protocol.Delivered, ids...)
		assert.NotContains(t, tenant.Receipts()[0].From+tenant.Receipts()[0].To, "10698888")
		w.phoneWrites(phone, "10698888", "Hi")
		assert.Equal(t, shop.sender, tenant.ExpectReplies(t, 1)[0].To)
	})
}

func TestAPhoneKeepsItsSenderFromAPool(t *testing.T) {
	// One of the pool is the bank's own number.
	story(t, setup{shop: `rewrite: [{sender: ["10697001", "10697002", "10690002"]}]`}, func(t *testing.T, w *world) {
		const n = 12
		var seen int
		w.sendMany(n, "transactional")
		first := left(w.smsc, &seen)
		w.Restart()
		w.sendMany(n, "transactional")
		assert.ElementsMatch(t, first, left(w.smsc, &seen))

		var reached string
		senders := map[string]bool{}
		for _, part := range w.smsc.Submits() {
			if senders[part.Sender()] = true; part.Sender() == bank.sender {
				reached = part.Recipient()
			}
		}
		assert.Len(t, senders, 3)
		w.phoneWrites(reached, bank.sender, "STOP")
		assert.Equal(t, shop.sender, w.events("shop", 2*n+1)[2*n].To)
		assert.True(t, w.hasOptedOut(shop, reached))

		w.sendAs(bank, draft{To: []string{reached}, Text: "Balance"})
		testkit.Advance(time.Second)
		w.phoneWrites(reached, bank.sender, "Thanks")
		assert.Equal(t, "Thanks", w.events("bank", 2)[1].Text)
	})
}

func TestAChangedNumberIsMappedBackAndEscapesNoList(t *testing.T) {
	const old, current = "+8613012345678", "+8613112345678"
	const rule = `rewrite: [{prefix: {from: "+86130", to: "+86131"}}]`
	t.Parallel()
	for name, s := range map[string]setup{
		"tenant": {shop: rule}, "route": {top: "routes: [{channels: [a], " + rule + "}]"}, "channel": {channel: rule},
	} {
		t.Run(name, func(t *testing.T) {
			story(t, s, func(t *testing.T, w *world) {
				w.sendAs(shop, draft{To: []string{old}, Text: "Hola"})
				assert.Equal(t, []string{"10690001>8613112345678 Hola"}, left(w.smsc, new(0)))
				w.phoneWrites(current, shop.sender, "STOP")
				events := w.events("shop", 2)
				assert.Equal(t, []string{old, old}, []string{events[0].To, events[1].From})
				assert.Contains(t, string(w.API(shop.key, http.MethodGet, "/v1/messages?phone="+url.QueryEscape(old), "").Body), "Hola")
				assert.True(t, w.hasOptedOut(shop, old))
				assert.True(t, w.hasOptedOut(shop, current))

				for listed, sent := range map[string]string{"+8613100000001": "+8613000000001", "+8613000000002": "+8613000000002"} {
					w.API(shop.key, http.MethodPost, "/v1/opt-outs", `{"numbers": "`+listed+`"}`)
					assert.True(t, w.hasOptedOut(shop, sent), listed)
				}
			})
		})
	}
}

func TestAListedNumberIsNotReachedThroughABackupChannelsRule(t *testing.T) {
	s := setup{top: "routes: [{channels: [a, {name: b, tier: 2}]}]", channels: []channel{{}, {keys: `rewrite: [{prefix: {from: "+86130", to: "+86131"}}]`}}}
	story(t, s, func(t *testing.T, w *world) {
		w.API(shop.key, http.MethodPost, "/v1/opt-outs", `{"numbers": "+8613100000001"}`)
		w.smsc.Down()
		testkit.Advance(time.Second)
		id := w.sendAs(shop, draft{To: []string{"+8613000000001"}, Text: "Sale", Class: "marketing"})[0]
		assert.Equal(t, "opted_out", w.becomes(id, "failed").Reason)
		assert.Empty(t, w.carriers[1].Submits())
	})
}

func TestNumbersAreCompletedAsTypedAndWrittenAsTheCarrierWants(t *testing.T) {
	s := setup{
		shop:    `rewrite: [{prefix: {from: "00", to: "+"}}, {prefix: {from: "0", to: "+44"}}]`,
		channel: `rewrite: [{prefix: {from: "+44", to: "9901"}}]`,
	}
	story(t, s, func(t *testing.T, w *world) {
		w.sendAs(shop, draft{To: []string{"07700 900123", "0033612345678"}, Text: "Hi"})
		assert.ElementsMatch(t, []string{"10690001>99017700900123 Hi", "10690001>33612345678 Hi"}, left(w.smsc, new(0)))
		w.phoneWrites("99017700900123", shop.sender, "one")
		w.phoneWrites("+447700900123", shop.sender, "two")
		for _, reply := range w.events("shop", 4)[2:] {
			assert.Equal(t, "+447700900123", reply.From)
		}
	})
}

func TestEveryRuleThatAppliesIsShownAndTheOriginalIsKept(t *testing.T) {
	s := setup{
		shop:    `prices: [{price: 0.05}], rewrite: [{name: brand, sender: Acme}]`,
		top:     `routes: [{name: by-acme, match: {sender: Acme}, channels: [a], rewrite: [{transliterate: true}]}]`,
		channel: `rewrite: [{match: {country: US}, sender: "777"}, {name: supplier-id, tlvs: [{tag: 0x1400, text: entity-7}]}]`,
	}
	story(t, s, func(t *testing.T, w *world) {
		filler := strings.Repeat("x", 150)
		body := `{"to": "` + phone + `", "from": "Anything", "text": "It’s ` + filler + `"}`
		field := func(answer []byte, path ...any) string {
			var value any
			require.NoError(t, json.Unmarshal(answer, &value))
			for _, step := range path {
				if name, named := step.(string); named {
					value = value.(map[string]any)[name]
				} else {
					value = value.([]any)[step.(int)]
				}
			}
			written, _ := json.Marshal(value)
			return string(written)
		}
		quote := w.API(shop.key, http.MethodPost, "/v1/messages/dry-run", body).Body
		assert.Equal(t, `1 "0.05"`, field(quote, "parts")+" "+field(quote, "price"))
		assert.JSONEq(t, `[
			{"scope": "tenant", "of": "shop", "rule": 1, "name": "brand", "field": "from", "before": "Anything", "after": "Acme"},
			{"scope": "route", "rule": 1, "field": "text", "before": "’", "after": "'"},
			{"scope": "channel", "rule": 2, "field": "tlv"}]`, field(quote, "messages", 0, "rewrites"))

		explained := w.Admin(http.MethodGet, "/admin/route?"+url.Values{"to": {phone}, "tenant": {"shop"}, "text": {"It’s"}}.Encode(), "").Body
		assert.Equal(t, `"by-acme"`, field(explained, "rewrites", 1, "of"))
		assert.JSONEq(t, `{"scope": "channel", "of": "a", "rule": 2, "name": "supplier-id", "field": "tlv", "after": "0x1400=\"entity-7\""}`,
			field(explained, "rewrites", 2))

		id := strings.Trim(field(w.API(shop.key, http.MethodPost, "/v1/messages", body).Body, "messages", 0, "id"), `"`)
		assert.Equal(t, []string{"Acme>8613800138000 It's " + filler}, left(w.smsc, new(0)))
		assert.Contains(t, w.wire.String(), tlv(0x1400, "entity-7"))
		w.Restart()
		kept := w.API(shop.key, http.MethodGet, "/v1/messages/"+id, "").Body
		assert.Equal(t, `"Anything" "It’s `+filler+`" "0.05"`, field(kept, "from")+" "+field(kept, "text")+" "+field(kept, "price"))
		assert.Equal(t, `"Acme"`, field(kept, "attempts", 0, "from"))
		assert.JSONEq(t, `{"to": "`+phone+`", "transliterated": true, "text": "It's `+filler+`"}`, field(kept, "attempts", 0, "rewritten"))
		unrevealed := string(w.Admin(http.MethodGet, "/admin/messages/"+id, "").Body)
		assert.Contains(t, unrevealed, "entity-7")
		assert.NotContains(t, unrevealed, filler)
	})
}

func TestALaterStepIsShownAsRewrittenToItsOwnAddress(t *testing.T) {
	s := setup{
		top: `routes: [{channels: [a]}, {match: {medium: inbox}, channels: [inbox]}]
plans: [{name: both, steps: [{medium: inbox, wait: 1s, until: read}, {medium: sms}]}]`,
		channel: `rewrite: [{sender: "777"}]`, suppliers: []supplied{inboxChannel},
	}
	story(t, s, func(t *testing.T, w *world) {
		id := w.sendJSON(`{"plan": "both", "medium": "inbox", "to": "42", "addresses": {"sms": "` + phone + `"}, "text": "hello"}`)
		testkit.Advance(5 * time.Second)
		w.shows(id, "[to,attempts.1.rewritten.to]", `["42","`+phone+`"]`)
	})
}

func TestABoundTenantsLongTextIsTransliteratedOnceItIsJoined(t *testing.T) {
	story(t, setup{shop: `forbidden_words: [casino], rewrite: [{transliterate: true}]`}, func(t *testing.T, w *world) {
		w.submitText(w.bind(shop), "It’s "+strings.Repeat("x", 150))
		testkit.Advance(time.Second)
		assert.Len(t, w.smsc.Submits(), 1)
		assert.Equal(t, "forbidden_word", w.outcomeOf(w.post(shop, draft{Text: "cásino"})))
	})
}

func TestARequestChoosesItsChannelOnlyWhereTheTenantMay(t *testing.T) {
	s := setup{
		top:      `routes: [{channels: [a, {name: b, tier: 2}], rewrite: [{sender: "777"}]}]`,
		shop:     "channels: [b, c]",
		channels: []channel{{}, {keys: "results: {0x45: reroute}"}, {}},
	}
	story(t, s, func(t *testing.T, w *world) {
		choose := func(c customer, name string) string {
			return string(w.API(c.key, http.MethodPost, "/v1/messages", `{"to": "`+phone+`", "text": "Hi", "channel": "`+name+`"}`).Body)
		}
		choose(shop, "b")
		choose(shop, " c")
		assert.Equal(t, []string{"777>8613800138000 Hi"}, left(w.carriers[1], new(0)), "the route's rules still hold")
		assert.Equal(t, []string{"10690001>8613800138000 Hi"}, left(w.carriers[2], new(0)))
		assert.Contains(t, choose(bank, "b"), "channel_not_allowed")
		assert.Equal(t, choose(shop, "a"), strings.ReplaceAll(choose(shop, "zz"), "zz", "a"))
		assert.Contains(t, string(w.Admin(http.MethodGet, "/admin/route?tenant=shop&channel=c&to=8613800138000", "").Body), `"name":"@c"`)

		w.carriers[1].Down()
		testkit.Advance(time.Second)
		choose(shop, "b")
		w.Restart()
		testkit.Advance(time.Minute)
		require.NoError(t, w.carriers[1].Up())
		testkit.Advance(2 * time.Minute)
		assert.Len(t, w.carriers[1].Submits(), 2)

		w.carriers[1].OnSubmit(always(testkit.Outcome{Status: 0x45}))
		choose(shop, "b")
		assert.Equal(t, "failed", w.events("shop", 4)[3].Status)
		assert.Empty(t, w.smsc.Submits())
	})
}
