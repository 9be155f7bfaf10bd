package testkit_test

import (
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/testkit"
)

func TestWebhookRecordsAndFollowsItsScript(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		network := testkit.NewNetwork()
		hook := testkit.NewWebhook(t, network, "shop.example:80")
		outcomes := []testkit.CallOutcome{{Close: true}, {Status: 503, Delay: time.Minute}, {}}
		hook.OnCall(func(call testkit.Call) testkit.CallOutcome { return outcomes[call.Number-1] })
		client := http.Client{Transport: &http.Transport{DialContext: network.DialContext}}
		start := time.Now()
		var statuses []int
		for range outcomes {
			if response, err := client.Post(hook.URL()+"/sms", "text/plain", strings.NewReader("event")); err == nil {
				statuses = append(statuses, response.StatusCode)
				response.Body.Close()
			}
		}
		require.Equal(t, []int{503, 200}, statuses)
		last := hook.ExpectCalls(t, 3)[2]
		require.Equal(t, "/sms event", last.URL.Path+" "+string(last.Body))
		require.Equal(t, time.Minute, last.Time.Sub(start))
	})
}
