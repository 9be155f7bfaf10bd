package e2e

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/shortwire-sms/shortwire/internal/lab/providers"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/testkit"
	"github.com/stretchr/testify/require"
)

var smsProviders = []string{"aliyun", "tencent", "twilio", "http", "kannel", "jasmin", "vonage"}

const note = `{"name": "note", "class": "transactional", "text": "Note: {words}.", "types": {"words": "any"}}`

// withEachProvider runs a story in which the provider web comes first, and the carrier a is its backup.
func withEachProvider(t *testing.T, test func(t *testing.T, w *world, send func() string)) {
	t.Parallel()
	for _, name := range smsProviders {
		t.Run(name, func(t *testing.T) {
			s := setup{top: "routes: [{channels: [web, {name: a, tier: 2}]}]", shop: "sees_suppliers: true", suppliers: []supplied{{name: "web", protocol: name}}}
			story(t, s, func(t *testing.T, w *world) {
				if name == "aliyun" || name == "tencent" {
					w.register(note, `{"channel": "web", "id": "T1"}`)
				}
				test(t, w, func() string { return w.send("Note: " + awkward + ".") })
			})
		})
	}
}

func TestAProviderGetsTheTextAsItIsAndItsReceiptsComeBack(t *testing.T) {
	withEachProvider(t, func(t *testing.T, w *world, send func() string) {
		w.becomes(send(), "delivered")
		got := w.requests("web", 1)[0]
		require.Contains(t, got.To, phone[len(phone)-11:])
		if got.Template == "" {
			require.Equal(t, "Note: "+awkward+".", got.Text)
		} else {
			require.Equal(t, []string{awkward}, slices.Collect(maps.Values(got.Variables)))
		}

		w.providers["web"].will(providers.Undelivered)
		w.becomes(send(), "failed")
		w.providers["web"].will(providers.Throttled, providers.Throttled)
		w.shows(w.delivered(send()), "attempts.#.channel", `["web"]`)
		w.providers["web"].will(providers.Refused)
		w.becomes(send(), "failed")
		require.Empty(t, w.smsc.Submits(), "a refusal for good is not tried elsewhere")
	})
}

func (w *world) delivered(id string) string {
	w.t.Helper()
	w.becomes(id, "delivered")
	return id
}

func TestARequestThatWasWrittenAndNotAnsweredIsInDoubt(t *testing.T) {
	withEachProvider(t, func(t *testing.T, w *world, send func() string) {
		p := w.providers["web"]
		p.will(providers.Unanswered)
		r := w.becomes(send(), "delivered")
		// A provider that repeats our reference settles the doubt before a second try.
		settled := slices.Contains([]string{"aliyun", "twilio", "kannel"}, p.Protocol)
		require.Equal(t, !settled, r.PossibleDuplicate)
		require.Equal(t, settled, len(p.Messages()) == 1)
	})
}

func TestAProvidersReplyReachesItsTenantOnce(t *testing.T) {
	withEachProvider(t, func(t *testing.T, w *world, _ func() string) {
		for range 2 {
			require.NoError(t, w.providers["web"].Reply("77", phone, shop.sender, awkward))
		}
		reply := w.events("shop", 1)[0]
		require.Equal(t, []string{"received", phone, awkward}, []string{reply.Status, reply.From, reply.Text})
	})
}

func TestAProviderThatIsDownOrRefusesTheLoginLeavesItsMessagesToTheBackup(t *testing.T) {
	withEachProvider(t, func(t *testing.T, w *world, send func() string) {
		right := w.yaml()
		w.Reload(strings.Replace(right, "login: "+providers.Login+", password: "+providers.Password, "login: other, password: wrong", 1))
		w.shows(w.delivered(send()), "attempts.@reverse.0.channel", `"a"`)

		w.RestartWith(right)
		w.providers["web"].Close()
		id := w.delivered(send())
		w.shows(id, "[attempts.#.channel,possible_duplicate]", `[["a"],false]`)
	})
}

