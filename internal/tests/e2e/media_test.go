package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"mime/quotedprintable"
	"net/http"
	"net/mail"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shortwire-sms/shortwire/internal/lab/providers"
	"github.com/shortwire-sms/shortwire/testkit"
	"github.com/stretchr/testify/require"
)

func routeFor(medium, channels string) string {
	return fmt.Sprintf("routes: [{channels: [a]}, {match: {medium: %s}, channels: [%s]}]", medium, channels)
}

func TestMailIsSentAndNeverCalledDeliveredWithoutAReport(t *testing.T) {
	s := setup{top: routeFor("email", "mail"), shop: `signature: Shop, email_senders: ["Shöp <news@shop.example>"]`, suppliers: []supplied{mailChannel("")}}
	story(t, s, func(t *testing.T, w *world) {
		id := w.sendJSON(`{"medium": "email", "to": " Ann <Ann@Bücher.example> ", "subject": ` + quote(awkward) + `, "text": "one\n.\ntwo", "html": "<p>one</p>"}`)
		got := w.requests("mail", 1)[0]
		require.Equal(t, []string{"Ann@xn--bcher-kva.example", awkward, "one\r\n.\r\ntwo"}, []string{got.To, got.Subject, got.Text})
		require.Contains(t, got.From, "<news@shop.example>")
		require.Contains(t, got.Raw, "multipart/alternative")
		require.NotContains(t, got.Raw, "List-Unsubscribe")
		require.Equal(t, []string{"message.sent sent email"}, w.heard())
		w.shows(id, "[final,bodies.email.html]", `[true,"<p>one</p>"]`)

		for _, query := range []string{"address=+ann@B%C3%BCcher.example", "medium=email"} {
			require.Equal(t, id, w.api(http.StatusOK, http.MethodGet, "/v1/messages?"+query, "").Get("items.0.id").Str, query)
			require.Equal(t, "[]", w.expect(http.StatusOK, w.API(bank.key, http.MethodGet, "/v1/messages?"+query, "")).Get("items").Raw)
		}
		require.Equal(t, "[]", w.api(http.StatusOK, http.MethodGet, "/v1/messages?medium=sms", "").Get("items").Raw)

		w.refusedJSON(400, "bad_content", `{"medium": "email", "to": "ann@example.com", "subject": "a\r\nBcc: x@example.com", "text": "t"}`)
		w.refusedJSON(400, "bad_address", `{"medium": "email", "to": "ann@example.com>\r\nRCPT TO:<x@example.com", "text": "t"}`)
		w.refusedJSON(400, "bad_address", `{"medium": "email", "to": "+8613800138000", "text": "t"}`)
		w.refusedJSON(400, "sender_not_allowed", `{"medium": "email", "from": "ceo@bank.example", "to": "ann@example.com", "text": "t"}`)
		w.refusedJSON(400, "bad_request", `{"to": "+8613800138000", "subject": "s", "text": "t"}`)
		w.refusedJSON(422, "no_route", `{"medium": "voice", "to": "+8613800138000", "text": "t"}`)
		many, _ := json.Marshal(slices.Repeat([]string{"ann@example.com"}, 200))
		w.refusedJSON(413, "body_too_large", fmt.Sprintf(`{"medium": "email", "to": %s, "html": %q}`, many, strings.Repeat("x", 100_000)))
	})
}

