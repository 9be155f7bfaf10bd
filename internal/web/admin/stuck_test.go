package admin_test

import (
	"context"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/node"
	"github.com/shortwire-sms/shortwire/internal/store/pebblestore"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/nodetest"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/rig"
	"github.com/shortwire-sms/shortwire/testkit"
)

func TestAnAccountThatMissedAReloadIsATroubleUntilItRunsAgain(t *testing.T) {
	t.Parallel()
	const channel = `channels: [{name: a, protocol: smpp, address: "127.0.0.1:12000", accounts: [{name: main, login: up, password: pw, `
	nodetest.Bubble(t, func(t *testing.T, network *testkit.Network) {
		log, release := rig.BlockingLog() // The account has no carrier, so it is soon stuck.
		s, err := pebblestore.Open("data", pebblestore.Options{FS: vfs.NewMem(), Log: log})
		require.NoError(t, err)
		n, err := node.Start(context.Background(), node.Options{Config: rig.Parse(t, channel+"connections: 1}]}]"), Network: network, Log: log, Store: s})
		require.NoError(t, err)
		overview := func() string {
			testkit.Advance(time.Second)
			client := http.Client{Transport: &http.Transport{DialContext: network.DialContext, DisableKeepAlives: true}}
			request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://127.0.0.1:9090/admin/overview", nil)
			answer, err := client.Do(request)
			require.NoError(t, err)
			defer answer.Body.Close()
			body, err := io.ReadAll(answer.Body)
			require.NoError(t, err)
			return string(body)
		}
		require.NotContains(t, overview(), "reload_stuck")
		require.NoError(t, n.Apply(rig.Parse(t, channel+"connections: 2}]}]")))
		require.Contains(t, overview(), `"code":"reload_stuck","critical":false,"subject":"a/main"`)
		close(release)
		require.NotContains(t, overview(), "reload_stuck")
		require.NoError(t, n.Stop(t.Context()))
	})
}