func TestALimitForOnePhoneReroutesAndSlowsNobodyElse(t *testing.T) {
	s := setup{top: "routes: [{channels: [web, {name: a, tier: 2}]}]", shop: "sees_suppliers: true", suppliers: []supplied{{name: "web", protocol: "aliyun"}}}
	story(t, s, func(t *testing.T, w *world) {
		w.register(note, `{"channel": "web", "id": "T1"}`)
		w.providers["web"].will(slices.Repeat([]providers.Fate{providers.PhoneLimited}, 60)...)
		w.sendAs(shop, draft{To: phones(0, 100), Text: "Note: hello."})
		w.requests("web", 100)
		require.Len(t, w.smsc.Submits(), 60)
	})
}

func TestTextThatMatchesNoTemplateSkipsTheSuppliersThatNeedOne(t *testing.T) {
	s := setup{in: "cmpp3", top: "routes: [{match: {tenant: [bank]}, channels: [web]}, {channels: [web, {name: a, tier: 2}]}]", suppliers: []supplied{{name: "web", protocol: "tencent"}}}
	story(t, s, func(t *testing.T, w *world) {
		w.register(`{"name": "code", "text": "您的验证码是{code}，{minutes}分钟内有效。"}`, `{"channel": "web", "id": " 42 ", "variables": {"1": "minutes", "2": "code"}}`)
		tenant := w.bind(shop)
		w.receipts(tenant, protocol.Delivered, w.submitText(tenant, "【短线】您的验证码是7301，5分钟内有效。")...)
		got := w.requests("web", 1)[0]
		require.Equal(t, []string{"短线", "42", "5", "7301"}, []string{got.From, got.Template, got.Variables["1"], got.Variables["2"]})

		w.delivered(w.send("Something else"))
		w.requests("web", 1)
		refusal := w.expect(http.StatusUnprocessableEntity, w.post(bank, draft{Text: "您的验证码是7301，5分钟内有效。"}))
		require.Equal(t, "template_not_registered", refusal.Get("code").Str, "another tenant's template is not its own")
		require.False(t, w.api(http.StatusOK, http.MethodGet, "/v1/templates/code", "").Get("suppliers").Exists())
		require.NotContains(t, w.api(http.StatusOK, http.MethodGet, "/v1/templates", "").Raw, "web")
	})
}

func TestACallbackIsVerifiedAndStoredBeforeItIsAnswered(t *testing.T) {
	story(t, setup{top: "routes: [{channels: [web]}]", suppliers: []supplied{{name: "web", protocol: "twilio"}}}, func(t *testing.T, w *world) {
		p := w.providers["web"]
		p.will(providers.Unreported)
		id := w.send("hello")
		forged := "MessageStatus=delivered&MessageSid=SM" + w.requests("web", 1)[0].ID
		w.expect(http.StatusNotFound, w.API("", http.MethodPost, "/callbacks/a-guess", forged))
		w.expect(http.StatusForbidden, w.API("", http.MethodPost, "/callbacks/a-callback-secret-of-web", forged, "X-Twilio-Signature", "AAAA"))
		w.shows(id, "status", `"sent"`)
		require.Equal(t, callbackOf("web"), w.expect(http.StatusOK, w.Admin(http.MethodGet, "/admin/callbacks", "")).Get("items.0.url").Str)

		id = w.send("again")
		testkit.Advance(receiptDelay / 2)
		w.Faults.Fail(io.ErrClosedPipe)
		testkit.Advance(3 * receiptDelay)
		require.EqualValues(t, 1, p.Counts().Owed)
		w.CutPower()
		testkit.Eventually(t, time.Minute, "the receipt to be acknowledged", func() bool { return p.Counts().Owed == 0 })
		w.CutPower()
		w.shows(id, "status", `"delivered"`)
	})
}

