package e2e

import (
	"cmp"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/shortwire-sms/shortwire/internal/lab/providers"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/testkit"
	"github.com/stretchr/testify/require"
)

const (
	codeToAnn = `{"plan": "code", "to": "+8613800138000", "addresses": {"email": "ann@example.com"}, "subject": "Code", "text": "Your code is 1234"}`
	smsPrices = "prices: [{price: 0.05}, {medium: email, price: 0.01}, {medium: inbox, price: 0}]"
)

// planned has the carriers a and b, in that order, then mail and an inbox.
func planned(plan, top, shop string) setup {
	return setup{
		channels: []channel{{keys: "prices: [{price: 0.03}]"}, {keys: "prices: [{price: 0.04}]"}}, suppliers: []supplied{mailChannel(bouncePort), inboxChannel},
		shop: "sees_suppliers: true, " + smsPrices + ", " + shop,
		top: top + "\nplans: [{name: code, " + cmp.Or(plan, "steps: [{medium: sms, wait: 30s}, {medium: sms, wait: 30s}, {medium: email}]") + "}]\n" +
			"routes: [{channels: [a, {name: b, tier: 2}]}, {match: {medium: email}, channels: [mail]}, {match: {medium: inbox}, channels: [inbox]}]",
	}
}

func (w *world) neverReport() {
	for _, carrier := range w.carriers {
		carrier.OnSubmit(always(testkit.Outcome{NoReceipt: true}))
	}
}

// reached counts what a, b and the mail server have had.
func (w *world) reached() []int {
	testkit.Advance(10 * time.Millisecond)
	return []int{len(w.carriers[0].Submits()), len(w.carriers[1].Submits()), len(w.providers["mail"].Messages())}
}

func TestEachStepBeginsAtItsTimeThroughALossOfPower(t *testing.T) {
	story(t, planned("", "", ""), func(t *testing.T, w *world) {
		w.neverReport()
		began, id := time.Now(), w.sendJSON(codeToAnn)
		for _, moment := range []struct {
			after time.Duration
			want  []int
		}{{29 * time.Second, []int{1, 0, 0}}, {30500 * time.Millisecond, []int{1, 1, 0}}, {59 * time.Second, []int{1, 1, 0}}, {60500 * time.Millisecond, []int{1, 1, 1}}} {
			testkit.Advance(time.Until(began.Add(moment.after)))
			require.Equal(t, moment.want, w.reached(), moment.after)
			if moment.want[1] > moment.want[2] {
				w.CutPower()
			}
		}
		w.delivered(id)
		require.Equal(t, []string{"message.delivered delivered email"}, w.heard())
		w.shows(id, "[price,possible_duplicate,steps.#.charged,attempts.#.channel,attempts.#.cost]", `["0.06",false,[true,false,true],["a","b","mail"],[]]`)
		require.Equal(t, `["0.03","0.04"]`, w.expect(200, w.Admin(http.MethodGet, "/admin/messages/"+id, "")).Get("attempts.#.cost").Raw)
		require.Equal(t, `[["sms",1,1,0,"0.05"],["email",0,0,0,"0.01"]]`, w.api(200, http.MethodGet, "/v1/usage", "").Get("items.#.[medium,accepted,delivered,pending,charge]").Raw)
		for _, address := range []string{"ann@example.com", "%2B8613800138000"} {
			require.Equal(t, id, w.api(200, http.MethodGet, "/v1/messages?address="+address, "").Get("items.0.id").Str)
		}
	})
}

func TestASuccessEndsAPlanAndAFailureAdvancesItAtOnce(t *testing.T) {
	story(t, planned("", "", ""), func(t *testing.T, w *world) {
		id := w.delivered(w.sendJSON(codeToAnn))
		testkit.Advance(2 * time.Minute)
		require.Equal(t, []int{1, 0, 0}, w.reached())
		w.shows(id, "[price,steps.#.state]", `["0.05",["started","unused","unused"]]`)

		w.carriers[0].OnSubmit(always(reports(testkit.Receipt{State: protocol.Undeliverable})))
		w.carriers[1].OnSubmit(always(testkit.Outcome{Status: w.code(protocol.BadRecipient)}))
		w.sendJSON(codeToAnn)
		testkit.Advance(200 * time.Millisecond)
		require.Equal(t, []int{2, 1, 1}, w.reached())
	})
}