func TestADeadAddressIsNotWrittenToAgainUntilItsTenantSaysSo(t *testing.T) {
	story(t, setup{top: routeFor("email", "mail"), suppliers: []supplied{mailChannel(bouncePort)}}, func(t *testing.T, w *world) {
		to := func(address string) string { return `{"medium": "email", "to": "` + address + `", "text": "t"}` }
		w.delivered(w.sendJSON(to("ann@example.com")))
		w.providers["mail"].will(providers.Undelivered)
		for _, address := range []string{"gone@example.com", "nobody@example.com"} {
			id := w.sendJSON(to(address))
			w.becomes(id, "failed")
			w.shows(id, "reason_code", `"no_such_address"`)
		}
		w.CutPower()
		w.refusedJSON(403, "no_such_address", to("GONE@example.com"))
		w.expect(http.StatusAccepted, w.API(bank.key, http.MethodPost, "/v1/messages", to("gone@example.com")))
		require.Equal(t, `["gone@example.com","nobody@example.com"]`, w.api(200, http.MethodGet, "/v1/dead-addresses", "").Get("items.#.number").Raw)
		for range 2 {
			w.api(http.StatusNoContent, http.MethodDelete, "/v1/dead-addresses/gone@example.com", "")
		}
		w.delivered(w.sendJSON(to("gone@example.com")))
	})
}

func TestALateBounceCorrectsMailThatEndedAsSent(t *testing.T) {
	story(t, setup{top: "messages: {bounce_wait: 500ms}\n" + routeFor("email", "mail"), suppliers: []supplied{mailChannel(bouncePort)}}, func(t *testing.T, w *world) {
		w.providers["mail"].will(providers.Undelivered)
		w.becomes(w.sendJSON(`{"medium": "email", "to": "gone@example.com", "text": "t"}`), "failed")
		require.Equal(t, []string{"message.sent sent email", "message.corrected failed email"}, w.heard())
		require.Equal(t, `[["email",1,1,0,0]]`, w.api(200, http.MethodGet, "/v1/usage", "").Get("items.#.[medium,accepted,failed,unconfirmed,pending]").Raw)
	})
}

func TestOneClickUnsubscribes(t *testing.T) {
	story(t, setup{top: routeFor("email", "mail"), suppliers: []supplied{mailChannel("")}}, func(t *testing.T, w *world) {
		const offer = `{"medium": "email", "to": "Ann@example.com", "class": "marketing", "text": "t"}`
		w.sendJSON(offer)
		letter, err := mail.ReadMessage(strings.NewReader(w.requests("mail", 1)[0].Raw))
		require.NoError(t, err)
		require.Equal(t, "List-Unsubscribe=One-Click", letter.Header.Get("List-Unsubscribe-Post"))
		path := strings.TrimPrefix(strings.Trim(letter.Header.Get("List-Unsubscribe"), "<>"), "http://127.0.0.1:8080")

		w.expect(http.StatusOK, w.API("", http.MethodGet, path, ""))
		w.expect(http.StatusNotFound, w.API("", http.MethodPost, path[:len(path)-2], ""))
		w.sendJSON(offer)
		for range 2 {
			w.expect(http.StatusOK, w.API("", http.MethodPost, path, "List-Unsubscribe=One-Click"))
		}
		w.CutPower()
		w.refusedJSON(403, "opted_out", offer)
		w.api(http.StatusForbidden, http.MethodDelete, "/v1/opt-outs/ann@example.com", "")
		w.sendJSON(`{"medium": "email", "to": "ann@example.com", "text": "Your receipt"}`)
		w.expect(http.StatusAccepted, w.API(bank.key, http.MethodPost, "/v1/messages", offer))
	})
}

