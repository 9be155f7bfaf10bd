package api

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/internal/web/webhook"
	"github.com/shortwire-sms/shortwire/testkit"
)

const (
	hookSecret = "the-secret-of-the-hook"
	shopHook   = `webhook: {url: "http://127.0.0.1:9000/shop", secret: ` + hookSecret + `}`
	shortRetry = "webhooks: {retry_for: 1m, allow_networks: [127.0.0.1/32]}\n"
)

// withWebhooks applies a configuration, starts calling webhooks, and returns the endpoint at 127.0.0.1:9000.
func (u user) withWebhooks(yaml string) *testkit.Webhook {
	network := testkit.NewNetwork()
	endpoint := testkit.NewWebhook(u.t, network, "127.0.0.1:9000")
	u.server.Apply(u.Reload(yaml))
	sender := webhook.Start(u.Committer, network, u.Metrics, u.Config, nil)
	u.t.Cleanup(func() { sender.Stop(context.Background()) })
	u.server.webhooks = webhook.NewTester(sender, u.IDs)
	return endpoint
}

func answerWith(endpoint *testkit.Webhook, status int) {
	endpoint.OnCall(func(testkit.Call) testkit.CallOutcome { return testkit.CallOutcome{Status: status} })
}

// cancelled sends a message and cancels it, which makes an event.
func (u user) cancelled(body string) string {
	id := u.send(body).sent().Messages[0].ID.String()
	ok[view.Message](u.post("/v1/messages/"+id+"/cancel", ""))
	return id
}

func (u user) failures() []view.FailedEvent {
	return ok[catalog.Page[view.FailedEvent]](u.get("/v1/webhook/failures")).Items
}

func TestATestCallIsSignedSaysHowItWentAndIsBounded(t *testing.T) {
	serve(t, "", func(t *testing.T, u user) {
		endpoint := u.withWebhooks(configWith(shopHook))
		test := func() webhook.TestResult { return ok[webhook.TestResult](u.post("/v1/webhook/test", "")) }
		require.JSONEq(t, `{"configured": true, "url": "http://127.0.0.1:9000/shop", "format": "standard"}`, u.get("/v1/webhook").body)
		require.Equal(t, webhook.TestResult{Delivered: true}, test())
		call := endpoint.Calls()[0]
		verifier, err := standardwebhooks.NewWebhookRaw([]byte(hookSecret))
		require.NoError(t, err)
		require.NoError(t, verifier.Verify(call.Body, call.Header))
		require.Contains(t, string(call.Body), `"type":"webhook.test"`)

		answerWith(endpoint, http.StatusUnauthorized)
		for range 4 {
			require.Equal(t, webhook.TestResult{Cause: "http_status", Detail: "the endpoint answered 401 Unauthorized"}, test())
		}
		require.Equal(t, "10", u.post("/v1/webhook/test", "").refused(429, "too_many_requests", "").header.Get("Retry-After"))
		testkit.Advance(time.Minute)
		require.Len(t, endpoint.Calls(), 5, "none is retried")
		endpoint.Close()
		require.Equal(t, "connection_refused", test().Cause)

		require.JSONEq(t, `{"configured": false}`, u.as(otherKey).get("/v1/webhook").body)
		u.as(otherKey).post("/v1/webhook/test", "").refused(409, "no_webhook", "")
		u.server.Apply(u.Reload(configWith(`webhook: {url: "http://a:b@127.0.0.1:9000/%k/in?from=%p&key=k", format: kannel}`)))
		require.Equal(t, "http://127.0.0.1:9000/%k/in", ok[view.Webhook](u.get("/v1/webhook")).URL)
		u.post("/v1/webhook/test", "").refused(409, "webhook_not_testable", "")
	})
}

func TestFailedEventsAreListedAndReplayed(t *testing.T) {
	serve(t, "", func(t *testing.T, u user) {
		endpoint := u.withWebhooks(shortRetry + configWith(shopHook))
		answerWith(endpoint, http.StatusInternalServerError)
		first := u.cancelled(hello)
		u.cancelled(hello)
		u.cancelled(hello)
		testkit.Advance(5 * time.Minute)
		failed := u.failures()
		require.Len(t, failed, 3)
		require.Equal(t, []string{"message.cancelled", first, "http_status"}, []string{failed[0].Type, failed[0].Message.String(), failed[0].Cause})

		answerWith(endpoint, http.StatusOK)
		before, twice := len(endpoint.Calls()), `{"ids": ["`+failed[0].ID.String()+`", "`+failed[0].ID.String()+`"]}`
		require.JSONEq(t, `{"replayed": 1}`, u.post("/v1/webhook/replay", twice).body)
		require.JSONEq(t, `{"replayed": 0}`, u.post("/v1/webhook/replay", twice).body)
		u.post("/v1/webhook/replay", `{}`).refused(400, "bad_request", "ids")
		require.JSONEq(t, `{"replayed": 2}`, u.post("/v1/webhook/replay", `{"all": true}`).body)
		testkit.Advance(time.Minute)
		require.Len(t, endpoint.Calls(), before+3)
		require.Empty(t, u.failures())
	})
}

func TestATenantWithOnlyGeneratedKeysCanVerifyItsCallbacks(t *testing.T) {
	serve(t, "", func(t *testing.T, u user) {
		first := u.newKey(`{}`)
		require.Empty(t, first.CallbackSecret)
		endpoint := u.withWebhooks(shortRetry + strings.Replace(configWith(""), "api_key: "+shopKey, "login: shop, password: secret12", 1))
		u = u.as(first.APIKey)
		verifier, err := standardwebhooks.NewWebhook(u.newKey(`{}`).CallbackSecret)
		require.NoError(t, err)
		u.cancelled(`{"to": "+8613800138000", "text": "a", "callback_url": "http://127.0.0.1:9000/own"}`)
		call := endpoint.ExpectCalls(t, 1)[0]
		require.NoError(t, verifier.Verify(call.Body, call.Header))
	})
}
