package admin_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/policy/settings"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/nodetest"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/rig"
	"github.com/shortwire-sms/shortwire/testkit"
)

const (
	ownKey = "store: {secret_key: 0123456789abcdef-0123456789abcdef}\n"
	// blank has no tenant and no channel.
	blank = tokens + ownKey + `
numbers: {default_country: CN}
listeners: [{name: smpp-in, protocol: smpp, listen: "127.0.0.1:2775"}]
`
	channelA = `{"protocol": "smpp", "address": "127.0.0.1:12000", "accounts": [{"name": "main", "login": "up", "password": "up-pw-77"}]}`
	channelB = `{"protocol": "smpp", "address": "127.0.0.1:12001", "accounts": [{"name": "main", "login": "up", "password": "up-pw-77"}]}`
)

// tenantBody is a tenant that has the key which world.tenant uses, and some more members.
func tenantBody(name, more string) string {
	return fmt.Sprintf(`{"api_key": %q%s}`, secret(name), more)
}

// settled makes an operator's request, and lets sessions follow it.
func (w *world) settled(request, body string) nodetest.Answer {
	w.t.Helper()
	answer := w.do(request, body)
	testkit.Advance(3 * time.Second)
	return answer
}

func (w *world) faults(request, body string, status int, code string) []settings.Fault {
	w.t.Helper()
	answer := w.as("operator", request, body)
	refused(w.t, answer, status, code)
	return decode[struct{ Faults []settings.Fault }](w.t, answer).Faults
}

func (w *world) itemNames(path string) (names []string) {
	for _, item := range items[settings.Heading](w, "/admin/settings/"+path) {
		names = append(names, item.Name)
	}
	return names
}

// carrierOf sends a message, and returns the account that took it.
func (w *world) carrierOf(tenant, to string) string {
	w.t.Helper()
	for _, step := range get[shown](w, "/admin/messages/"+w.send(tenant, draft{To: to, Text: "hello"})).Timeline {
		if step.What == "carrier_accepted" {
			return step.Account
		}
	}
	return ""
}

func TestAGatewayIsSetUpWithNoFileAndOutlastsRestartsAndReloads(t *testing.T) {
	storyWith(t, blank, func(t *testing.T, w *world) {
		w.do("PUT /admin/tenants/plain", `{"sender": "10690009", "prepaid": true, "prices": [{"price": "0.05"}]}`)
		w.do("PUT /admin/tenants/shop", tenantBody("shop", `, "sender": " 10690001 "`))
		w.settled("PUT /admin/channels/a", channelA)
		w.do("PUT /admin/plans/twice", `{"steps": [{"medium": "sms", "wait": "30s"}, {"medium": "sms"}]}`)
		for _, event := range []func(){func() {}, w.Restart, w.CutPower, func() { w.Reload(blank + "billing: {currency: EUR}") }} {
			event()
			testkit.Advance(time.Second)
			sent := get[shown](w, "/admin/messages/"+w.send("shop", draft{To: phone, Text: "hello"}))
			assert.Equal(t, "delivered 10690001", sent.Status+" "+sent.From)
			assert.NotNil(t, w.Config().PlanNamed("twice"))
		}
		assert.Equal(t, "EUR", w.Config().TenantNamed("plain").Currency, "a stored tenant follows the file's defaults")
		assert.JSONEq(t, `{"name": "plain", "version": 1, "source": "stored", "secrets": [], "sender": "10690009", "prepaid": true, "prices": [{"price": "0.05"}]}`,
			string(w.do("GET /admin/tenants/plain", "").Body))
	})
}