func TestAStepWithNoAddressOrABarredOneIsSkipped(t *testing.T) {
	story(t, planned("", "", ""), func(t *testing.T, w *world) {
		w.shows(w.sendJSON(`{"plan": "code", "to": "+8613800138000", "text": "t"}`), "steps.#.medium", `["sms","sms"]`)
		w.shows(w.sendJSON(`{"plan": "code", "to": "ann@example.com", "text": "t"}`), "[to,steps.#.medium]", `["ann@example.com",["email"]]`)
		w.shows(w.sendJSON(`{"plan": " code ", "addresses": {"email": "ann@example.com"}, "text": "t"}`), "steps.#.medium", `["email"]`)

		w.expect(200, w.Admin(http.MethodPost, "/admin/lists/blocked/add", "+8613800138000\n", "Content-Type", "text/csv"))
		w.shows(w.delivered(w.sendJSON(codeToAnn)), "attempts.#.channel", `["mail"]`)
		w.refusedJSON(403, "blocked", `{"plan": "code", "to": "+8613800138000", "text": "t"}`)
		w.refusedJSON(400, "bad_address", `{"plan": "code", "to": "+8613800138001", "addresses": {"email": "ann"}, "text": "t"}`)
		w.refusedJSON(400, "bad_request", `{"plan": "code", "to": ["+8613800138001", "+8613800138002"], "addresses": {"email": "ann@example.com"}, "text": "t"}`)
		w.refusedJSON(400, "no_such_plan", `{"plan": "other", "to": "+8613800138001", "text": "t"}`)
	})
}

func TestATenantStopsAPlanOnceTheCodeIsUsed(t *testing.T) {
	story(t, planned("", "", ""), func(t *testing.T, w *world) {
		w.carriers[0].OnSubmit(always(reports(testkit.Receipt{State: protocol.Delivered, Delay: 90 * time.Second})))
		id := w.sendJSON(codeToAnn)
		testkit.Advance(10 * time.Second)
		w.expect(http.StatusNotFound, w.API(bank.key, http.MethodPost, "/v1/messages/"+id+"/stop", ""))
		for range 2 {
			require.True(t, w.api(200, http.MethodPost, "/v1/messages/"+id+"/stop", "").Get("stopped").Bool())
		}
		w.CutPower()
		w.delivered(id)
		require.Equal(t, []int{1, 0, 0}, w.reached())
	})
}

func TestALateReceiptCorrectsTheRecordOfAPlan(t *testing.T) {
	s := planned("steps: [{medium: sms, wait: 30s}, {medium: email}]", "messages: {bounce_wait: 10s}", "bill_on: delivery")
	story(t, s, func(t *testing.T, w *world) {
		w.carriers[0].OnSubmit(always(reports(testkit.Receipt{State: protocol.Delivered, Delay: 2 * time.Minute})))
		w.providers["mail"].will(providers.Unreported)
		id := w.sendJSON(codeToAnn)
		testkit.Advance(time.Minute)
		w.shows(id, "[status,final,price]", `["sent",true,"0.01"]`)
		w.shows(w.delivered(id), "[medium,price]", `["sms","0.06"]`)
		require.Equal(t, []string{"message.sent sent email", "message.corrected delivered sms"}, w.heard())
	})
}

func TestAClassesPlanGivesABoundTenantASecondChannel(t *testing.T) {
	t.Parallel()
	for _, in := range []string{"smpp", "cmpp3"} {
		t.Run(in, func(t *testing.T) {
			s := planned("", "classes: {transactional: {plan: code}}", "")
			s.in = in
			story(t, s, func(t *testing.T, w *world) {
				w.carriers[0].OnSubmit(always(testkit.Outcome{NoReceipt: true}))
				tenant := w.bind(shop)
				ids := append(w.submitText(tenant, "short"), w.submitText(tenant, strings.Repeat("long ", 40))...)
				testkit.Advance(31 * time.Second)
				w.receipts(tenant, protocol.Delivered, ids...)
				require.Equal(t, []int{3, 3, 0}, w.reached())
				require.Equal(t, "0.15", w.api(200, http.MethodGet, "/v1/usage", "").Get("items.0.charge").Str, "it pays once for the medium")
				w.shows(w.sendJSON(`{"medium": "sms", "to": "+8613800138000", "text": "t"}`), "plan", "")
			})
		})
	}
}

