package node_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/node"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/rig"
	"github.com/shortwire-sms/shortwire/testkit"
)

const manyTenants = 10_000

// BenchmarkStoredTenants creates 10,000 tenants through the admin API, one after
// another, and then times what an operator does with that many.
func BenchmarkStoredTenants(b *testing.B) {
	network := testkit.NewNetwork()
	cfg := rig.Parse(b, fmt.Sprintf("node: {data_dir: %q}\nlisteners: [{name: in, protocol: smpp, listen: 2775}]", b.TempDir()))
	start := func() *node.Node {
		n, err := node.Start(context.Background(), node.Options{Config: cfg, Network: network, Log: zerolog.Nop()})
		require.NoError(b, err)
		return n
	}
	n := start()
	b.Cleanup(func() { require.NoError(b, n.Stop(context.Background())) })
	client := &http.Client{Transport: &http.Transport{DialContext: network.DialContext}}
	call := func(b *testing.B, method, path, body string) {
		request, err := http.NewRequest(method, "http://"+cfg.Admin.Listen+path, strings.NewReader(body))
		require.NoError(b, err)
		response, err := client.Do(request)
		require.NoError(b, err)
		defer response.Body.Close()
		answer, err := io.ReadAll(response.Body)
		require.NoError(b, err)
		require.Equal(b, http.StatusOK, response.StatusCode, "%s", answer)
	}
	putTenant := func(b *testing.B, i, rate int) {
		call(b, http.MethodPut, fmt.Sprint("/admin/tenants/t", i), fmt.Sprintf(
			`{"sender": "1069%05d", "login": "9%05[1]d", "password": "pw%05[1]d", "rate": %d, "prepaid": true, "prices": [{"price": "0.05"}]}`, i, rate))
	}
	began := time.Now()
	for i := range manyTenants {
		putTenant(b, i, 1)
	}
	creating := time.Since(began)

	changes := 1
	b.Run("change", func(b *testing.B) {
		var slowest time.Duration
		for b.Loop() {
			began := time.Now()
			changes++
			putTenant(b, changes*7919%manyTenants, changes)
			slowest = max(slowest, time.Since(began))
		}
		b.ReportMetric(float64(slowest.Milliseconds()), "ms-slowest")
		b.ReportMetric(creating.Seconds(), "s-creating-all")
	})
	for name, path := range map[string]string{"list": "/admin/settings/tenants?q=99", "overview": "/admin/overview", "metrics": "/metrics", "export": "/admin/config"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				call(b, http.MethodGet, path, "")
			}
		})
	}
	b.Run("restart", func(b *testing.B) {
		for b.Loop() {
			require.NoError(b, n.Stop(context.Background()))
			n = start()
		}
	})
}
