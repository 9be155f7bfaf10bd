package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/tests/harness/nodetest"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/testkit"
)

type refusalsFound struct {
	Items []struct {
		Tenant, To, Via, Code string
		Count                 int
	}
	Gaps []struct{ Dropped, Unread int }
}

func (w *world) refusalsIn(answer nodetest.Answer) refusalsFound {
	w.t.Helper()
	require.Equal(w.t, http.StatusOK, answer.Status, "%s", answer.Body)
	var page struct{ Refusals refusalsFound }
	require.NoError(w.t, json.Unmarshal(answer.Body, &page))
	return page.Refusals
}

// wasRefused checks a customer's own search. Each record is written as "via code count".
func (w *world) wasRefused(c customer, address string, want ...string) refusalsFound {
	w.t.Helper()
	found := w.refusalsIn(w.API(c.key, http.MethodGet, "/v1/messages?address="+url.QueryEscape(address), ""))
	var got []string
	for _, r := range found.Items {
		got = append(got, fmt.Sprint(r.Via, " ", r.Code, " ", r.Count))
	}
	require.ElementsMatch(w.t, want, got, address)
	return found
}

func (w *world) optOut(number string) {
	w.t.Helper()
	require.Less(w.t, w.API(shop.key, http.MethodPost, "/v1/opt-outs", `{"numbers":["`+number+`"]}`).Status, 300)
}

func TestARefusedSubmitLeavesARecord(t *testing.T) {
	stories(t, everyDialect, setup{shop: "class: marketing, daily_quota: 1"}, func(t *testing.T, w *world) {
		tenant, via, others := w.bind(shop), dialect(w.in).Family(), phones(0, 2)
		w.optOut(phone)
		for _, to := range []string{phone, phone, others[0], others[1]} {
			_, err := tenant.SubmitText(shop.sender, to[1:], "hello")
			require.NoError(t, err)
		}
		w.wasRefused(shop, phone, via+" opted_out 2")
		w.wasRefused(shop, others[0])
		w.wasRefused(shop, others[1], via+" daily_quota 1")
		w.wasRefused(bank, phone)
	})
}

func TestOneRecipientOfASubmitIsRefused(t *testing.T) {
	stories(t, []string{"smpp", "cmpp3"}, setup{shop: "class: marketing"}, func(_ *testing.T, w *world) {
		tenant, via, other := w.bind(shop), dialect(w.in).Family(), phones(0, 1)[0]
		w.optOut(phone)
		submit := w.compose(tenant, "hello")[0]
		submit.To = [][]byte{[]byte(phone[1:]), []byte(other[1:])}
		w.offer(tenant, submit)
		if w.wasRefused(shop, phone, via+" opted_out 1"); dialect(w.in).Traits().PartialSubmit {
			w.wasRefused(shop, other)
		} else {
			w.wasRefused(shop, other, via+" refused_with_others 1")
		}
	})
}

func TestASessionsOwnRefusalsLeaveARecord(t *testing.T) {
	story(t, setup{}, func(t *testing.T, w *world) {
		_, err := w.bind(shop, as(protocol.Receiver)).SubmitText(shop.sender, phone, "hello")
		require.NoError(t, err)
		w.wasRefused(shop, phone, "smpp bound_to_receive 1")

		tenant := w.bind(bank)
		w.Faults.Fail(io.ErrClosedPipe)
		_, err = tenant.SubmitText(bank.sender, phone, "hello")
		require.NoError(t, err)
		w.Faults.Fail(nil)
		w.wasRefused(bank, phone, "smpp store_unavailable 1")
	})
}

func TestHTTPRefusalsLeaveARecord(t *testing.T) {
	story(t, setup{shop: "class: marketing, daily_quota: 2", bank: "suspended: true"}, func(t *testing.T, w *world) {
		to := phones(0, 5)
		send := func(path, body string, headers ...string) int {
			return w.API(shop.key, http.MethodPost, "/v1/messages"+path, body, headers...).Status
		}
		w.optOut(phone)
		send("/dry-run", `{"to":"`+phone+`","text":"hi"}`)
		require.Equal(t, http.StatusOK, w.Admin(http.MethodGet, "/admin/route?tenant=shop&to=8613800138000", "").Status)
		require.Empty(t, w.wasRefused(shop, phone).Gaps)

		for range 2 {
			require.Equal(t, http.StatusAccepted, send("", `{"to":["+86 138 0013 8000","`+to[0]+`"],"text":"hi"}`, "Idempotency-Key", "k"))
		}
		w.wasRefused(shop, phone, "http opted_out 1")
		w.wasRefused(shop, to[0])

		require.Equal(t, http.StatusBadRequest, send("", `{"messages":[{"to":"nobody","text":"hi"},{"to":"`+to[1]+`","text":"hi"}]}`))
		w.wasRefused(shop, to[1], "http refused_with_others 1")

		require.Equal(t, http.StatusAccepted, send("", `{"messages":[{"to":"`+to[2]+`","text":"hi"},{"to":"`+to[3]+`","text":"ho"}]}`))
		w.wasRefused(shop, to[2])
		w.wasRefused(shop, to[3], "http daily_quota 1")

		send("", `{"medium":"email","to":"Ann@Example.com","subject":"s","text":"hi"}`)
		w.wasRefused(shop, "ann@example.com", "http no_route 1")

		send("", `{"to":"`+to[4])
		require.Equal(t, []struct{ Dropped, Unread int }{{0, 1}}, w.wasRefused(shop, to[4]).Gaps)

		require.Equal(t, http.StatusForbidden, w.post(bank, draft{Text: "hi"}).Status)
		w.Restart()
		require.Empty(t, w.wasRefused(bank, phone, "http suspended 1").Gaps)
		w.post(bank, draft{Text: strings.Repeat("long ", 400)})
		require.Len(t, w.wasRefused(bank, to[4]).Gaps, 1)
	})
}

