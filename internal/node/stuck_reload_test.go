package node

import (
	"bytes"
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/store/pebblestore"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/rig"
	"github.com/shortwire-sms/shortwire/testkit"
)

func TestAReloadThatAnAccountMissesCountsAsIncomplete(t *testing.T) {
	defer zerolog.SetGlobalLevel(zerolog.GlobalLevel()) // A reload sets it.
	const channel = `channels: [{name: a, protocol: smpp, address: "127.0.0.1:12000", accounts: [{name: main, login: up, password: pw, `
	synctest.Test(t, func(t *testing.T) {
		defer time.Sleep(time.Minute)     // Libraries leave goroutines that sleep before they notice the end.
		log, release := rig.BlockingLog() // The account has no carrier, so it is soon stuck.
		s, err := pebblestore.Open("data", pebblestore.Options{FS: vfs.NewMem(), Log: log})
		require.NoError(t, err)
		n, err := Start(context.Background(), Options{Config: rig.Parse(t, channel+"connections: 1}]}]"), Network: testkit.NewNetwork(), Log: log, Store: s})
		require.NoError(t, err)
		reloaded := func(keys string) string {
			testkit.Advance(time.Second)
			n.reload(change{config: rig.Parse(t, channel+keys+"}]}]")})
			var metrics bytes.Buffer
			n.Metrics.WritePrometheus(&metrics)
			return metrics.String()
		}
		metrics := reloaded("connections: 2")
		require.Contains(t, metrics, `config_reloads_total{result="incomplete"} 1`)
		require.NotContains(t, metrics, `config_reloads_total{result="applied"}`)
		close(release)
		require.Contains(t, reloaded("connections: 3"), `config_reloads_total{result="applied"} 1`)
		require.NoError(t, n.Stop(t.Context()))
	})
}
