package client

import (
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/testkit"
)

// send sends to a gateway that gives each outcome in turn, and the last for ever.
func send(t *testing.T, outcomes ...testkit.CallOutcome) ([]testkit.Call, error) {
	network := testkit.NewNetwork()
	gateway := testkit.NewWebhook(t, network, "")
	gateway.OnCall(func(call testkit.Call) testkit.CallOutcome { return outcomes[min(call.Number, len(outcomes))-1] })
	c := Client{URL: gateway.URL(), HTTP: &http.Client{Transport: &http.Transport{DialContext: network.DialContext}}}
	_, err := c.Send(t.Context(), "", &view.Send{Draft: view.Draft{Text: "a"}})
	return gateway.Calls(), err
}

func TestASendIsRepeatedUnderOneKey(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		calls, err := send(t, testkit.CallOutcome{Close: true}, testkit.CallOutcome{Status: 503},
			testkit.CallOutcome{Status: 429, Header: http.Header{"Retry-After": {"100"}}}, testkit.CallOutcome{Status: 202, Body: "{}"})
		require.NoError(t, err)
		require.Len(t, calls, 4)
		require.Equal(t, 100*time.Second, calls[3].Time.Sub(calls[2].Time))
		require.NotEmpty(t, calls[0].Header.Get("Idempotency-Key"))
		require.Equal(t, calls[0].Header.Get("Idempotency-Key"), calls[3].Header.Get("Idempotency-Key"))
		require.JSONEq(t, `{"text":"a"}`, string(calls[3].Body))
	})
}

func TestASpentQuotaIsFinalAndPatienceEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		calls, err := send(t, testkit.CallOutcome{Status: 429, Body: `{"code":"daily_quota"}`})
		require.Equal(t, &view.Problem{Code: "daily_quota"}, err)
		require.Len(t, calls, 1)

		start := time.Now()
		_, err = send(t, testkit.CallOutcome{Status: 503})
		require.ErrorContains(t, err, "503")
		require.InDelta(t, defaultPatience, time.Since(start), float64(lastPause))
	})
}
