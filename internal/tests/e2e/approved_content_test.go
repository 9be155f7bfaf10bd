package e2e

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/testkit"
)

// getsApproved has the shop apply for one of "templates" or "signatures", and an operator approve.
func (w *world) getsApproved(kind, name, fields string) {
	w.t.Helper()
	answer := w.API(shop.key, http.MethodPost, "/v1/"+kind, `{"name": "`+name+`"`+fields+`}`)
	require.Equal(w.t, http.StatusOK, answer.Status, "%s", answer.Body)
	answer = w.Admin(http.MethodPost, "/admin/"+kind+"/review", `{"tenant": "shop", "name": "`+name+`", "approve": true}`)
	require.Equal(w.t, http.StatusOK, answer.Status, "%s", answer.Body)
}

func (w *world) tryText(body string) string {
	w.t.Helper()
	return w.tryV1(shop, `{"to": "`+phone+`", "text": "`+body+`"}`)
}

func (w *world) tryTemplate(name, variables string) string {
	w.t.Helper()
	return w.tryV1(shop, `{"to": "`+phone+`", "template": "`+name+`", "variables": `+variables+`}`)
}

// leavesAs returns a text of the shop's as it would be sent, or the code of its refusal.
func (w *world) leavesAs(body string) string {
	w.t.Helper()
	answer := w.API(shop.key, http.MethodPost, "/v1/messages/dry-run", `{"to": "`+phone+`", "text": "`+body+`"}`)
	var run struct{ Messages []struct{ Text string } }
	require.NoError(w.t, json.Unmarshal(answer.Body, &run))
	if len(run.Messages) == 0 {
		return w.outcomeOf(answer)
	}
	return run.Messages[0].Text
}

func TestAVariableOfACodeTemplateCannotCarryAnAdvertisement(t *testing.T) {
	stories(t, everyDialect, setup{shop: "require_template: true"}, func(t *testing.T, w *world) {
		w.getsApproved("templates", "login", `, "class": "otp", "text": "Hi {name}, use {code}"`)
		tenant := w.bind(shop)
		for _, c := range []struct {
			name, code string
			taken      bool
		}{
			{"Ann Lee", "123456", true}, {"张三", "A1B2-C3", true}, {"J.Smith", "123 456", true},
			{"Ann", "SALE http://x.example", false}, {"Ann", "BIG SALE", false}, {"Ann", "t.cn/a", false},
			{"see shop.com", "1", false}, {"ｔ．ｃｎ/a", "1", false}, {"去t。cn/a", "1", false}, {"10.1.2.3/a", "1", false},
			{"everything is half price", "1", false},
		} {
			named, matched, others := "bad_variables", "template_required", 0
			if c.taken {
				named, matched, others = phone, phone, 2
			}
			body := "Hi " + c.name + ", use " + c.code
			assert.Equal(t, named, w.tryTemplate("login", `{"name": "`+c.name+`", "code": "`+c.code+`"}`), body)
			assert.Equal(t, matched, w.tryText(body), body)
			assert.Equal(t, others, w.tryCompat(shop, "", phone, body), body)
			assert.Equal(t, c.taken, w.tryBound(tenant, shop.sender, phone, body), body)
		}
	})
}

func TestAVariableHoldsALinkOnlyWhenApprovedSo(t *testing.T) {
	story(t, setup{shop: "require_template: true"}, func(t *testing.T, w *world) {
		w.getsApproved("templates", "order", `, "text": "Order {id}: {track_url}"`)
		assert.Equal(t, phone, w.tryTemplate("order", `{"id": "ann@example.com 12.50", "track_url": "https://example.com/1"}`))
		assert.Equal(t, "bad_variables", w.tryTemplate("order", `{"id": "www.example.com", "track_url": "https://example.com/1"}`))
		assert.Equal(t, "bad_variables", w.tryTemplate("order", `{"id": "1", "track_url": "Sale at example.com"}`))

		w.getsApproved("templates", "halves", `, "class": "otp", "text": "Use {a}{b}"`)
		assert.Equal(t, "bad_variables", w.tryTemplate("halves", `{"a": "shop.", "b": "com"}`))
		assert.Equal(t, "template_required", w.tryText("Use shop.com"))

		w.getsApproved("templates", "magic", `, "class": "otp", "text": "Open {it}", "types": {"it": "link"}`)
		w.Restart()
		assert.Equal(t, phone, w.tryText("Open https://example.com/login?token=0123456789"))
		assert.Contains(t, string(w.Admin(http.MethodGet, "/admin/templates", "").Body), `"types":{"it":"link"}`)

		apply := func(fields string) int {
			return w.API(shop.key, http.MethodPost, "/v1/templates", `{"class": "otp", `+fields+`}`).Status
		}
		assert.Equal(t, http.StatusOK, apply(`"name": "halves", "text": "Use {a}{b}", "types": {"a": "any"}`))
		assert.Equal(t, "bad_variables", w.tryTemplate("halves", `{"a": "shop.com", "b": "1"}`), "the new type waits for its approval")
		assert.Equal(t, http.StatusBadRequest, apply(`"name": "new", "text": "{a}", "types": {"a": "poem"}`))
		assert.Equal(t, http.StatusBadRequest, apply(`"name": "new", "text": "{a}", "types": {"b": "code"}`))
	})
}

