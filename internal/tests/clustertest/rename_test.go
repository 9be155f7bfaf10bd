package clustertest

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/testkit"
)

func TestARenameByPushKeepsConnectionsAndReceipts(t *testing.T) {
	t.Parallel()
	s, carrier := newSite(t), newCarrier(t)
	carrier.OnSubmit(func(testkit.Part) testkit.Outcome { return testkit.Outcome{NoReceipt: true} })
	file := shopYAML + oneChannelYAML(carrier, password)
	s.start(t, file)
	eventually(t, "a connection on each node", func() bool { return s.a.bound(t) == 1 && s.b.bound(t) == 1 && s.c.bound(t) == 1 })
	ids := s.a.send(t, numbers("86138", 30)...)
	submits, logins := carrier.ExpectSubmits(t, len(ids)), len(carrier.Logins())

	stranger := strings.NewReplacer("name: shop", "name: store", shopKey, "the-key-of-another-tenant", password, "another1").Replace(file)
	require.ErrorContains(t, s.a.Push(t.Context(), stranger), "formerly: shop")

	renamed := strings.NewReplacer("name: shop", "name: store", "name: out", "name: mobile", "name: m,", "name: first,").Replace(file)
	require.NoError(t, s.a.Push(t.Context(), renamed))
	s.a.awaitMembers(t, "the pushed version", func(m member) bool { return m.Version != "" })
	for _, submit := range submits {
		require.NoError(t, carrier.SendReceipt(submit, testkit.Receipt{}))
	}
	for _, id := range ids {
		s.b.awaitStatus(t, id, "delivered")
	}
	for _, n := range s.nodes {
		shown := n.admin(t, http.MethodGet, "/admin/messages/"+ids[0].String()).body
		assert.Contains(t, shown, `"tenant":"store"`)
		assert.Contains(t, shown, `"mobile/first"`)
		assert.Contains(t, n.admin(t, http.MethodGet, "/debug/actors?path=mobile/first").body, `"bound"`)
	}
	assert.Len(t, carrier.Logins(), logins)
}