func TestAWriteNamesItsVersionIsAuditedAndIsUndone(t *testing.T) {
	storyWith(t, blank, func(t *testing.T, w *world) {
		const path = "/admin/tenants/shop"
		w.do("PUT "+path, `{"version": 0, "rate": 100}`)
		refused(t, w.as("operator", "PUT "+path, `{"version": 0}`), 409, "stale_version")
		read := w.do("GET "+path, "")
		assert.Equal(t, read.Body, w.do("PUT "+path, string(read.Body)).Body, "a write that changes nothing makes no version")
		succeeded(t, w.as("operator", "PUT "+path, `{"rate": 200}`, "If-Match", read.Header.Get("ETag")))
		refused(t, w.as("operator", "PUT "+path, string(read.Body)), 409, "stale_version")
		refused(t, w.as("operator", "PUT "+path, `{}`, "If-Match", `"1"`), 409, "stale_version")
		refused(t, w.as("operator", "DELETE "+path+"?version=1", ""), 409, "stale_version")
		assert.Equal(t, "version 2; rate: 100 → 200", items[catalog.Act](w, "/admin/audit")[0].Detail)

		w.do("POST "+path+"/undo", `{"version": 2}`)
		refused(t, w.as("operator", "POST "+path+"/undo", `{"version": 2}`), 409, "stale_version")
		assert.EqualValues(t, 100, w.Config().TenantNamed("shop").Rate)
		w.do("DELETE "+path, "")
		refused(t, w.as("operator", "GET "+path, ""), 404, "not_found")
		refused(t, w.as("operator", "DELETE "+path, ""), 404, "not_found")
		assert.Equal(t, []string{"shop"}, w.itemNames("tenants?deleted=true"))
		w.do("POST "+path+"/undo", `{"to": 2}`)
		assert.EqualValues(t, 200, w.Config().TenantNamed("shop").Rate)

		w.do("PUT /admin/tenants/brief", `{}`)
		assert.JSONEq(t, `{"name": "brief", "version": 2, "deleted": true}`, string(w.do("POST /admin/tenants/brief/undo", "").Body))
		assert.Equal(t, []string{
			"operator tenant.undo brief", "operator tenant.create brief", "operator tenant.undo shop", "operator tenant.delete shop",
			"operator tenant.undo shop", "operator tenant.update shop", "operator tenant.create shop",
		}, w.audited())
		page := get[catalog.Page[json.RawMessage]](w, path+"/versions?limit=3")
		older := items[struct{ Action string }](w, path+"/versions?cursor="+page.Next)
		assert.Equal(t, "3 [{update} {create}]", fmt.Sprint(len(page.Items), older))
	})
}

func TestFaultsAreNamedByFieldAndChangeNothing(t *testing.T) {
	storyWith(t, tokens+ownKey+business, func(t *testing.T, w *world) {
		w.do("PUT /admin/tenants/zoo", `{"sender": "10690003"}`)
		for _, c := range []struct{ path, body, field, says string }{
			{"tenants/new", `{"sendr": "1"}`, "sendr", "unknown key"},
			{"tenants/new", `{"sender": "10690001"}`, "sender", "tenants[shop] has the same value"},
			{"tenants/new", `{"sender": "10690003"}`, "sender", "tenants[zoo] has the same value"},
			{"tenants/new", `{"credit_limit": 0}`, "credit_limit", "no limit"},
			{"tenants/new", `{"name": "other"}`, "name", "differs"},
			{"tenants/new", `{"channels": ["c"]}`, "channels[0]", "no channel named"},
			{"tenants/a%20b", `{}`, "name", "cannot be a name"},
			{"channels/smpp-in", channelA, "name", "also named"},
			{"channels/c", `{"protocol": "smpp", "address": "x:1", "accounts": [{"name": "m", "login": "u", "window": 0}]}`, "accounts[0].window", "out of range"},
			{"channels/c", `{"protocol": "smpp", "address": "x:1", "tls": {"ca": "/elsewhere/ca.pem"}, "accounts": [{"name": "m", "login": "u"}]}`, "tls.ca", "node.certificates"},
			{"channels/c", `{"protocol": "smpp", "address": "x:1", "tls": {"ca": "../ca.pem"}, "accounts": [{"name": "m", "login": "u"}]}`, "tls.ca", "node.certificates"},
			{"routes/r", `{"match": {"prefix": ["44"]}, "channels": ["a"], "before": "mian"}`, "before", "no other route"},
			{"plans/p", `{"steps": [{"medium": "email"}]}`, "steps[0].medium", "no route is for email"},
		} {
			faults := w.faults("PUT /admin/"+c.path, c.body, 400, "invalid_settings")
			require.Len(t, faults, 1, c.body)
			assert.Equal(t, c.field, faults[0].Field, c.body)
			assert.Contains(t, faults[0].Problem, c.says)
			assert.Equal(t, faults, decode[struct{ Faults []settings.Fault }](t, w.do("POST /admin/"+c.path+"/preview", c.body)).Faults)
		}
		for _, body := range []string{"", "[]", `{"a": 1, "a": 2}`, "{} {}", `{"version": "x"}`, `{"a": ` + strings.Repeat("[", 99)} {
			refused(t, w.as("operator", "PUT /admin/tenants/new", body), 400, "bad_request")
		}
		assert.Equal(t, []string{"operator tenant.create zoo"}, w.audited())
	})
}

