package clustertest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/web/view"
)

const (
	bankKey    = "the-key-of-the-tenant-bank"
	sharesYAML = shopYAML + `  - {name: bank, api_key: ` + bankKey + `}
overload: {max_queued: 600}
channels: [{name: out, protocol: smpp, address: %q, accounts: [{name: m, login: up, password: secret}]}]
`
)

func TestATenantsShareHoldsAtEveryNode(t *testing.T) {
	t.Parallel()
	s, carrier := newSite(t), newCarrier(t)
	s.start(t, fmt.Sprintf(sharesYAML, carrier.Address()))
	schedule := func(n *node, key string, count int, ahead time.Duration) answer {
		body, err := json.Marshal(map[string]any{
			"to": numbers(toNear, count), "text": "Hello", "class": "otp", "campaign": "spring", "send_at": time.Now().Add(ahead),
		})
		require.NoError(t, err)
		return call(t, http.MethodPost, "http://"+n.Env["API"]+"/v1/messages", string(body), "Authorization", "Bearer "+key)
	}
	require.Equal(t, http.StatusAccepted, schedule(s.a, shopKey, 600, time.Hour).status)
	for _, n := range s.nodes {
		eventually(t, "the count to reach "+n.Name, func() bool {
			return strings.Contains(n.admin(t, http.MethodGet, "/metrics").body, `shortwire_bound_used{bound="waiting_messages"} 600`)
		})
		require.Contains(t, n.post(t, shopKey, "otp", numbers(toNear, 1)).body, "queue_full")
	}
	code := decode[view.Sent](t, schedule(s.b, bankKey, 1, time.Second)).Messages[0]
	arrivals(t, carrier, []string{strings.TrimPrefix(code.To, "+")})

	cancelled := call(t, http.MethodPost, "http://"+s.c.Env["API"]+"/v1/campaigns/spring/cancel", "", "Authorization", "Bearer "+shopKey)
	require.Equal(t, http.StatusOK, cancelled.status)
	eventually(t, "the campaign's messages to end", func() bool {
		return decode[struct{ Totals struct{ Cancelled int } }](t, s.a.get(t, shopKey, "/v1/campaigns/spring")).Totals.Cancelled == 600
	})
	eventually(t, "room", func() bool {
		return s.b.post(t, shopKey, "marketing", numbers(toNear, 1)).status == http.StatusAccepted
	})
}
