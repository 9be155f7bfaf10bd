package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/testkit"
)

const (
	prepaidKeys  = "prepaid: true, prices: [{price: 0.05}]"
	helloToPhone = `{"to": "` + phone + `", "text": "Hello"}`
)

func (w *world) enter(status int, kind, body string) gjson.Result {
	w.t.Helper()
	return w.expect(status, w.Admin(http.MethodPost, "/admin/tenants/shop/"+kind, body))
}

func (w *world) payIn(amount, reference string) {
	w.t.Helper()
	w.enter(http.StatusOK, "top-ups", fmt.Sprintf(`{"amount": %q, "reference": %q}`, amount, reference))
}

// hasFunds requires the shop's balance once all is still, and that its statement ends in the same.
func (w *world) hasFunds(balance, reserved string) {
	w.t.Helper()
	testkit.Advance(1500 * time.Millisecond)
	want := fmt.Sprintf("[%q,%q]", balance, reserved)
	require.Equal(w.t, want, w.api(http.StatusOK, http.MethodGet, "/v1/balance", "").Get("[balance,reserved]").Raw)
	require.Equal(w.t, want, w.api(http.StatusOK, http.MethodGet, "/v1/statement", "").Get("[closing_balance,reserved]").Raw)
}

func (w *world) unpaid(body string) {
	w.t.Helper()
	w.refusedJSON(http.StatusPaymentRequired, "insufficient_balance", body)
}

func (w *world) balanceNotices() (all []string) {
	testkit.Advance(3 * time.Second)
	for _, call := range w.hook.Calls() {
		body := gjson.ParseBytes(call.Body)
		if kind, is := strings.CutPrefix(body.Get("type").Str, "balance."); is {
			all = append(all, kind+" "+body.Get("data.balance").Str)
		}
	}
	return all
}

func TestAPrepaidTenantSendsWhatItHasPaidForOnEveryHTTPRoute(t *testing.T) {
	story(t, setup{shop: prepaidKeys, bank: prepaidKeys}, func(t *testing.T, w *world) {
		jasminBalance := func() string {
			return string(w.API("", http.MethodGet, "/balance?username="+shop.login+"&password="+shop.password, "").Body)
		}
		w.unpaid(helloToPhone)
		require.Zero(t, w.tryCompat(shop, "", phone, "Hello"))
		require.JSONEq(t, `{"balance": 0.0, "sms_count": "ND"}`, jasminBalance())
		require.EqualValues(t, 3, w.metric("balance_refused_total"))

		w.payIn("1.00", "invoice-1")
		w.send("Hello")
		require.Equal(t, `["0.95","CNY"]`, w.api(http.StatusOK, http.MethodGet, "/v1/balance", "").Get("[balance,currency]").Raw)
		require.Equal(t, http.StatusPaymentRequired, w.post(bank, draft{Text: "Hello"}).Status, "another tenant's money")
		require.Equal(t, 2, w.tryCompat(shop, "", phone, "Hello"))
		for range 2 {
			w.expect(http.StatusAccepted, w.API(shop.key, http.MethodPost, "/v1/messages", helloToPhone, "Idempotency-Key", "once"))
		}
		w.hasFunds("0.8", "0")
		require.JSONEq(t, `{"balance": 0.8, "sms_count": "ND"}`, jasminBalance())

		batch := `{"text": "Hello", "to": ["` + strings.Join(phones(0, 17), `", "`) + `"]}`
		sent := w.api(http.StatusAccepted, http.MethodPost, "/v1/messages", batch)
		require.Len(t, sent.Get("messages.#.id").Array(), 16)
		require.Contains(t, sent.Get("rejected").Raw, "insufficient_balance")
		w.hasFunds("0", "0")
		require.Len(t, w.smsc.Submits(), 20)
	})
}

func TestABoundPrepaidTenantIsRefusedAtTheFirstPartThatItCannotPayFor(t *testing.T) {
	stories(t, everyDialect, setup{shop: prepaidKeys}, func(t *testing.T, w *world) {
		tenant, long := w.bind(shop), strings.Repeat("长", 150)
		overQuota := dialect(w.in).Status(protocol.Submit, protocol.QuotaExceeded)
		require.Equal(t, overQuota, w.offer(tenant, w.compose(tenant, "Hello")[0]).Status)
		w.payIn("0.1", "a")
		require.Equal(t, overQuota, w.offer(tenant, w.compose(tenant, long)[0]).Status)
		w.payIn("0.05", "b")
		w.receipts(tenant, protocol.Delivered, w.submitText(tenant, long)...)
		w.hasFunds("0", "0")
	})
}

