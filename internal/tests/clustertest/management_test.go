package clustertest

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (n *node) manage(t *testing.T, request, body string) answer {
	t.Helper()
	method, path, _ := strings.Cut(request, " ")
	return call(t, method, "http://"+n.Env["ADMIN"]+"/admin/"+path, body, "Authorization", "Bearer "+n.AdminToken)
}

func TestAnyNodeTakesAWriteAndNoTwoLeaveAClash(t *testing.T) {
	t.Parallel()
	s, carrier := newSite(t), newCarrier(t)
	s.start(t, "")
	type stored struct{ Version int }
	decode[stored](t, s.a.manage(t, "PUT channels/out", fmt.Sprintf(
		`{"protocol": "smpp", "address": %q, "accounts": [{"name": "m", "login": "up", "password": %q, "connections": 3}]}`, carrier.Address(), password)))
	decode[stored](t, s.b.manage(t, "PUT tenants/shop", `{"api_key": "`+shopKey+`", "sender": "`+sender+`"}`))
	// Nothing asks c for the settings, so it follows by itself.
	eventually(t, "the key to work on another node", func() bool { return s.c.get(t, shopKey, "/v1/messages").status == http.StatusOK })
	s.c.awaitStatus(t, s.c.send(t, "+8613800138000")[0], "delivered")
	eventually(t, "every connection", func() bool { return connections(carrier, "up") == 3 })

	for round := range 10 {
		var racing sync.WaitGroup
		statuses := make([]int, len(s.nodes))
		for i, n := range s.nodes {
			racing.Go(func() {
				statuses[i] = n.manage(t, fmt.Sprintf("PUT tenants/%s%d", n.Name, round), fmt.Sprintf(`{"sender": "1070%d"}`, round)).status
			})
		}
		racing.Wait()
		require.ElementsMatch(t, []int{200, 400, 400}, statuses, "one sender for three tenants")
	}

	require.ErrorContains(t, s.a.Push(t.Context(), shopYAML), "tenants[shop]: the file declares a tenant of this name")
	require.NoError(t, s.a.Push(t.Context(), "tenants: [{name: bank, sender: 10690002}]"))
	assert.Contains(t, s.b.manage(t, "PUT tenants/bank", `{}`).body, "config push", "a write sees a push at once")

	// A node with no copy of the key has it from Consul.
	s.c.drain(t)
	require.NoError(t, os.Remove(filepath.Join(s.c.Dir, "data", "secrets.key")))
	s.c.start(t)
	s.c.awaitStatus(t, s.c.send(t, "+8613800138001")[0], "delivered")
	assert.Equal(t, 12, decode[struct{ Total int }](t, s.c.manage(t, "GET settings/tenants", "")).Total)

	whole, err := s.b.Run(t.Context(), "config", "export")
	require.NoError(t, err)
	assert.NotContains(t, whole, password)
	require.NoError(t, os.WriteFile(filepath.Join(s.b.Dir, "whole.yaml"), []byte(whole), 0o600))
	sent := s.a.send(t, "+8613800138002")[0]
	_, err = s.b.Run(t.Context(), "config", "adopt", "--config", "whole.yaml")
	require.NoError(t, err, whole)
	for _, n := range s.nodes {
		assert.Equal(t, "file", decode[struct{ Source string }](t, n.manage(t, "GET tenants/shop", "")).Source)
		n.awaitStatus(t, sent, "delivered")
	}
}