func TestListsLimitsAndQuietHoursCoverEveryMedium(t *testing.T) {
	s := setup{
		top:       "routes: [{channels: [a]}, {match: {medium: email}, channels: [mail]}, {match: {medium: inbox}, channels: [inbox]}]",
		shop:      `per_phone: {messages: 1, period: 1h}, forbidden_words: [casino], quiet_hours: {from: "00:00", until: "01:00", time_zone: UTC}`,
		suppliers: []supplied{mailChannel(""), inboxChannel},
	}
	story(t, s, func(t *testing.T, w *world) {
		added := w.expect(200, w.Admin(http.MethodPost, "/admin/lists/blocked/add", "Eve@Example.com\r\ninbox:eve\r\n+8613800138009\r\n", "Content-Type", "text/csv"))
		require.EqualValues(t, 3, added.Get("applied").Int(), added.Raw)
		w.refusedJSON(403, "blocked", `{"medium": "email", "to": "eve@example.com", "text": "t"}`)
		w.refusedJSON(403, "blocked", `{"medium": "inbox", "to": "eve", "text": "t"}`)
		w.refusedJSON(403, "forbidden_word", `{"medium": "email", "to": "ann@example.com", "text": "t", "html": "<b>c&#97;sino</b>"}`)

		w.sendJSON(`{"medium": "email", "to": "ann@example.com", "class": "marketing", "text": "t"}`)
		w.refusedJSON(429, "per_phone_limit", `{"medium": "email", "to": "ANN@example.com", "class": "marketing", "text": "t"}`)
		w.requests("mail", 0)
		testkit.Advance(time.Hour)
		w.requests("mail", 1)
	})
}

func TestATemplateHasABodyForEachMedium(t *testing.T) {
	s := setup{
		top:       "routes: [{channels: [a]}, {match: {medium: email}, channels: [mail]}, {match: {medium: [voice, rich]}, channels: [cloud]}, {match: {medium: wechat}, channels: [chat]}]",
		shop:      "require_template: true",
		suppliers: []supplied{mailChannel(""), {name: "cloud", protocol: "twilio"}, {name: "chat", protocol: "wechat"}},
	}
	story(t, s, func(t *testing.T, w *world) {
		w.register(`{"name": "code", "class": "otp", "text": "{name}, your code is {code}", "bodies": {
			"email": {"subject": "Code for {name}", "html": "<a title={name} href=\"https://example.com/?n={name}\">{name}</a>"},
			"voice": {"text": "{name}: {code}", "language": "en-GB"}, "wechat": {"url": "https://example.com/{name}"}}}`,
			`{"channel": "chat", "id": "W1", "variables": {"thing1": "name"}}, {"channel": "cloud", "medium": "rich", "id": "HX1"}`)
		send := func(medium, to string) string {
			return w.sendJSON(fmt.Sprintf(`{"medium": %q, "to": %q, "template": "code", "variables": {"code": "4829", "name": "<A> & \"B\""}}`, medium, to))
		}

		id := send("email", "ann@example.com")
		got := w.requests("mail", 1)[0]
		require.Equal(t, []string{`Code for <A> & "B"`, `<A> & "B", your code is 4829`}, []string{got.Subject, got.Text})
		_, link, _ := strings.Cut(got.Raw, "<a ")
		html, err := io.ReadAll(quotedprintable.NewReader(strings.NewReader("<a " + link)))
		require.NoError(t, err)
		require.Contains(t, string(html),
			`<a title=&lt;A&gt;&#32;&amp;&#32;&#34;B&#34; href="https://example.com/?n=%3CA%3E%20%26%20%22B%22">&lt;A&gt; &amp; &#34;B&#34;</a>`)
		require.NotContains(t, w.api(200, http.MethodGet, "/v1/messages/"+id, "").Raw, "4829")

		w.delivered(send("voice", phone))
		w.delivered(send("rich", phone))
		calls := w.requests("cloud", 2)
		require.Equal(t, `<Response><Say language="en-GB" loop="2">&lt;A&gt; &amp; &#34;B&#34;: 4, 8, 2, 9</Say></Response>`, calls[0].Text)
		require.Equal(t, []string{"Calls", "Messages", "HX1", "4829"}, []string{calls[0].Kind, calls[1].Kind, calls[1].Template, calls[1].Variables["code"]})

		w.delivered(send("wechat", "oUser_1"))
		got = w.requests("chat", 1)[0]
		require.Equal(t, map[string]string{"thing1": `<A> & "B"`}, got.Variables)
		require.Contains(t, got.Raw, `"url":"https://example.com/%3CA%3E%20%26%20%22B%22"`)

		w.refusedJSON(403, "template_required", `{"medium": "email", "to": "ann@example.com", "text": "Ann, your code is 1", "html": "anything"}`)
	})
}