func TestTheFilesItemsAreShownAndStayTheFiles(t *testing.T) {
	storyWith(t, tokens+ownKey+business, func(t *testing.T, w *world) {
		assert.JSONEq(t, `{"name": "shop", "source": "file", "version": 0, "secrets": ["api_key", "password", "webhook.secret"], "login": "900001",
			"sender": "10690001", "prices": [{"price": "0.05"}], "webhook": {"url": "http://127.0.0.1:9000/shop"}}`, string(w.as("viewer", "GET /admin/tenants/shop", "").Body))
		line := 1 + strings.Count(strings.Split(tokens+ownKey+business, "- {name: bank")[0], "\n")
		for _, request := range []string{"PUT /admin/tenants/bank", "DELETE /admin/tenants/bank", "POST /admin/tenants/bank/undo"} {
			assert.Contains(t, refused(t, w.as("operator", request, "{}"), 409, "declared_in_file"), fmt.Sprintf("line %d ", line))
		}

		w.do("PUT /admin/tenants/zoo", tenantBody("zoo", `, "sender": "10690003", "channels": ["b"]`))
		for file, says := range map[string]string{
			strings.Replace(business, "tenants:", "tenants:\n- {name: zoo}", 1): "tenants[zoo]: the file declares a tenant of this name",
			strings.Replace(business, "10690002", "10690003", 1):                "tenants[zoo].sender: tenants[bank] has the same value",
			strings.ReplaceAll(business, "name: b,", "name: c,"):                `tenants[zoo].channels[0]: no channel named "b"`,
		} {
			require.ErrorContains(t, w.Apply(rig.Parse(t, tokens+ownKey+file)), says)
		}
		assert.Equal(t, "a/main", w.carrierOf("zoo", phone))
		assert.Equal(t, []string{"bank", "shop", "zoo"}, w.itemNames("tenants"))
		page := get[struct{ Next string }](w, "/admin/settings/tenants?q=O&limit=1")
		assert.Equal(t, []string{"zoo"}, w.itemNames("tenants?q=O&cursor="+page.Next))
	})
}

func TestATenantUnderADeletedOnesNameInheritsNothing(t *testing.T) {
	storyWith(t, blank, func(t *testing.T, w *world) {
		w.settled("PUT /admin/channels/a", channelA)
		w.do("PUT /admin/tenants/shop", tenantBody("shop", ""))
		sent := w.send("shop", draft{To: phone, Text: "hello"})
		sees := func() bool { return w.API(secret("shop"), "GET", "/v1/messages/"+sent, "").Status == http.StatusOK }
		w.do("DELETE /admin/tenants/shop", "")
		refused(t, w.offer("shop", draft{To: phone, Text: "hello"}), 401, "bad_credentials")
		w.do("POST /admin/tenants/shop/undo", "")
		assert.True(t, sees(), "after an undo")

		w.do("DELETE /admin/tenants/shop", "")
		w.do("PUT /admin/tenants/shop", tenantBody("shop", ""))
		w.Restart()
		assert.False(t, sees(), "a newcomer, even with the same key")
		w.do("POST /admin/tenants/shop/undo", `{"to": 3}`)
		assert.True(t, sees(), "the first again")

		assert.Contains(t, refused(t, w.as("operator", "PUT /admin/tenants/store", `{"formerly": "shop", "sender": "1"}`), 409, "conflict"), "still exists")
		w.do("DELETE /admin/tenants/shop", "")
		w.do("PUT /admin/tenants/store", tenantBody("shop", `, "formerly": "shop"`))
		assert.True(t, sees(), "renamed")
		w.do("PUT /admin/tenants/store", `{"api_key": "another-0123456789"}`)
		assert.Contains(t, refused(t, w.as("operator", "POST /admin/tenants/shop/undo", ""), 409, "conflict"), "one and the same")

		w.do("DELETE /admin/tenants/store", "")
		w.Reload(blank + "tenants: [{name: shop, api_key: " + secret("shop") + "}]")
		assert.False(t, sees(), "a newcomer in the file")
		w.Reload(blank)
		w.Reload(blank + "tenants: [{name: kiosk, formerly: store, api_key: " + secret("shop") + "}]")
		assert.True(t, sees(), "moved to the file")
	})
}

