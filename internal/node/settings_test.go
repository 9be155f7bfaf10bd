package node_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/tests/harness/nodetest"
	"github.com/shortwire-sms/shortwire/testkit"
)

// A change updates the look-ups by its difference, so nothing of an earlier state or of a preview may stay in them.
func TestWhatAStoredTenantGivesUpIsFreeForAnother(t *testing.T) {
	nodetest.Bubble(t, func(t *testing.T, network *testkit.Network) {
		n := nodetest.Start(t, network, `
tenants: [{name: anyone, api_key: key-of-the-tenant-anyone}]
channels: [{name: out, protocol: smpp, address: "127.0.0.1:12775", accounts: [{name: main, login: up, password: secret}]}]`)
		const claims = `{"senders": ["10690001", "Acme"], "login": "900001", "password": "secret12", "api_key": "key-that-is-passed-on"}`
		write := func(status int, method, path, body string) {
			t.Helper()
			answer := n.Admin(method, "/admin/tenants/"+path, body)
			require.Equal(t, status, answer.Status, "%s", answer.Body)
		}
		maySend := func(key string, status int) {
			t.Helper()
			for _, from := range []string{"10690001", "1069000177", "ACME"} {
				answer := n.API(key, http.MethodPost, "/v1/messages", fmt.Sprintf(`{"from": %q, "to": "+8613800138000", "text": "Hi"}`, from))
				require.Equal(t, status, answer.Status, "%s: %s", from, answer.Body)
			}
		}
		write(http.StatusOK, http.MethodPost, "draft/preview", claims)
		write(http.StatusOK, http.MethodPut, "first", claims)
		write(http.StatusBadRequest, http.MethodPut, "second", claims)
		maySend("key-of-the-tenant-anyone", http.StatusBadRequest)

		write(http.StatusOK, http.MethodPost, "first/preview", `{}`)
		write(http.StatusBadRequest, http.MethodPut, "second", claims)

		write(http.StatusOK, http.MethodPut, "first", `{"sender": "1068", "api_key": null, "password": null}`)
		maySend("key-of-the-tenant-anyone", http.StatusAccepted)
		maySend("key-that-is-passed-on", http.StatusUnauthorized)
		require.Nil(t, n.Config().TenantByLogin("900001"))

		write(http.StatusOK, http.MethodPut, "second", claims)
		maySend("key-of-the-tenant-anyone", http.StatusBadRequest)
		maySend("key-that-is-passed-on", http.StatusAccepted)
		require.Equal(t, "second", n.Config().TenantByLogin("900001").ID)
	})
}
