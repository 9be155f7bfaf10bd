package clustertest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/testkit"
)

const (
	takeoverLimit = 10 * time.Second
	// A dead node's connection may repeat two windows of messages.
	repeatsPerConnection = 2 * 16
)

// limits are the accounts' connections: fewer than the nodes, as many, and no multiple.
var limits = map[string]int{"one": 1, "three": 3, "four": 4, "seven": 7}

const allConnections = 1 + 3 + 4 + 7

func limitsYAML(carrier *testkit.Carrier) string {
	yaml := shopYAML + fmt.Sprintf("channels:\n  - name: out\n    protocol: smpp\n    address: %s\n    accounts:\n", carrier.Address())
	for login, limit := range limits {
		yaml += fmt.Sprintf("      - {name: %s, login: %s, password: %s, connections: %d}\n", login, login, password, limit)
	}
	return yaml
}

// awaitBalance waits until these nodes share all the connections evenly.
func awaitBalance(t *testing.T, carrier *testkit.Carrier, nodes ...*node) {
	t.Helper()
	eventually(t, "every limit to be reached, in even shares", func() bool {
		var shares []int
		total := 0
		for _, n := range nodes {
			shares = append(shares, n.bound(t))
			total += shares[len(shares)-1]
		}
		return total == allConnections && slices.Max(shares)-slices.Min(shares) <= 1 && carrier.Counts().Connections == total
	})
	for login, limit := range limits {
		_, peak := carrier.Connections(login)
		require.Equal(t, limit, peak, "the most connections of account %s", login)
	}
}

// watchStalls adds up the spells in which the machine kept this process from
// running. They hold up the nodes too, and are the only slack that a takeover gets.
func watchStalls(ctx context.Context) (stop func() time.Duration) {
	const step, noticeable = 10 * time.Millisecond, 50 * time.Millisecond
	ctx, cancel := context.WithCancel(ctx)
	total := make(chan time.Duration, 1)
	go func() {
		var stalled time.Duration
		for ctx.Err() == nil {
			before := time.Now()
			time.Sleep(step)
			if late := time.Since(before) - step; late > noticeable {
				stalled += late
			}
		}
		total <- stalled
	}()
	return func() time.Duration {
		cancel()
		return <-total
	}
}

func TestTakeover(t *testing.T) {
	t.Parallel()
	s, carrier := newSite(t), newCarrier(t)
	proxy, err := testkit.StartProxy(s.postgres.Address())
	require.NoError(t, err)
	t.Cleanup(proxy.Close)
	s.c.Postgres = strings.Replace(s.c.Postgres, s.postgres.Address(), proxy.Address(), 1)
	s.start(t, limitsYAML(carrier))

	survive := func(t *testing.T, victim *node, fail, mend func()) {
		awaitBalance(t, carrier, s.nodes...)
		l := startLoad(t, carrier, s.nodes)
		survivors := slices.DeleteFunc(slices.Clone(s.nodes), func(n *node) bool { return n == victim })
		stalls, failed := watchStalls(t.Context()), time.Now()
		fail()
		eventually(t, "the takeover", func() bool { return survivors[0].bound(t)+survivors[1].bound(t) == allConnections })
		logins := carrier.Logins()
		took, stalled := logins[len(logins)-1].Time.Sub(failed), stalls()
		t.Logf("taken over in %v, of which the machine stalled for %v", took, stalled)
		assert.Less(t, took, takeoverLimit+stalled)
		awaitBalance(t, carrier, survivors...)

		// Nothing may depend on the victim's return.
		defer awaitBalance(t, carrier, s.nodes...)
		defer mend()
		repeated, _ := l.finish(t)
		assert.LessOrEqual(t, repeated, repeatsPerConnection*allConnections/len(s.nodes))
	}

	t.Run("kill -9, and the disk is lost", func(t *testing.T) {
		survive(t, s.a, s.a.Kill, func() {
			require.NoError(t, os.RemoveAll(filepath.Join(s.a.Dir, "data")))
			s.a.start(t)
		})
	})
	t.Run("SIGSTOP", func(t *testing.T) {
		if runtime.GOOS != "linux" {
			t.Skip("only Linux kills a frozen node")
		}
		survive(t, s.b, func() { require.NoError(t, s.b.Signal(syscall.SIGSTOP)) }, func() {
			require.ErrorContains(t, s.b.Wait(t.Context()), "killed")
			s.b.start(t)
		})
	})
	t.Run("cut from PostgreSQL", func(t *testing.T) {
		survive(t, s.c, proxy.BlackHole, func() {
			proxy.Heal()
			require.NoError(t, s.c.AwaitReady(t.Context()), "the same process comes back")
		})
	})
	t.Run("a node works under its new lease", func(t *testing.T) {
		startLoad(t, carrier, []*node{s.c}).finish(t)
	})
}

func TestRollingRestart(t *testing.T) {
	t.Parallel()
	s, carrier := newSite(t), newCarrier(t)
	s.start(t, limitsYAML(carrier))
	awaitBalance(t, carrier, s.nodes...)
	l := startLoad(t, carrier, s.nodes)

	watching, stopWatching := context.WithCancel(t.Context())
	emptied := make(chan error, 1)
	go func() {
		emptied <- carrier.Wait(watching, func() bool {
			return min(connections(carrier, "three"), connections(carrier, "four"), connections(carrier, "seven")) == 0
		})
	}()
	for _, n := range s.nodes {
		n.drain(t)
		n.start(t)
		l.awaitProgress(t)
	}
	awaitBalance(t, carrier, s.nodes...)
	stopWatching()
	assert.ErrorIs(t, <-emptied, context.Canceled, "an account with several connections was left with none")

	messages, receipts := l.finish(t)
	assert.Zero(t, messages, "repeated messages")
	assert.Zero(t, receipts, "repeated receipts")
}