func TestMoneyIsReservedAndThenChargedOrReleasedThroughALossOfPower(t *testing.T) {
	t.Parallel()
	for billOn, left := range map[string]string{"submit": "0.85", "delivery": "0.95"} {
		inWorld(t, setup{shop: prepaidKeys + ", bill_on: " + billOn, top: "messages: {receipt_timeout: 1m}"}, func(t *testing.T, w *world) {
			w.payIn("1", "a")
			w.down(0)
			w.sendMany(4, "transactional")
			w.sendAs(shop, draft{Text: "It expires", ValidFor: 10})
			cancelled := w.send("It is cancelled")
			w.CutPower()
			w.hasFunds("0.7", "0.3")
			w.api(http.StatusOK, http.MethodPost, "/v1/messages/"+cancelled+"/cancel", "")
			testkit.Advance(10 * time.Second)
			w.hasFunds("0.8", "0.2")
			w.script(testkit.Outcome{Status: w.meaning(protocol.Permanent)}, reports(testkit.Receipt{State: protocol.Undeliverable}), noReceipt)
			require.NoError(t, w.smsc.Up())
			w.events("shop", 6)
			w.CutPower()
			w.hasFunds(left, "0")
		})
	}
}

func TestAPrepaidMessageThatAsksForNoReceiptIsNotFree(t *testing.T) {
	story(t, setup{shop: prepaidKeys + ", bill_on: delivery"}, func(t *testing.T, w *world) {
		w.payIn("0.1", "a")
		require.Equal(t, 2, w.tryCompat(shop, "", phone, "Hello"))
		w.hasFunds("0", "0")
	})
}

func TestAPrepaidPlanHoldsWhatALateReceiptCanStillCost(t *testing.T) {
	s := planned("charge: each_step, steps: [{medium: sms, wait: 30s}, {medium: sms}]", "", "prepaid: true, bill_on: delivery")
	story(t, s, func(t *testing.T, w *world) {
		w.unpaid(`{"medium": "inbox", "to": "ann", "text": "Even what is free stops at zero"}`)
		w.payIn("0.05", "a")
		w.unpaid(codeToAnn)
		w.payIn("0.05", "b")
		w.smsc.OnSubmit(always(reports(testkit.Receipt{State: protocol.Delivered, Delay: 5 * time.Minute})))
		w.carriers[1].OnSubmit(always(testkit.Outcome{Status: w.meaning(protocol.Permanent)}))
		id := w.sendJSON(`{"plan": "code", "to": "` + phone + `", "text": "1234", "valid_for": 60}`)
		w.hasFunds("0", "0.1")
		w.becomes(id, "unknown")
		w.unpaid(codeToAnn)
		w.delivered(id)
		w.hasFunds("0.05", "0")
	})
}

func TestNothingIsFreeForWantOfAPriceNorAnsweredForWantOfMoney(t *testing.T) {
	s := setup{shop: `prepaid: true, prices: [{prefix: "86138", price: 0.05}]`, top: `keywords: [{tenant: shop, words: [HELP], answer: {text: Call us}}]`}
	story(t, s, func(t *testing.T, w *world) {
		w.phoneWrites(phone, shop.sender, "help")
		require.Empty(t, w.smsc.Submits())
		w.payIn("1", "a")
		w.refusedJSON(http.StatusForbidden, "no_price", `{"to": "+8613900139000", "text": "Hello"}`)
		w.phoneWrites(phone, shop.sender, "help")
		w.hasFunds("0.95", "0")
	})
}