func TestAPushGoesToTheServiceOfItsTokenAndADeadTokenIsDropped(t *testing.T) {
	story(t, setup{top: routeFor("push", "fcm, apns"), suppliers: []supplied{{name: "fcm", protocol: "fcm"}, {name: "apns", protocol: "apns"}}}, func(t *testing.T, w *world) {
		for channel, token := range map[string]string{"fcm": "app:APA91b-token", "apns": strings.Repeat("0f", 32)} {
			push := `{"medium": "push", "to": "` + token + `", "subject": "Title", "text": ` + quote(awkward) + `, "url": "shop://order/1", "payload": {"aps": "1"}}`
			for range 3 {
				id := w.sendJSON(push)
				testkit.Advance(time.Second)
				w.shows(id, "[status,final]", `["sent",true]`)
			}
			got := w.requests(channel, 3)[0]
			require.Equal(t, []string{token, "Title", awkward}, []string{got.To, got.Subject, got.Text})
			require.Equal(t, map[string]string{"aps": "1", "url": "shop://order/1"}, got.Variables)

			w.providers[channel].will(providers.Refused)
			w.becomes(w.sendJSON(push), "failed")
			w.refusedJSON(403, "no_such_address", push)
		}
		w.refusedJSON(400, "bad_address", `{"medium": "push", "to": "../../x", "text": "t"}`)
		w.refusedJSON(400, "bad_content", `{"medium": "push", "to": "a:b", "text": "t", "url": "javascript:alert(1)"}`)
	})
}

func TestAnInboxListsCountsAndMarks(t *testing.T) {
	story(t, setup{top: routeFor("inbox", "inbox"), suppliers: []supplied{inboxChannel}}, func(t *testing.T, w *world) {
		const user, box = `ann/"1" 张`, "/v1/inbox/ann%2F%221%22%20%E5%BC%A0"
		var ids []string
		for i := range 3 {
			ids = append(ids, w.delivered(w.sendJSON(fmt.Sprintf(`{"medium": "inbox", "to": %s, "subject": "s", "text": "text %d"}`, quote(user), i))))
		}
		w.delivered(w.sendJSON(`{"medium": "inbox", "to": "ann", "class": "otp", "text": "1234"}`))
		w.CutPower()
		unread := func() int64 { return w.api(200, http.MethodGet, box+"/unread", "").Get("unread").Int() }
		require.EqualValues(t, 3, unread())
		require.Equal(t, "[]", w.expect(200, w.API(bank.key, http.MethodGet, box, "")).Get("items").Raw)

		one := `{"ids": ["` + ids[2] + `"]}`
		require.Zero(t, w.expect(200, w.API(bank.key, http.MethodPost, box+"/read", one)).Get("marked").Int())
		for _, marked := range []int64{1, 0} {
			require.Equal(t, marked, w.api(200, http.MethodPost, box+"/read", one).Get("marked").Int())
		}
		page := w.api(200, http.MethodGet, box+"?limit=2", "")
		require.Equal(t, `[["text 2",true],["text 1",false]]`, page.Get("items.#.[text,read]").Raw)
		require.Equal(t, `["text 0"]`, w.api(200, http.MethodGet, box+"?cursor="+page.Get("next").Str, "").Get("items.#.text").Raw)
		require.EqualValues(t, 2, w.api(200, http.MethodPost, box+"/read", `{"all": true}`).Get("marked").Int())
		require.Zero(t, unread())

		require.Equal(t, `["1234"]`, w.api(200, http.MethodGet, "/v1/inbox/ann", "").Get("items.#.text").Raw)
		testkit.Advance(20 * time.Minute)
		require.Equal(t, "[]", w.api(200, http.MethodGet, "/v1/inbox/ann", "").Get("items").Raw, "a code stays only while it is valid")
	})
}