func TestASuppliersAccountHasAWindowARateAndAPlaceInTheTree(t *testing.T) {
	story(t, setup{top: "routes: [{channels: [web]}]", suppliers: []supplied{{name: "web", protocol: "http"}}}, func(t *testing.T, w *world) {
		w.Reload(strings.Replace(w.yaml(), "login: "+providers.Login, "rate: 10, login: "+providers.Login, 1))
		w.sendMany(100, "marketing")
		testkit.Advance(2 * time.Second)
		w.sendAs(shop, draft{Text: "a code", Class: "otp"})
		testkit.Advance(time.Second)
		got := w.providers["web"].Messages()
		require.InDelta(t, 30, len(got), 11)
		require.True(t, slices.ContainsFunc(got, func(m providers.Message) bool { return m.Text == "a code" }), "a code overtakes")

		tree := w.expect(http.StatusOK, w.Admin(http.MethodGet, "/debug/actors", ""))
		require.Equal(t, `["account","bound"]`, tree.Get(`children.#(name=="web").children.0.[kind,children.0.state]`).Raw, tree.Raw)
		require.Contains(t, w.metrics(), `channel="web"`)
		require.NotContains(t, w.Log()+tree.Raw+w.metrics(), providers.Password)
	})
}

func TestABadAnswerHarmsOnlyItsOwnAccount(t *testing.T) {
	t.Parallel()
	for name, answer := range map[string]http.HandlerFunc{
		"endless": func(w http.ResponseWriter, _ *http.Request) {
			for range 64 {
				_, _ = w.Write(make([]byte, 64<<10))
			}
		},
		"slow":      func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body); <-r.Context().Done() },
		"malformed": func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>\x00{") },
	} {
		t.Run(name, func(t *testing.T) {
			bad := supplied{channel: `{name: bad, protocol: twilio, address: "http://127.0.0.1:12999", window: 2, accounts: [{name: main, login: AC, password: x}]}`}
			s := setup{top: "routes: [{match: {tenant: [shop]}, channels: [bad]}, {channels: [web]}]", suppliers: []supplied{bad, {name: "web", protocol: "twilio"}}}
			story(t, s, func(t *testing.T, w *world) {
				listener, err := w.net.Listen("tcp", "127.0.0.1:12999")
				require.NoError(t, err)
				server := &http.Server{Handler: answer}
				go func() { _ = server.Serve(listener) }()
				defer server.Close()

				id := w.send("hello")
				testkit.Advance(20 * time.Second)
				w.sendAs(bank, draft{Text: "hello"})
				w.requests("web", 1)
				testkit.Advance(5 * time.Minute)
				w.shows(id, "[status,reason_code]", `["unknown","no_answer"]`)
			})
		})
	}
}

func TestReceiptsArePolledForAndAPollThatFailsIsMadeAgain(t *testing.T) {
	const channel = `{name: web, protocol: http, address: "http://127.0.0.1:12999", accounts: [{name: main, password: key}], options: {
  request: {path: /send, form: {text: "{{.Text}}"}}, answer: {id: body}, poll: {every: 10s, request: {path: /reports, query: {key: "{{.Password}}"}}},
  receipts: {each: "json:reports", id: "json:id", status: "json:state", states: {OK: delivered, "*": failed}}}}`
	story(t, setup{top: "routes: [{channels: [web]}]", suppliers: []supplied{{channel: channel}}}, func(t *testing.T, w *world) {
		var sent, polls atomic.Int32
		listener, err := w.net.Listen("tcp", "127.0.0.1:12999")
		require.NoError(t, err)
		server := &http.Server{Handler: http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
			switch {
			case r.URL.Path == "/send":
				fmt.Fprint(out, sent.Add(1))
			case r.FormValue("key") != "key" || sent.Load() < 2 || polls.Add(1) == 1:
				out.WriteHeader(http.StatusBadGateway)
			case polls.Load() == 2:
				fmt.Fprint(out, `{"reports": [{"id": 2, "state": "GONE"}, {"id": 1, "state": "OK"}]}`)
			}
		})}
		go func() { _ = server.Serve(listener) }()
		defer server.Close()

		first := w.send("one")
		w.becomes(first, "sent")
		second := w.send("two")
		testkit.Advance(time.Minute)
		w.becomes(first, "delivered")
		w.becomes(second, "failed")
	})
}