func TestDeletingLosesNothingSilently(t *testing.T) {
	storyWith(t, blank, func(t *testing.T, w *world) {
		w.do("PUT /admin/tenants/shop", tenantBody("shop", ""))
		w.do("PUT /admin/channels/a", channelA)
		w.do("POST /admin/channels/a/pause", "")
		waiting := w.send("shop", draft{To: phone, Text: "hello"})
		for _, request := range []string{"DELETE /admin/tenants/shop", "POST /admin/tenants/shop/undo", "DELETE /admin/channels/a"} {
			assert.Contains(t, refused(t, w.as("operator", request, ""), 409, "needs_force"), ": 1;", request)
		}
		assert.Contains(t, string(w.do("POST /admin/tenants/shop/preview?delete=true", "").Body), `"needs_force":true`)

		w.do("PUT /admin/routes/own", `{"match": {"tenant": "shop"}, "channels": ["a"]}`)
		assert.Equal(t, []settings.Fault{{Item: "routes[own]", Field: "match.tenant[0]", Problem: `it names the tenant "shop"`, Suggestion: "change or delete it first"}},
			w.faults("DELETE /admin/tenants/shop?force=true", "", 409, "in_use"))
		w.do("DELETE /admin/routes/own", "")
		w.do("DELETE /admin/tenants/shop?force=true", "")
		w.settled("POST /admin/channels/a/resume", "")
		assert.Equal(t, "queued", w.status(waiting))
		w.settled("POST /admin/tenants/shop/undo", "")
		assert.Equal(t, "delivered", w.status(waiting))

		const paying = `{"prepaid": true, "prices": [{"price": "0.05"}]}`
		balance := func() string { return get[struct{ Balance string }](w, "/admin/tenants/rich/balance").Balance }
		w.do("PUT /admin/tenants/rich", paying)
		w.do("POST /admin/tenants/rich/top-ups", `{"amount": "7.50", "reference": "invoice-1"}`)
		key := decode[map[string]any](t, w.do("POST /admin/tenants/rich/keys", `{}`))["api_key"].(string)
		assert.Contains(t, refused(t, w.as("operator", "DELETE /admin/tenants/rich", ""), 409, "needs_force"), "7.5 CNY")
		w.do("DELETE /admin/tenants/rich?force=true", "")
		assert.Contains(t, string(w.do("POST /admin/tenants/rich/preview", paying).Body), "name_reused")
		w.do("PUT /admin/tenants/rich", paying)
		assert.Regexp(t, `^0(\.0+)?$`, balance())
		refused(t, w.API(key, "GET", "/v1/balance", ""), 401, "bad_credentials")
		w.do("POST /admin/tenants/rich/undo", `{"to": 1}`)
		assert.Regexp(t, `^7\.50?$`, balance())
		succeeded(t, w.API(key, "GET", "/v1/balance", ""))
	})
}

