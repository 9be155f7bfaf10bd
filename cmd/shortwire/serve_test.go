package main

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/web/view"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/smpp"
	"github.com/shortwire-sms/shortwire/testkit"
)

// fickleCarrier answers slowly, so that windows are full, and reports odd numbers
// undeliverable, so that a receipt which is matched wrongly shows.
func fickleCarrier(t *testing.T) *testkit.Carrier {
	return testkit.NewCarrier(t, testkit.CarrierConfig{Dialect: smpp.Dialect, OnSubmit: func(part testkit.Part) testkit.Outcome {
		receipt := testkit.Receipt{Delay: 50 * time.Millisecond}
		if number, _ := strconv.Atoi(part.Text()); number%2 == 1 {
			receipt.State = protocol.Undeliverable
		}
		return testkit.Outcome{Delay: 5 * time.Millisecond, Receipts: []testkit.Receipt{receipt}}
	}})
}

// stopUnderLoad sends numbered texts until stop has ended the gateway, and returns
// the ids of those that were acknowledged.
func stopUnderLoad(g gateway, carrier *testkit.Carrier, stop func()) map[int]protocol.ID {
	const senders, most, beforeStop = 8, 5000, 200
	var (
		group        sync.WaitGroup
		next         atomic.Int64
		mu           sync.Mutex
		acknowledged = map[int]protocol.ID{}
	)
	api := g.api()
	for range senders {
		group.Go(func() {
			for number := int(next.Add(1)); number <= most; number = int(next.Add(1)) {
				sent, err := api.Send(g.t.Context(), "", &view.Send{Draft: view.Draft{To: []string{phone}, Text: strconv.Itoa(number)}})
				if err != nil {
					return
				}
				mu.Lock()
				acknowledged[number] = sent.Messages[0].ID
				mu.Unlock()
			}
		})
	}
	carrier.ExpectSubmits(g.t, beforeStop)
	stop()
	group.Wait()
	require.GreaterOrEqual(g.t, len(acknowledged), beforeStop-senders)
	return acknowledged
}

// expectResults checks that each message left and got its own receipt, and counts the repeats.
func expectResults(g gateway, carrier *testkit.Carrier, acknowledged map[int]protocol.ID) (repeats int) {
	ctx, cancel := context.WithTimeout(g.t.Context(), patience)
	defer cancel()
	api, marked := g.api(), map[int]bool{}
	for number, id := range acknowledged {
		m, err := api.Await(ctx, id)
		require.NoError(g.t, err, "message %d is %s", number, m.Status)
		require.Equal(g.t, []message.Status{message.Delivered, message.Failed}[number%2], m.Status, "message %d", number)
		marked[number] = m.PossibleDuplicate
	}
	submits, copies := carrier.Submits(), map[string]int{}
	for _, part := range submits {
		copies[part.Text()]++
	}
	for number := range acknowledged {
		count := copies[strconv.Itoa(number)]
		require.True(g.t, count == 1 || count > 1 && marked[number], "message %d left %d times", number, count)
	}
	return len(submits) - len(copies)
}

func TestAKillUnderLoadLosesNothingAcknowledged(t *testing.T) {
	t.Parallel()
	carrier := fickleCarrier(t)
	g := serve(t, carrier.Address())
	acknowledged := stopUnderLoad(g, carrier, g.node.Kill)
	g.start()
	repeats := expectResults(g, carrier, acknowledged)
	t.Logf("%d acknowledged, %d repeats", len(acknowledged), repeats)
	require.LessOrEqual(t, repeats, 2*window*connections)
}

func TestSIGTERMUnderLoadLogsOutAndRepeatsNothing(t *testing.T) {
	t.Parallel()
	carrier := fickleCarrier(t)
	g := serve(t, carrier.Address())
	carrier.ExpectConnections(t, connections)
	acknowledged := stopUnderLoad(g, carrier, func() {
		require.NoError(t, g.node.Signal(syscall.SIGTERM))
		require.NoError(t, g.node.Wait(t.Context()))
	})
	require.EqualValues(t, connections, carrier.Counts().Logouts)
	g.start()
	require.Zero(t, expectResults(g, carrier, acknowledged))
}

func TestASecondProcessOnTheFolderIsTurnedAway(t *testing.T) {
	t.Parallel()
	g := serve(t, fickleCarrier(t).Address())
	g.fails("in use by another process", "serve", "--config", "shortwire.yaml")
	require.Contains(t, g.succeeds("send", "--to", phone, "--text", "2", "--wait"), "delivered")
}

func TestAChangedFileAndSIGHUPAreApplied(t *testing.T) {
	t.Parallel()
	carrier := fickleCarrier(t)
	g := serve(t, carrier.Address())
	carrier.ExpectConnections(t, connections)
	awaitKey := func(key string) {
		api := g.api()
		api.Key = key
		testkit.Eventually(t, patience, "the key "+key, func() bool {
			_, err := api.Campaigns(t.Context())
			return err == nil
		})
	}
	g.write("key", "the-first-key-in-a-file\n")
	g.configure(`tenants: [{name: shop, api_key: "${file:key}", sender: "10690001"}]` + "\n" + oneCarrier(carrier.Address()))
	awaitKey("the-first-key-in-a-file")
	g.fails("API key", "campaign", "list")

	g.write("key", "the-second-key-in-a-file\n")
	require.NoError(t, g.node.Signal(syscall.SIGHUP))
	awaitKey("the-second-key-in-a-file")

	g.configure("tenant: []\n")
	g.awaitLog("the configuration was refused")
	require.Contains(t, g.succeeds("send", "--api-key", "the-second-key-in-a-file", "--to", phone, "--text", "2", "--wait"), "delivered")
	require.EqualValues(t, connections, carrier.Counts().Logins)
}

func TestABackupOfARunningNodeIsRestored(t *testing.T) {
	t.Parallel()
	carrier := fickleCarrier(t)
	g := serve(t, carrier.Address())
	acknowledged := map[int]protocol.ID{}
	send := func(number int) {
		out := g.succeeds("send", "--json", "--to", phone, "--text", strconv.Itoa(number))
		acknowledged[number] = parse[view.Accepted](t, out).ID
	}
	send(2)
	expectResults(g, carrier, acknowledged)
	carrier.ExpectSettled(t)
	carrier.Down()
	testkit.Eventually(t, patience, "the links to be missed", func() bool { return !strings.Contains(g.succeeds("tree"), " bound ") })
	send(3)
	send(4)
	g.fails("token", "store", "backup", "copy", "--token", "wrong")
	g.succeeds("store", "backup", "copy")
	g.fails("already exists", "store", "backup", "copy")

	g.node.Kill()
	require.NoError(t, os.RemoveAll(filepath.Join(g.dir, "data")))
	require.NoError(t, os.Rename(filepath.Join(g.dir, "copy"), filepath.Join(g.dir, "data")))
	require.NoError(t, carrier.Up())
	g.start()
	send(6)
	require.Zero(t, expectResults(g, carrier, acknowledged))
}
