package webhook

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/testkit"
)

func taken(hook *testkit.Webhook) int {
	ids := map[string]bool{}
	for _, call := range hook.Calls() {
		if call.Status == http.StatusOK {
			ids[call.Header.Get("Webhook-Id")] = true
		}
	}
	return len(ids)
}

func TestAnEndpointThatIsDownIsOnlyProbed(t *testing.T) {
	for name, outcome := range map[string]testkit.CallOutcome{"closing": {Close: true}, "busy": {Status: 503}, "gone": {Status: 404}} {
		t.Run(name, func(t *testing.T) {
			withEndpoints(t, func(t *testing.T, e endpoints) {
				e.shop.OnCall(answering(outcome))
				e.replyTo("10690001", 500)
				testkit.Advance(time.Second)
				before := len(e.shop.Calls())
				testkit.Advance(20 * time.Second)
				// Two probes a second, each made twice if its connection is closed.
				require.InDelta(t, 44, len(e.shop.Calls())-before, 40)
				e.shop.OnCall(nil)
				testkit.Advance(3 * time.Minute)
				require.Equal(t, 500, taken(e.shop))
			})
		})
	}
}

func TestATenantsOtherEndpointIsCalledWhileOneIsDown(t *testing.T) {
	withEndpoints(t, func(t *testing.T, e endpoints) {
		e.sender.Apply(e.Reload(twoHooks + "webhooks: {allow_networks: [127.0.0.0/8]}"))
		e.shop.OnCall(answering(testkit.CallOutcome{Close: true}))
		e.replyTo("10690001", 500)
		start := time.Now()
		e.finish(e.other.URL())
		require.Less(t, e.other.ExpectCalls(t, 1)[0].Time.Sub(start), time.Second)
	})
}

func TestEventsThatAnEndpointAlwaysRefusesDoNotKeepItDown(t *testing.T) {
	withEndpoints(t, func(t *testing.T, e endpoints) {
		e.shop.OnCall(func(call testkit.Call) (outcome testkit.CallOutcome) {
			if strings.Contains(string(call.Body), `"106900019"`) {
				outcome.Status = 500
			}
			return outcome
		})
		e.replyTo("106900019", 100)
		for i := range 5 {
			testkit.Advance(3 * time.Second)
			e.replyTo("10690001", 1)
			testkit.Advance(time.Second)
			require.Equal(t, i+1, taken(e.shop))
		}
	})
}

func TestASlowEndpointGetsOnlyItsShareOfTheCalls(t *testing.T) {
	withEndpoints(t, func(t *testing.T, e endpoints) {
		e.sender.share.limit = 16
		e.shop.OnCall(answering(testkit.CallOutcome{Delay: 10 * time.Second}))
		e.other.OnCall(answering(testkit.CallOutcome{Delay: time.Second}))
		e.replyTo("10690001", 40)
		testkit.Advance(time.Second)
		require.Len(t, e.shop.Calls(), 8)
		e.replyTo("10690002", 40)
		testkit.Advance(time.Second / 2)
		require.Len(t, e.other.Calls(), 4)
		require.Len(t, e.Metrics.Pressures(), 2)
		testkit.Advance(2 * time.Minute)
		require.Equal(t, 80, taken(e.shop)+taken(e.other))
	})
}

func TestAURLIsSentAsMeantAndAHugeAnswerCounts(t *testing.T) {
	withEndpoints(t, func(t *testing.T, e endpoints) {
		e.sender.Apply(e.Reload(strings.Replace(twoHooks, "127.0.0.1:9001/sms", "ann:p%40ss@127.0.0.1:9001/短 信//a%2Fb?q=a b&r=%26#top", 1)))
		e.shop.OnCall(answering(testkit.CallOutcome{Body: strings.Repeat("a", 4*maxAnswerBody)}))
		e.replyTo("10690001", 1)
		testkit.Advance(time.Minute)
		calls := e.shop.Calls()
		require.Len(t, calls, 1)
		require.Equal(t, "/短 信//a/b", calls[0].URL.Path)
		require.Equal(t, "q=a+b&r=%26", calls[0].URL.RawQuery)
		require.Equal(t, "Basic YW5uOnBAc3M=", calls[0].Header.Get("Authorization"))
	})
}
