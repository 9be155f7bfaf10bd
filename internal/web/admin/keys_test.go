package admin_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/testkit"
)

func TestAnOperatorsKeyOutlivesARestartAndARenameAndIsAudited(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		key := decode[view.NewKey](t, w.do("POST /admin/tenants/shop/keys", `{}`))
		send := func() int {
			return w.API(key.APIKey, http.MethodPost, "/v1/messages", `{"to": "13800138000", "text": "hello"}`).Status
		}
		assert.Equal(t, http.StatusAccepted, send())
		assert.Empty(t, key.CallbackSecret)
		refused(t, w.as("operator", "POST /admin/tenants/nobody/keys", `{}`), http.StatusNotFound, "not_found")
		assert.Equal(t, "scope", decode[view.Problem](t, w.as("operator", "POST /admin/tenants/shop/keys", `{"scope": "all"}`)).Field)
		refused(t, w.as("operator", "DELETE /admin/tenants/bank/keys/"+key.ID, ""), http.StatusNotFound, "not_found")

		w.RestartWith(tokens + strings.Replace(business, "name: shop", "name: store", 1))
		listed := items[catalog.Key](w, "/admin/tenants/store/keys")
		require.Len(t, listed, 1)
		assert.NotZero(t, listed[0].LastUsedAt)
		assert.Equal(t, http.StatusAccepted, send())

		w.do("DELETE /admin/tenants/store/keys/"+key.ID, "")
		assert.Equal(t, http.StatusUnauthorized, send())
		assert.Equal(t, []string{"operator key.revoke store/" + key.ID, "operator key.create shop/" + key.ID}, w.audited())
		assert.NotContains(t, w.Log(), key.APIKey)
	})
}

func TestAStoredTenantsKeyWorksAtOnceAndNotForANewcomerOfItsName(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		const cafe = `{"sender": "10690009", "prepaid": true, "prices": [{"price": "0.05"}], "webhook": {"url": "http://127.0.0.1:9000/cafe", "secret": "s"}}`
		w.do("PUT /admin/tenants/cafe", cafe)
		key := decode[view.NewKey](t, w.do("POST /admin/tenants/cafe/keys", `{}`)).APIKey
		w.do("POST /admin/tenants/cafe/top-ups", `{"amount": "1.00", "reference": "invoice-1"}`)
		sent := decode[view.Sent](t, succeeded(t, w.API(key, http.MethodPost, "/v1/messages", `{"to": "13800138000", "text": "hello"}`)))
		testkit.Advance(2 * time.Second)
		assert.Contains(t, string(w.API(key, http.MethodPost, "/v1/webhook/test", "").Body), `"delivered":true`)

		w.do("PUT /admin/tenants/cafe", strings.Replace(cafe, "10690009", "10690008", 1))
		w.Restart()
		succeeded(t, w.API(key, http.MethodGet, "/v1/messages/"+sent.Messages[0].ID.String(), ""))
		assert.Contains(t, string(w.API(key, http.MethodGet, "/v1/balance", "").Body), `"balance":"0.95"`)

		w.do("DELETE /admin/tenants/cafe?force=true", "")
		refused(t, w.API(key, http.MethodGet, "/v1/account", ""), http.StatusUnauthorized, "bad_credentials")
		w.do("PUT /admin/tenants/cafe", cafe)
		refused(t, w.API(key, http.MethodGet, "/v1/account", ""), http.StatusUnauthorized, "bad_credentials")
		assert.Empty(t, items[catalog.Key](w, "/admin/tenants/cafe/keys"))
	})
}