func TestATenantWithASignatureUsesOnlyItsOwnAndApprovedOnes(t *testing.T) {
	stories(t, everyDialect, setup{shop: "signature: 商店"}, func(t *testing.T, w *world) {
		w.getsApproved("signatures", "分店", "")
		for body, want := range map[string]string{
			"【分店】hi": "【分店】hi", "hi【商店】": "hi【商店】", "验证码【1234】": "【商店】验证码【1234】", "【A1B2】是验证码": "【商店】【A1B2】是验证码",
			"点【确认】即可": "【商店】点【确认】即可",
		} {
			assert.Equal(t, want, w.leavesAs(body))
		}
		tenant := w.bind(shop)
		for _, body := range []string{"【银行】hi", "hi【银行】", " 【银行】hi", "hi【银行】\u200b", "【商店】【银行】hi", "【银行】hi【商店】"} {
			assert.Equal(t, "signature_not_approved", w.tryText(body), body)
			assert.Zero(t, w.tryCompat(shop, "", phone, body), body)
			assert.False(t, w.tryBound(tenant, shop.sender, phone, body), body)
		}
	})
}

func TestATenantHeldToTemplatesCannotChooseASignature(t *testing.T) {
	story(t, setup{shop: "require_template: true"}, func(t *testing.T, w *world) {
		w.getsApproved("templates", "plain", `, "text": "{name}, it has come"`)
		w.getsApproved("templates", "signed", `, "text": "【商店】Code 【{code}】"`)
		assert.Equal(t, "signature_not_approved", w.tryText("【银行】Ann, it has come"))
		assert.Equal(t, "signature_not_approved", w.tryText("【95588】Ann, it has come"))
		assert.Equal(t, "signature_not_approved", w.tryTemplate("plain", `{"name": "【银行】Ann"}`))
		assert.Equal(t, "【商店】Code 【1234】", w.leavesAs("【商店】Code 【1234】"), "the operator approved it with the template")

		w.getsApproved("signatures", "分店", "")
		w.getsApproved("templates", "button", `, "text": "请点【确认】"`)
		assert.Equal(t, phone, w.tryText("【分店】请点【确认】"))
	})
}

func TestAChannelWithABaseNumberSendsOnlyUnderIt(t *testing.T) {
	stories(t, everyDialect, setup{channel: `base_number: "106555"`}, func(t *testing.T, w *world) {
		w.Reload(strings.Replace(w.yaml(), "sender: "+bank.sender+", ", "", 1))
		for i, c := range []struct {
			customer
			from, want string
		}{{bank, "95588", "106555"}, {bank, "10655577", "10655577"}, {bank, "106555Bank", "106555"}, {shop, "", "106555"}} {
			w.sendAs(c.customer, draft{From: c.from, Text: "hi"})
			assert.Equal(t, c.want, w.smsc.ExpectTexts(t, i+1)[i].From, c.from)
		}
		assert.Equal(t, "sender_not_carried", w.outcomeOf(w.post(shop, draft{From: shop.sender + "77", Text: "hi"})))

		testkit.Advance(time.Second)
		w.reply("106555", "thanks")
		assert.Equal(t, "thanks", w.events("shop", 2)[1].Text, "a reply still finds the tenant")
	})
}

func TestAddedDigitsLeaveOnlyByAChannelThatHasRoomForThem(t *testing.T) {
	s := setup{top: "routes: [{channels: [a, b]}]", shop: `extension: "1"`, channels: []channel{
		{keys: `base_number: "106555", max_extension: 1`}, {keys: `base_number: "106777"`},
	}}
	story(t, s, func(t *testing.T, w *world) {
		w.allDelivered(w.sendAs(shop, draft{From: shop.sender + "42", To: phones(0, 10), Text: "hi"})...)
		require.Empty(t, w.smsc.Submits())
		assert.Equal(t, "106777142", w.carriers[1].ExpectTexts(t, 10)[0].From)
	})
}