func TestKannelAndJasminRefusalsLeaveARecord(t *testing.T) {
	story(t, setup{shop: "class: marketing, daily_quota: 1", bank: "suspended: true"}, func(_ *testing.T, w *world) {
		to := phones(0, 3)
		both := func(c customer, number, more string) {
			query := "?username=" + c.login + "&password=" + c.password + "&to=" + number[1:] + more
			w.API("", http.MethodGet, "/cgi-bin/sendsms"+query+"&text=hi", "")
			w.API("", http.MethodGet, "/send"+query+"&content=hi", "")
		}
		w.optOut(phone)
		both(shop, phone, "")
		w.wasRefused(shop, phone, "kannel opted_out 1", "jasmin opted_out 1")
		both(shop, to[0], "")
		w.wasRefused(shop, to[0], "jasmin daily_quota 1")
		both(shop, to[1], "")
		w.wasRefused(shop, to[1], "kannel daily_quota 1", "jasmin daily_quota 1")
		w.API("", http.MethodGet, "/cgi-bin/sendsms?username=900001&password=shop-pw1&text=hi&mclass=9&to="+to[2][1:], "")
		w.wasRefused(shop, to[2], "kannel bad_request 1")

		both(customer{login: bank.login, password: "wrong"}, phone, "")
		both(bank, phone, "")
		w.wasRefused(bank, phone, "kannel suspended 1", "jasmin suspended 1")
	})
}

func TestAnUploadsRefusedRowsLeaveARecord(t *testing.T) {
	story(t, setup{shop: "class: marketing"}, func(t *testing.T, w *world) {
		w.optOut(phone)
		answer := w.API(shop.key, http.MethodPost, "/v1/uploads?name=list.csv", "phone\n+8613800138000\n+8613900000000\n", "Content-Type", "text/csv")
		var upload struct{ ID string }
		require.NoError(t, json.Unmarshal(answer.Body, &upload))
		step := func(name, body string) {
			answer := w.API(shop.key, http.MethodPost, "/v1/uploads/"+upload.ID+"/"+name, body)
			require.Less(t, answer.Status, 300, "%s", answer.Body)
			testkit.Advance(5 * time.Second)
		}
		step("preview", `{"text":"hi"}`)
		w.wasRefused(shop, phone)
		step("send", `{}`)
		w.wasRefused(shop, phone, "upload opted_out 1")
		w.wasRefused(shop, "+8613900000000")
	})
}

const viewerAndSupport = `admin: {tokens: [{name: v, role: viewer, token: viewer-token-0123456789}, {name: s, role: support, token: support-token-0123456789}]}`

func (w *world) searchAs(role, query string) nodetest.Answer {
	return w.Admin(http.MethodGet, "/admin/messages?"+query, "", "Authorization", "Bearer "+role+"-token-0123456789")
}

func TestOperatorsSeeEveryTenantsRefusalsMaskedByRole(t *testing.T) {
	story(t, setup{top: viewerAndSupport, shop: "suspended: true", bank: "suspended: true"}, func(t *testing.T, w *world) {
		w.post(shop, draft{Text: "hi"})
		w.post(bank, draft{Text: "hi"})
		testkit.Advance(2 * time.Second)
		w.CutPower()
		require.Len(t, w.refusalsIn(w.searchAs("support", "phone=8613800138000")).Items, 2)
		only := w.refusalsIn(w.searchAs("support", "phone=8613800138000&tenant=bank")).Items
		require.Len(t, only, 1)
		require.Equal(t, "bank "+phone, only[0].Tenant+" "+only[0].To)

		masked := w.searchAs("viewer", "phone=8613800138000")
		require.Len(t, w.refusalsIn(masked).Items, 2)
		require.NotContains(t, string(masked.Body), "13800138000")
		require.NotContains(t, string(w.searchAs("viewer", "tenant=shop").Body), "refusals")
	})
}
