package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/tests/harness/nodetest"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/rig"
	"github.com/shortwire-sms/shortwire/testkit"
)

// edited is the world's file with each old text replaced by the new one after it.
func (w *world) edited(pairs ...string) string {
	return strings.NewReplacer(pairs...).Replace(w.yaml())
}

// without leaves a tenant out of a file.
func without(file, tenant string) string {
	var kept strings.Builder
	for line := range strings.Lines(file) {
		if !strings.HasPrefix(line, "- {name: "+tenant+",") {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

// atReloadAndStart runs a story with each way to apply a file.
func atReloadAndStart(t *testing.T, s setup, test func(t *testing.T, w *world, apply func(string))) {
	t.Parallel()
	t.Run("reload", func(t *testing.T) { story(t, s, func(t *testing.T, w *world) { test(t, w, w.Reload) }) })
	t.Run("start", func(t *testing.T) { story(t, s, func(t *testing.T, w *world) { test(t, w, w.RestartWith) }) })
}

func (w *world) adminText(path string) string {
	w.t.Helper()
	answer := w.Admin(http.MethodGet, path, "")
	require.Equal(w.t, http.StatusOK, answer.Status, "%s", answer.Body)
	return string(answer.Body)
}

func (w *world) listed(key string) int {
	w.t.Helper()
	answer := w.API(key, http.MethodGet, "/v1/messages", "")
	require.Equal(w.t, http.StatusOK, answer.Status, "%s", answer.Body)
	var page struct{ Items []json.RawMessage }
	require.NoError(w.t, json.Unmarshal(answer.Body, &page))
	return len(page.Items)
}

var lateReceipts = setup{carrier: testkit.CarrierConfig{ReceiptDelay: time.Minute}}

func TestReceiptsMatchAfterARename(t *testing.T) {
	for what, edit := range map[string][]string{
		"channel": {"{name: a,", "{name: mobile,"},
		"account": {"{name: main,", "{name: first,"},
		"tenant":  {"{name: shop,", "{name: store,"},
		"all":     {"{name: a,", "{name: mobile,", "{name: main,", "{name: first,", "{name: shop,", "{name: store,"},
	} {
		t.Run(what, func(t *testing.T) {
			atReloadAndStart(t, lateReceipts, func(t *testing.T, w *world, apply func(string)) {
				ids := w.sendMany(100, "transactional")
				testkit.Advance(time.Second)
				apply(w.edited(edit...))
				w.allDelivered(ids...)
				assert.NotZero(t, w.listed(shop.key))
				shown := w.adminText("/admin/messages/"+ids[0]) + w.adminText("/admin/usage") + w.adminText("/debug/actors") + w.metrics()
				for i := 0; i < len(edit); i += 2 {
					name := func(text string) string { return `"` + strings.Trim(strings.TrimPrefix(text, "{name: "), ",") + `"` }
					assert.Contains(t, shown, name(edit[i+1]))
					assert.NotContains(t, shown, name(edit[i]))
				}
			})
		})
	}
}

func TestChannelsThatSwapNamesKeepTheirReceipts(t *testing.T) {
	s := twoChannels(seventyThirty)
	s.carrier = lateReceipts.carrier
	atReloadAndStart(t, s, func(t *testing.T, w *world, apply func(string)) {
		ids := w.sendMany(100, "transactional")
		testkit.Advance(time.Second)
		apply(w.edited("- {name: a,", "- {name: b,", "- {name: b,", "- {name: a,"))
		w.allDelivered(ids...)
	})
}

func TestAnAccountThatMovesToAnotherChannelKeepsItsReceiptsAndItsLimit(t *testing.T) {
	s := lateReceipts
	s.account = "connections: 2}, {name: spare, login: spare, password: x, classes: [otp]"
	story(t, s, func(t *testing.T, w *world) {
		ids := w.sendMany(50, "transactional")
		testkit.Advance(time.Second)
		w.Reload(w.edited("{name: main, login: "+carrierLogin+", password: "+carrierPassword+", connections: 2}, ", "") +
			fmt.Sprintf("- {name: own, protocol: smpp, address: %q, accounts: [{name: only, login: %s, password: %s, connections: 2}]}\nroutes: [{channels: [{name: own}]}]\n",
				carrierAddress(0), carrierLogin, carrierPassword))
		w.allDelivered(ids...)
		now, peak := w.smsc.Connections(carrierLogin)
		assert.Equal(t, []int{2, 2}, []int{now, peak})
	})
}

func TestARenamedAccountKeepsItsConnections(t *testing.T) {
	story(t, setup{account: "connections: 2"}, func(t *testing.T, w *world) {
		w.smsc.OnSubmit(always(testkit.Outcome{Delay: 20 * time.Second}))
		ids := w.sendMany(20, "transactional")
		testkit.Advance(time.Second)
		w.Reload(w.edited("{name: main,", "{name: first,", "{name: a,", "{name: mobile,"))
		w.allDelivered(ids...)
		assert.Equal(t, 2.0, w.metric("sessions", `state="bound"`, `channel="mobile"`, `account="first"`))
		require.Equal(t, http.StatusOK, w.Admin(http.MethodPost, "/admin/trace", `{"channel": "mobile", "account": "first"}`).Status)
		assert.Len(t, w.smsc.Logins(), 2)
		assert.Len(t, w.smsc.Submits(), 20)
	})
}

func TestOverridesAndListsFollowARename(t *testing.T) {
	s := twoChannels("match: {tenant: [shop]}, " + seventyThirty)
	atReloadAndStart(t, s, func(t *testing.T, w *world, apply func(string)) {
		require.Equal(t, http.StatusNoContent, w.Admin(http.MethodPut, "/admin/routes/all/weights/a", `{"weight": 0}`).Status)
		require.Less(t, w.API(shop.key, http.MethodPost, "/v1/opt-outs", `{"numbers": ["`+phone+`"]}`).Status, 300)
		apply(w.edited("name: all", "name: every", "name: a,", "name: mobile,", "{name: shop,", "{name: store,", "[shop]", "[store]"))
		testkit.Advance(time.Second)
		assert.Equal(t, []float64{0, 100}, w.shares(50))
		assert.Contains(t, w.adminText("/admin/overrides"), `"channel":"mobile","route":"every"`)
		assert.Contains(t, w.adminText("/admin/routes"), `"actual_messages":50`)
		assert.Equal(t, 50.0, w.metric("route_messages_total", `route="every"`))
		assert.Contains(t, w.adminText("/admin/route?tenant=store&to=8613900000000"), `"outcome":"leaves"`)
		assert.Contains(t, w.adminText("/admin/lists/opt-outs?tenant=store"), phone)
		require.Equal(t, http.StatusNoContent, w.Admin(http.MethodDelete, "/admin/routes/every/weights/mobile", "").Status)
		assert.NotContains(t, w.adminText("/admin/overrides"), "mobile")
		assert.Contains(t, w.adminText("/admin/audit"), "every/mobile")
		assert.Equal(t, http.StatusForbidden, w.post(shop, draft{Text: "sale", Class: "marketing"}).Status)
	})
}

func TestWhatCannotBeToldApartIsRefusedByName(t *testing.T) {
	story(t, twoChannels(seventyThirty), func(t *testing.T, w *world) {
		err := w.Apply(rig.Parse(t, w.edited("name: a,", "name: x,", "name: b,", "name: y,", "127.0.0.1:1200", "127.0.0.2:1200")))
		require.ErrorContains(t, err, "account x/main has the protocol and login of a/main and b/main")
		err = w.Apply(rig.Parse(t, w.edited("{name: shop,", "{name: store,", shop.key, "another-key-0123456789", shop.password, "other-pw")))
		require.ErrorContains(t, err, "formerly: shop")
		w.allDelivered(w.send("nothing has changed"))
	})
}

func TestARemovedTenantsMessagesAndEventsWaitForItsReturn(t *testing.T) {
	atReloadAndStart(t, lateReceipts, func(t *testing.T, w *world, apply func(string)) {
		sent := w.send("left already")
		testkit.Advance(time.Second)
		w.down(0)
		queued := w.send("queued")
		later := w.API(shop.key, http.MethodPost, "/v1/messages",
			fmt.Sprintf(`{"to": %q, "text": "scheduled", "send_at": %q}`, phone, time.Now().Add(time.Hour).Format(time.RFC3339)))
		require.Equal(t, http.StatusAccepted, later.Status)
		apply(without(w.yaml(), "shop"))
		require.NoError(t, w.smsc.Up())
		testkit.Advance(2 * time.Hour)
		assert.Len(t, w.smsc.Submits(), 1)
		assert.Regexp(t, `tenant_removed.*shop`, w.troubleText())

		apply(w.yaml())
		events := w.events("shop", 3)
		assert.Subset(t, []string{events[0].ID, events[1].ID, events[2].ID}, []string{sent, queued})
		assert.Len(t, w.smsc.Submits(), 3)
		assert.NotContains(t, w.troubleText(), "tenant_removed")
	})
}

func TestANewTenantUnderAnOldNameSeesNothingOfTheOld(t *testing.T) {
	atReloadAndStart(t, setup{}, func(t *testing.T, w *world, apply func(string)) {
		const newKey = "newcomer-key-0123456789"
		delivered := w.send("private")
		w.allDelivered(delivered)
		w.down(0)
		w.send("held")
		apply(without(w.yaml(), "shop"))
		apply(w.edited(shop.key, newKey))
		require.NoError(t, w.smsc.Up())
		testkit.Advance(2 * time.Minute)
		assert.Zero(t, w.listed(newKey))
		assert.Equal(t, http.StatusNotFound, w.API(newKey, http.MethodGet, "/v1/messages/"+delivered, "").Status)
		assert.NotContains(t, string(w.API(newKey, http.MethodGet, "/v1/usage", "").Body), `"delivered":1`)
		assert.Len(t, w.smsc.Submits(), 1)

		apply(w.edited(shop.key, newKey+", formerly: shop"))
		assert.Equal(t, 2, w.listed(newKey))
		w.events("shop", 2)
	})
}

func TestANewKeyAloneIsTheSameTenant(t *testing.T) {
	atReloadAndStart(t, setup{}, func(t *testing.T, w *world, apply func(string)) {
		w.send("mine")
		apply(w.edited(shop.key, "rotated-key-0123456789", shop.password, "new-pw"))
		assert.Equal(t, 1, w.listed("rotated-key-0123456789"))
	})
}

func TestASuspendedTenantsMessagesWait(t *testing.T) {
	story(t, setup{}, func(t *testing.T, w *world) {
		w.down(0)
		id := w.send("queued")
		w.Reload(setup{shop: "suspended: true"}.yaml())
		require.NoError(t, w.smsc.Up())
		testkit.Advance(5 * time.Minute)
		assert.Empty(t, w.smsc.Submits())
		assert.Regexp(t, `tenant_suspended.*shop`, w.troubleText())
		assert.NotContains(t, w.troubleText(), "queue_slow")
		assert.Contains(t, w.adminText("/admin/messages/"+id), `"cause":"tenant_suspended"`)
		w.Reload(w.yaml())
		w.allDelivered(id)
	})
}

func TestARemovedTenantsMessagesWaitThoughItsRouteWentWithIt(t *testing.T) {
	const own = "{match: {tenant: [shop]}, channels: [a]}, "
	story(t, setup{top: "routes: [" + own + "{match: {tenant: [bank]}, channels: [a]}]"}, func(t *testing.T, w *world) {
		w.down(0)
		id := w.send("queued")
		w.Reload(without(w.edited(own, ""), "shop"))
		require.NoError(t, w.smsc.Up())
		testkit.Advance(5 * time.Minute)
		w.Reload(w.yaml())
		w.allDelivered(id)
	})
}

func TestCallbacksAndRepliesWaitForATenantThatReturnsUnderAnotherName(t *testing.T) {
	s := lateReceipts
	s.top, s.shop = "webhooks: {allow_networks: [127.0.0.0/8]}", "sees_suppliers: true"
	atReloadAndStart(t, s, func(t *testing.T, w *world, apply func(string)) {
		query := compatLogin + "&to=8613800138000&dlr-url=" + url.QueryEscape("http://"+hookAddress)
		w.API("", http.MethodGet, "/cgi-bin/sendsms?text=hi&dlr-mask=1&"+query+url.QueryEscape("/kannel?connector=%i"), "")
		w.API("", http.MethodGet, "/send?content=hi&dlr=yes&dlr-level=2&dlr-method=GET&"+query+"/jasmin", "")
		w.smsc.ExpectSubmits(t, 2)
		testkit.Advance(time.Second)
		apply(without(w.yaml(), "shop"))
		testkit.Advance(10 * time.Second)
		w.reply(shop.sender, "anyone there?")
		testkit.Advance(5 * time.Minute)
		assert.Empty(t, w.hook.Calls())

		apply(w.edited("{name: shop,", "{name: store,", "{name: a,", "{name: mobile,"))
		assert.Equal(t, "anyone there?", w.events("shop", 1)[0].Text)
		var called []string
		for _, call := range w.hook.Calls() {
			called = append(called, call.URL.Path+" "+call.URL.Query().Get("connector"))
		}
		assert.Subset(t, called, []string{"/kannel mobile", "/jasmin mobile"})
	})
}

func TestWhatATenantOwnsFollowsItsRenameAndNotItsName(t *testing.T) {
	const newKey = "newcomer-key-0123456789"
	atReloadAndStart(t, setup{shop: "daily_quota: 1"}, func(t *testing.T, w *world, apply func(string)) {
		send := func(key, idempotency string) nodetest.Answer {
			return w.API(key, http.MethodPost, "/v1/messages", `{"to": "`+phone+`", "text": "hi", "campaign": "spring"}`, "Idempotency-Key", idempotency)
		}
		first := send(shop.key, "one")
		require.Equal(t, http.StatusAccepted, first.Status)
		w.getsApproved("templates", "code", `, "text": "Your code is {code}"`)
		newcomer := "tenants:\n- {name: shop, api_key: " + newKey + ", sender: 10690003, daily_quota: 1}\n"
		apply(w.edited("{name: shop,", "{name: store,", "tenants:\n", newcomer))

		assert.Equal(t, first.Body, send(shop.key, "one").Body)
		assert.Contains(t, string(send(shop.key, "two").Body), "quota")
		for _, listing := range []string{"templates", "campaigns", "usage", "messages"} {
			assert.Contains(t, string(w.API(shop.key, http.MethodGet, "/v1/"+listing, "").Body), `"tenant":"store"`, listing)
			assert.Contains(t, w.adminText("/admin/"+listing+"?tenant=store"), `"tenant":"store"`, listing)
			assert.NotContains(t, string(w.API(newKey, http.MethodGet, "/v1/"+listing, "").Body), `"tenant"`, listing)
			assert.NotContains(t, w.adminText("/admin/"+listing+"?tenant=shop"), `"tenant"`, listing)
		}
		own := send(newKey, "one")
		assert.Equal(t, http.StatusAccepted, own.Status)
		assert.NotEqual(t, first.Body, own.Body)
		testkit.Advance(5 * time.Second)
		for _, tenant := range []string{"shop", "store"} {
			assert.Equal(t, 1, strings.Count(w.adminText("/admin/statement?tenant="+tenant), ","+tenant), tenant)
		}
		assert.NotContains(t, w.adminText("/admin/messages")+w.adminText("/admin/usage?format=csv")+w.adminText("/admin/campaigns"), "~")
	})
}

func TestTwoChannelsOnOneLoginMatchEachOthersReceipts(t *testing.T) {
	story(t, setup{}, func(t *testing.T, w *world) {
		w.Reload(w.yaml() + fmt.Sprintf("- {name: twin, protocol: smpp, address: %q, accounts: [{name: main, login: %s, password: %s}]}\nroutes: [{channels: [a, twin]}]\n",
			carrierAddress(0), carrierLogin, carrierPassword))
		w.smsc.ExpectConnections(t, 2)
		w.smsc.OnSubmit(always(reports(testkit.Receipt{Elsewhere: true, Delay: time.Second})))
		w.allDelivered(w.sendMany(20, "transactional")...)
	})
}

func TestAReloadThatFailsRemovesNoTenant(t *testing.T) {
	story(t, setup{}, func(t *testing.T, w *world) {
		w.send("mine")
		require.ErrorContains(t, w.Apply(rig.Parse(t, without(w.edited(listeners["smpp"], hookAddress), "shop"))), "cannot listen")
		w.Reload(w.edited(shop.key, "rotated-key-0123456789"))
		assert.Equal(t, 1, w.listed("rotated-key-0123456789"))
	})
}
