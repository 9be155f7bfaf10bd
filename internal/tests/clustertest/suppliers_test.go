package clustertest

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/lab/providers"
)

func TestAnyNodeTakesACallbackThoughTheSenderHasDied(t *testing.T) {
	t.Parallel()
	const secret = "the-secret-of-the-callback"
	provider, err := providers.Start(providers.Config{Protocol: "jasmin", Script: func(*providers.Message) providers.Fate { return providers.Unreported }})
	require.NoError(t, err)
	t.Cleanup(provider.Close)
	s := newSite(t)
	s.start(t, shopYAML+`channels:
  - {name: web, protocol: http, address: "http://`+provider.Address+`", options: {preset: jasmin, callback_secret: `+secret+`},
     accounts: [{name: main, login: `+providers.Login+`, password: `+providers.Password+`, nodes: [a]}]}
`)
	id := s.b.send(t, "+8613800138000")[0]
	s.b.awaitStatus(t, id, "sent")
	s.a.Kill()

	receipt := "?level=2&message_status=DELIVRD&id=" + provider.Messages()[0].ID
	callbacks := "http://" + s.c.Env["API"] + "/callbacks/"
	require.Equal(t, http.StatusNotFound, call(t, http.MethodGet, callbacks+"the-secret-of-somebody-else"+receipt, "").status)
	require.Equal(t, answer{http.StatusOK, "ACK/Jasmin"}, call(t, http.MethodGet, callbacks+secret+receipt, ""))
	s.b.awaitStatus(t, id, "delivered")
	require.Len(t, provider.Messages(), 1)
}