func TestAMessageIsPaidForAsItsTenantStoodWhenItWasAccepted(t *testing.T) {
	story(t, setup{shop: "prices: [{price: 0.05}]"}, func(t *testing.T, w *world) {
		become := func(keys string) {
			w.shop = keys
			w.Reload(w.yaml())
		}
		w.down(0)
		ids := []string{w.send("on account")}
		require.Equal(t, "not_prepaid", w.enter(http.StatusConflict, "top-ups", `{"amount": "1", "reference": "a"}`).Get("code").Str)
		w.enter(http.StatusOK, "corrections", `{"amount": "1", "reference": "a", "note": "opening balance"}`)
		become(prepaidKeys)
		ids = append(ids, w.send("in yuan"))
		become(prepaidKeys + ", currency: EUR")
		w.unpaid(helloToPhone)
		w.payIn("2", "b")
		ids = append(ids, w.send("in euros"))
		become("currency: EUR, prices: [{price: 0.05}]")
		require.NoError(t, w.smsc.Up())
		w.allDelivered(ids...)
		w.hasFunds("1.95", "0")
		others := func() string {
			return w.api(http.StatusOK, http.MethodGet, "/v1/balance", "").Get("other_currencies").Raw
		}
		require.Equal(t, `[{"balance":"0.95","reserved":"0","currency":"CNY"}]`, others())
		require.Equal(t, "0.95", w.api(http.StatusOK, http.MethodGet, "/v1/statement?currency=cny", "").Get("closing_balance").Str)
		w.enter(http.StatusOK, "corrections", `{"amount": "-0.95", "currency": "CNY", "reference": "c", "note": "refunded"}`)
		require.Empty(t, others())
	})
}

func TestAnEntryCountsOnceAndABadOneIsRefusedByName(t *testing.T) {
	story(t, setup{shop: prepaidKeys}, func(t *testing.T, w *world) {
		first := w.enter(http.StatusOK, "top-ups", `{"amount": "1.00", "reference": "1001", "note": "bank transfer"}`)
		require.Equal(t, `["top_up","1",false,"1"]`, first.Get("[kind,amount,repeated,balance]").Raw)
		w.CutPower()
		for _, again := range []string{`{"amount": " 1.0 ", "reference": " 1001 ", "currency": "cny"}`, `{"amount": 1, "reference": 1001}`} {
			require.Equal(t, `[true,"1","bank transfer"]`, w.enter(http.StatusOK, "top-ups", again).Get("[repeated,balance,note]").Raw)
		}
		for _, bad := range []struct{ kind, fields, want string }{
			{"top-ups", `"amount": "2", "reference": "1001"`, "409 reference_reused reference"},
			{"corrections", `"amount": "1", "reference": "1001", "note": "n"`, "409 reference_reused reference"},
			{"top-ups", `"amount": "999999999999", "reference": "r"`, "409 balance_too_large amount"},
			{"top-ups", `"amount": "-1", "reference": "r"`, "400 bad_request amount"},
			{"top-ups", `"amount": "0.00", "reference": "r"`, "400 bad_request amount"},
			{"top-ups", `"amount": "1,000", "reference": "r"`, "400 bad_request amount"},
			{"top-ups", `"amount": "0.0000001", "reference": "r"`, "400 bad_request amount"},
			{"top-ups", `"amount": true, "reference": "r"`, "400 bad_request amount"},
			{"top-ups", `"amount": "1", "reference": " "`, "400 bad_request reference"},
			{"top-ups", `"amount": "1", "reference": "a\u0000b"`, "400 bad_request reference"},
			{"top-ups", `"amount": "1", "reference": "r", "currency": "EUR"`, "400 bad_request currency"},
			{"corrections", `"amount": "1", "reference": "r", "note": "n", "currency": "EUR"`, "400 bad_request currency"},
			{"corrections", `"amount": "-1", "reference": "r"`, "400 bad_request note"},
		} {
			p := gjson.ParseBytes(w.Admin(http.MethodPost, "/admin/tenants/shop/"+bad.kind, "{"+bad.fields+"}").Body)
			require.Equal(t, bad.want, fmt.Sprint(p.Get("status"), p.Get("code"), p.Get("field")), bad.fields)
		}
		w.expect(http.StatusNotFound, w.Admin(http.MethodPost, "/admin/tenants/nobody/top-ups", `{"amount": "1", "reference": "r"}`))
		w.enter(http.StatusOK, "corrections", `{"amount": "-1.5", "reference": "r", "note": "the transfer came back"}`)
		w.hasFunds("-0.5", "0")
		require.Equal(t, []string{"exhausted -0.5"}, w.balanceNotices())
		w.unpaid(helloToPhone)
		audit := w.expect(http.StatusOK, w.Admin(http.MethodGet, "/admin/audit", "")).Get(`items.#(what%"balance.*")#.detail`).Raw
		require.Equal(t, `["-1.5 CNY, reference r: the transfer came back","1 CNY, reference 1001: bank transfer"]`, audit)

		w.Reload(w.edited("name: shop", "name: store"))
		require.Equal(t, `[["store","-0.5","exhausted"]]`, w.expect(http.StatusOK, w.Admin(http.MethodGet, "/admin/balances", "")).Get("items.#.[tenant,balance,state]").Raw)
	})
}

