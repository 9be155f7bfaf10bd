package admin_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/policy/catalog"
	"github.com/shortwire-sms/shortwire/internal/web/view"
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
