package webhook

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/VictoriaMetrics/metrics"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/rig"
	"github.com/shortwire-sms/shortwire/testkit"
)

// failureAt returns why a call to a tenant's webhook fails.
func failureAt(t *testing.T, network testkit.Transport, url string) string {
	s := &Sender{clients: newClients(t.Context(), network.DialContext, nil, 1), failed: new(metrics.Counter)}
	defer s.clients.closeIdle()
	s.config.Store(rig.Parse(t, `tenants: [{name: shop, api_key: a-long-random-string, webhook: {url: "`+url+`/secret-path", secret: hook-secret-0123456789}}]`))
	_, failure := s.deliver(&message.Event{Tenant: "shop"}, new(outages))
	assert.NotContains(t, failure, "secret-path")
	return failure
}

func TestAFailedCallNamesItsCause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		network := testkit.NewNetwork()
		assert.Equal(t, "connection_refused: nothing listens at the endpoint's address", failureAt(t, network, "http://127.0.0.1:9000"))
		hook := testkit.NewWebhook(t, network, "127.0.0.1:9000")
		for want, outcome := range map[string]testkit.CallOutcome{
			"timeout: the endpoint did not answer within 15s":                         {Delay: time.Minute},
			"http_status: the endpoint answered 502 Bad Gateway":                      {Status: http.StatusBadGateway},
			"connection_closed: the endpoint closed the connection without answering": {Close: true},
		} {
			hook.OnCall(func(testkit.Call) testkit.CallOutcome { return outcome })
			assert.Equal(t, want, failureAt(t, network, hook.URL()))
		}
		testkit.Advance(time.Minute)
	})

	selfSigned := httptest.NewTLSServer(http.NotFoundHandler())
	defer selfSigned.Close()
	failure := failureAt(t, testkit.TCP{}, selfSigned.URL)
	require.True(t, strings.HasPrefix(failure, "bad_certificate: "), failure)
}
