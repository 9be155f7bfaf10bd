package clustertest

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/testkit"
)

// A node honours a key only on a reading of the store that is under a second old,
// so what this expects after a second holds however slow the machine is.
func TestAKeyWorksOnEveryNodeAtOnceAndOnNoneASecondAfterItIsRevoked(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	proxy, err := testkit.StartProxy(s.postgres.Address())
	require.NoError(t, err)
	t.Cleanup(proxy.Close)
	s.c.Postgres = strings.Replace(s.c.Postgres, s.postgres.Address(), proxy.Address(), 1)
	s.start(t, shopYAML+oneChannelYAML(newCarrier(t), password))

	keptAlive := &http.Client{Transport: new(http.Transport), Timeout: patience}
	defer keptAlive.CloseIdleConnections()
	ask := func(n *node, key view.NewKey) int {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+n.Env["API"]+"/v1/account", nil)
		require.NoError(t, err)
		request.Header.Set("Authorization", "Bearer "+key.APIKey)
		response, err := keptAlive.Do(request)
		require.NoError(t, err)
		defer response.Body.Close()
		_, err = io.Copy(io.Discard, response.Body)
		require.NoError(t, err)
		return response.StatusCode
	}
	var keys [2]view.NewKey
	for i := range keys {
		keys[i] = decode[view.NewKey](t, call(t, http.MethodPost, "http://"+s.a.Env["ADMIN"]+"/admin/tenants/shop/keys", "{}", "Authorization", "Bearer "+adminToken))
		for _, n := range s.nodes {
			require.Equal(t, http.StatusOK, ask(n, keys[i]))
		}
	}
	revoke := func(key view.NewKey) <-chan time.Time {
		require.Equal(t, http.StatusNoContent, s.b.admin(t, http.MethodDelete, "/admin/tenants/shop/keys/"+key.ID).status)
		return time.After(time.Second)
	}

	<-revoke(keys[0])
	for _, n := range s.nodes {
		assert.Equal(t, http.StatusUnauthorized, ask(n, keys[0]))
		assert.Equal(t, http.StatusOK, ask(n, keys[1]))
	}

	proxy.Stall()
	defer proxy.Heal()
	<-revoke(keys[1])
	assert.Equal(t, http.StatusUnauthorized, ask(s.a, keys[1]))
	assert.Equal(t, http.StatusServiceUnavailable, ask(s.c, keys[1]), "a node that cannot reach the store")
}