func TestAStatementAddsUpAndAgreesWithUsage(t *testing.T) {
	story(t, setup{shop: prepaidKeys, top: "billing: {time_zone: Etc/GMT+1}", channel: "keepalive: {interval: 10m}"}, func(t *testing.T, w *world) {
		w.payIn("1", "first")
		w.sendMany(2, "transactional")
		testkit.Advance(time.Hour)
		w.enter(http.StatusOK, "corrections", `{"amount": "-0.1", "reference": "=1+1", "note": "-fee"}`)
		w.sendMany(3, "transactional")
		w.sendJSON(`{"to": "` + phone + `", "text": "Later", "send_at": "2000-01-03T00:00:00Z"}`)
		w.hasFunds("0.6", "0.05")
		statement := func(query, path string) string {
			return w.api(http.StatusOK, http.MethodGet, "/v1/statement?"+query, "").Get(path).Raw
		}
		const sums = "[opening_balance,top_ups,corrections,charged,reserved,closing_balance]"
		require.Equal(t, `["0","1","0","0.1","0","0.9"]`, statement("last_day=1999-12-31", sums))
		require.Equal(t, `["0.9","0","-0.1","0.15","0.05","0.6"]`, statement("", sums))
		require.Equal(t, `[]`, statement("", "entries.#.author"), "only operators see who")
		used := w.api(http.StatusOK, http.MethodGet, "/v1/usage?first_day=1999-12-01", "")
		require.Equal(t, used.Get("items.#.[day,charged_parts,charge]").Raw, statement("first_day=1999-12-01", "charges.#.[day,parts,amount]"))
		require.Equal(t, "\uFEFF"+`day,kind,reference,note,parts,amount,balance,currency
1999-12-31,opening,,,,,0,CNY
1999-12-31,top_up,first,,,1,1,CNY
1999-12-31,charge,,,2,-0.1,0.9,CNY
2000-01-01,correction,'=1+1,'-fee,,-0.1,0.8,CNY
2000-01-01,charge,,,3,-0.15,0.65,CNY
2000-01-01,reserved,,,,-0.05,0.6,CNY
2000-01-01,closing,,,,,0.6,CNY
`, string(w.API(shop.key, http.MethodGet, "/v1/statement?first_day=1999-12-31&format=csv", "").Body))
		operators := w.expect(http.StatusOK, w.Admin(http.MethodGet, "/admin/tenants/shop/statement", ""))
		require.NotEmpty(t, operators.Get("entries.0.author").Str)
		require.Equal(t, `["0",[]]`, w.expect(http.StatusOK, w.API(bank.key, http.MethodGet, "/v1/statement", "")).Get("[closing_balance,entries]").Raw)
	})
}

func TestEachFallOfABalanceIsToldOnce(t *testing.T) {
	story(t, setup{shop: prepaidKeys + ", low_balance: 0.2"}, func(t *testing.T, w *world) {
		w.unpaid(helloToPhone)
		w.payIn("0.28", "a")
		w.send("down to 0.23")
		require.Empty(t, w.balanceNotices(), "a balance that starts at zero has not fallen")
		w.send("down to 0.18")
		require.Equal(t, []string{"low 0.18"}, w.balanceNotices())
		w.CutPower()
		w.sendMany(3, "transactional")
		for range 2 {
			w.unpaid(helloToPhone)
			testkit.Advance(2 * time.Minute)
			w.CutPower()
		}
		require.Equal(t, []string{"low 0.18", "exhausted 0.03"}, w.balanceNotices())
		require.Equal(t, "exhausted", w.api(http.StatusOK, http.MethodGet, "/v1/balance", "").Get("state").Str)

		w.payIn("0.27", "b")
		w.send("down to 0.25")
		w.send("down to 0.2")
		// The power goes before the next look at the balance.
		w.sendMany(4, "transactional")
		w.CutPower()
		require.ElementsMatch(t, []string{"low 0", "exhausted 0"}, w.balanceNotices()[2:])
	})
}