func TestTheImpliedRouteKeepsItsTrafficAndRoutesArePlaced(t *testing.T) {
	storyWith(t, blank, func(t *testing.T, w *world) {
		w.do("PUT /admin/tenants/shop", tenantBody("shop", ""))
		w.do("PUT /admin/channels/b", channelB)
		refused(t, w.as("operator", "DELETE /admin/routes/default", ""), 409, "conflict")
		w.settled("PUT /admin/channels/a", channelA)
		assert.Equal(t, "b/main", w.carrierOf("shop", phone), "a second channel")
		w.do("PUT /admin/routes/wide", `{"match": {"prefix": ["86139"]}, "channels": ["a"]}`)
		w.Restart()
		testkit.Advance(time.Second)
		assert.Equal(t, "b/main a/main", w.carrierOf("shop", phone)+" "+w.carrierOf("shop", otherPhone), "a first route")
		refused(t, w.as("operator", "DELETE /admin/channels/b", ""), 409, "in_use")

		w.do("DELETE /admin/routes/default", "")
		refused(t, w.offer("shop", draft{To: phone, Text: "hello"}), 422, "no_route")
		w.do("POST /admin/routes/default/undo", "")
		assert.Equal(t, []string{"wide", "default"}, w.itemNames("routes"))

		w.do("PUT /admin/routes/rest", `{"channels": ["a"]}`)
		assert.Equal(t, "a/main", w.carrierOf("shop", phone), "a route that matches everything")
		w.do("PUT /admin/routes/uk", `{"match": {"prefix": ["44"]}, "channels": ["b"]}`)
		const narrow = `{"match": {"prefix": ["861390"]}, "channels": ["b"]`
		assert.Contains(t, w.faults("PUT /admin/routes/narrow", narrow+"}", 400, "invalid_settings")[0].Problem, "taken first by the route at routes[wide]")
		w.do("PUT /admin/routes/narrow", narrow+`, "before": "wide"}`)
		assert.Equal(t, []string{"narrow", "wide", "uk", "rest"}, w.itemNames("routes"))
		w.do("PUT /admin/routes/uk", `{"match": {"prefix": ["44"]}, "channels": ["b"], "before": "narrow"}`)
		w.do("DELETE /admin/routes/narrow", "")
		assert.Equal(t, []string{"uk", "wide", "rest"}, w.itemNames("routes"))
		w.do("POST /admin/routes/narrow/undo", "")
		w.do("POST /admin/routes/uk/undo", "")
		assert.Equal(t, []string{"narrow", "wide", "uk", "rest"}, w.itemNames("routes"))
	})
}

func TestTheFilesImpliedRouteOutlastsARename(t *testing.T) {
	const only = "channels: [{name: a, protocol: smpp, address: '127.0.0.1:12000', accounts: [{name: main, login: up}]}]"
	storyWith(t, blank+only, func(t *testing.T, w *world) {
		w.do("PUT /admin/tenants/shop", tenantBody("shop", ""))
		w.do("PUT /admin/channels/b", channelB)
		w.do("PUT /admin/routes/uk", `{"match": {"prefix": ["44"]}, "channels": ["b"]}`)
		w.Reload(blank + strings.Replace(only, "name: a", "name: mobile", 1))
		assert.Equal(t, "mobile/main", w.carrierOf("shop", phone))
	})
}

func TestAFailingStoreChangesNothingAndTheFileStillReloads(t *testing.T) {
	storyWith(t, blank, func(t *testing.T, w *world) {
		w.do("PUT /admin/tenants/shop", `{"rate": 1}`)
		w.Faults.Fail(io.ErrClosedPipe)
		refused(t, w.as("operator", "PUT /admin/tenants/shop", `{"rate": 2}`), 503, "store_unavailable")
		w.Reload(blank + "billing: {currency: EUR}")
		shop := w.Config().TenantNamed("shop")
		assert.Equal(t, "1 EUR", fmt.Sprint(shop.Rate, " ", shop.Currency))
		w.Faults.Fail(nil)
		w.do("PUT /admin/tenants/shop", `{"rate": 2, "version": 1}`)
	})
}

func TestStoredRoutesStandAmongTheFiles(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		w.do("PUT /admin/routes/second", `{"match": {"prefix": ["86139"]}, "channels": ["b"]}`)
		w.do("PUT /admin/routes/first", `{"match": {"prefix": ["44"]}, "channels": ["b"], "before": "split"}`)
		assert.Equal(t, []string{"first", "split", "second", "main"}, w.itemNames("routes"))
		w.Reload(tokens + strings.Replace(business, "{name: main, channels", "{name: rest, channels", 1))
		assert.Equal(t, []string{"first", "split", "second", "rest"}, w.itemNames("routes"))
		assert.Equal(t, "b/main", w.carrierOf("shop", otherPhone))
	})
}
