package clustertest

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/testkit"
)

const payerKey = "the-key-of-the-tenant-payer"

const prepaidYAML = shopYAML + `  - {name: payer, api_key: ` + payerKey + `, sender: "10690002", prepaid: true, low_balance: 0.2, prices: [{price: 0.05}],
     webhook: {url: "%s", secret: a-secret-for-the-hook}}
channels:
  - {name: main, protocol: smpp, address: "%s", accounts: [{name: m, login: main, password: ` + password + `, connections: 3}]}
`

func TestThreeNodesSpendAllOfABalanceAndNoMore(t *testing.T) {
	t.Parallel()
	x, hook := &crossing{site: newSite(t), main: newCarrier(t)}, testkit.NewWebhook(t, testkit.TCP{}, "")
	x.start(t, fmt.Sprintf(prepaidYAML, hook.URL(), x.main.Address()))
	count := func(answers []answer, status int) int {
		return len(slices.DeleteFunc(slices.Clone(answers), func(a answer) bool { return a.status != status }))
	}
	notices := func(kind string) int {
		ids := map[string]bool{}
		for _, call := range hook.Calls() {
			if strings.Contains(string(call.Body), `"type":"balance.`+kind+`"`) {
				ids[call.Header.Get("Webhook-Id")] = true
			}
		}
		return len(ids)
	}
	const rounds, paidFor = 3, 10
	for round := 1; round <= rounds; round++ {
		topUps := x.race(t, func(t *testing.T, n *node) answer {
			return call(t, http.MethodPost, "http://"+n.Env["ADMIN"]+"/admin/tenants/payer/top-ups",
				fmt.Sprintf(`{"amount": "0.50", "reference": "invoice-%d"}`, round), "Authorization", "Bearer "+n.AdminToken)
		})
		require.Equal(t, len(topUps), count(topUps, http.StatusOK))
		sends := x.race(t, func(t *testing.T, n *node) answer {
			defer func() { n.send(t, numbers(toNear, 1)...) }() // A neighbour is never refused.
			return n.post(t, payerKey, "otp", numbers(toNear, 1))
		})
		require.Equal(t, paidFor, count(sends, http.StatusAccepted))
		require.Equal(t, len(sends)-paidFor, count(sends, http.StatusPaymentRequired))
		eventually(t, "the notices", func() bool { return notices("low") >= round && notices("exhausted") >= round })
	}
	var statement view.Statement
	eventually(t, "every message to be charged", func() bool {
		statement = decode[view.Statement](t, x.b.get(t, payerKey, "/v1/statement?first_day="+time.Now().UTC().AddDate(0, 0, -1).Format(time.DateOnly)))
		return statement.Reserved == "0"
	})
	require.Equal(t, []string{"1.5", "1.5", "0"}, []string{statement.TopUps, statement.Charged, statement.ClosingBalance})
	require.Len(t, statement.Entries, rounds)
	require.Equal(t, []int{rounds, rounds}, []int{notices("low"), notices("exhausted")})
}
