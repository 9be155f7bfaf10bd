package bench

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
	"github.com/shortwire-sms/shortwire/protocol/dialects"
	"github.com/shortwire-sms/shortwire/testkit"
)

func TestLoadOnEachDialect(t *testing.T) {
	for _, dialect := range dialects.All() {
		t.Run(dialect.Name(), func(t *testing.T) {
			back := testenv.FreeAddress(t)
			carrier := testkit.NewCarrier(t, testkit.CarrierConfig{Dialect: dialect, Accounts: []testkit.Account{{Login: login, Password: password, DialBack: back}}})
			result, err := Load(t.Context(), LoadOptions{
				Protocol: dialect.Name(), Address: carrier.Address(), Login: login, Password: password, DialBack: back,
				Count: 300, Rate: 10_000, Text: strings.Repeat(chineseText, 3),
			})
			require.NoError(t, err)
			require.Equal(t, []int64{600, 600}, []int64{result.Accepted, result.Receipts})
			phones := map[string]bool{}
			for _, text := range carrier.Texts() {
				phones[text.To] = true
			}
			require.Len(t, phones, 300)
		})
	}
}

func TestLoadFailsWhenTheGatewayFallsSilent(t *testing.T) {
	for want, outcome := range map[string]testkit.Outcome{
		"only 0 of 5 receipts":   {NoReceipt: true},
		"no submit was answered": {Silent: true},
		"a connection ended":     {Close: true},
	} {
		dialect := dialects.All()[0]
		carrier := testkit.NewCarrier(t, testkit.CarrierConfig{Dialect: dialect, OnSubmit: func(testkit.Part) testkit.Outcome { return outcome }})
		_, err := Load(t.Context(), LoadOptions{Protocol: dialect.Name(), Address: carrier.Address(), Login: login, Count: 5, Connections: 1, Patience: 500 * time.Millisecond})
		require.ErrorContains(t, err, want)
	}
}

func TestLoadSendsBatchesAndReportsRefusals(t *testing.T) {
	server := testkit.NewWebhook(t, nil, "")
	server.OnCall(func(call testkit.Call) testkit.CallOutcome {
		if call.Number == 1 {
			return testkit.CallOutcome{Status: http.StatusTooManyRequests, Body: "slow down"}
		}
		return testkit.CallOutcome{Status: http.StatusAccepted}
	})
	text := `"quoted" ` + firstRecipient
	result, err := Load(t.Context(), LoadOptions{
		Protocol: HTTP, Address: strings.TrimPrefix(server.URL(), "http://"), APIKey: "key", Connections: 1, Count: 25, Batch: 10, Text: text,
	})
	require.NoError(t, err)
	require.Equal(t, []int64{15, 10}, []int64{result.Accepted, result.Refused})
	require.Equal(t, `429 "slow down"`, result.FirstRefusal)
	phones := map[string]bool{}
	for _, call := range server.Calls() {
		var body struct {
			To   []string
			Text string
		}
		require.NoError(t, json.Unmarshal(call.Body, &body))
		require.Equal(t, text, body.Text)
		require.Equal(t, "Bearer key", call.Header.Get("Authorization"))
		for _, to := range body.To {
			phones[to] = true
		}
	}
	require.Len(t, phones, 25)
}

func TestLoadNamesBadOptions(t *testing.T) {
	for want, options := range map[string]LoadOptions{
		"not a protocol":     {Protocol: "fax"},
		"cannot be negative": {Protocol: HTTP, Connections: -1},
		"need the protocol":  {Protocol: Kannel, Batch: 2},
	} {
		_, err := Load(t.Context(), options)
		require.ErrorContains(t, err, want)
	}
}