func TestATemplatesPlanIsItsMessagesDefault(t *testing.T) {
	story(t, planned("", "", ""), func(t *testing.T, w *world) {
		w.api(400, http.MethodPost, "/v1/templates", `{"name": "x", "text": "t", "plan": "other"}`)
		w.register(`{"name": "code", "class": "otp", "text": "Code {code}", "plan": "code"}`, "")
		w.neverReport()
		w.delivered(w.sendJSON(`{"template": "code", "variables": {"code": "1"}, "to": "+8613800138000", "addresses": {"email": "ann@example.com"}}`))
		require.Equal(t, "Code 1", w.requests("mail", 1)[0].Text)
	})
}

func TestTheCheapestMediumWithAnAddressGoesFirstAndMayWaitToBeRead(t *testing.T) {
	plan := "strategy: cheapest, steps: [{medium: sms, wait: 1m}, {medium: email, wait: 1m}, {medium: inbox, until: read, wait: 1m}]"
	story(t, planned(plan, "", ""), func(t *testing.T, w *world) {
		const toAll = `{"plan": "code", "to": "+8613800138000", "addresses": {"email": "ann@example.com", "inbox": "ann"}, "text": "t"}`
		quoted := w.api(200, http.MethodPost, "/v1/messages/dry-run", toAll)
		require.Equal(t, `["0.06",["inbox","email","sms"]]`, quoted.Get("[price,messages.0.steps.#.medium]").Raw)
		w.shows(w.sendJSON(`{"plan": "code", "to": "+8613800138000", "text": "t"}`), "steps.#.medium", `["sms"]`)

		read, unread := w.sendJSON(toAll), w.sendJSON(toAll)
		testkit.Advance(30 * time.Second)
		w.api(200, http.MethodPost, "/v1/inbox/ann/read", `{"ids": ["`+read+`"]}`)
		testkit.Advance(5 * time.Minute)
		w.shows(read, "[status,final,attempts.#.medium]", `["delivered",true,["inbox"]]`)
		w.shows(unread, "[status,final,attempts.#.medium]", `["delivered",true,["inbox","email"]]`)
	})
}

func TestAPlanReservesTheMostThatItCanCostAndReleasesTheRest(t *testing.T) {
	story(t, planned("charge: each_step, steps: [{medium: sms, wait: 30s}, {medium: sms}]", "", "credit_limit: 0.15"), func(t *testing.T, w *world) {
		w.carriers[0].OnSubmit(always(reports(testkit.Receipt{State: protocol.Delivered, Delay: 5 * time.Second})))
		id := w.sendJSON(codeToAnn)
		w.refusedJSON(429, "credit_limit", codeToAnn)
		w.delivered(id)
		w.delivered(w.sendJSON(codeToAnn))
		w.refusedJSON(429, "credit_limit", codeToAnn)
	})
}

func TestAStepMovesOnThoughItsCarrierIsDownOrDoesNotAnswer(t *testing.T) {
	story(t, planned("steps: [{medium: sms, wait: 10s}, {medium: email}]", "", ""), func(t *testing.T, w *world) {
		w.carriers[0].OnSubmit(always(testkit.Outcome{Delay: 40 * time.Second, NoReceipt: true}))
		w.sendJSON(codeToAnn)
		testkit.Advance(10500 * time.Millisecond)
		require.Equal(t, []int{1, 0, 1}, w.reached())

		for _, carrier := range w.carriers {
			carrier.Close()
		}
		testkit.Advance(time.Second)
		w.shows(w.delivered(w.sendJSON(codeToAnn)), "[price,steps.#.state]", `["0.01",["skipped","started"]]`)
	})
}
