package cluster_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/cluster"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/tests/harness/testenv"
)

func TestARollingRestartMovesOneConnectionAtATime(t *testing.T) {
	r := newRig(t)
	r.limits["two"] = 2
	a, b, c := r.startThree()
	nodes := []*node{a, b, c}
	for i, name := range []string{"a", "b", "c"} {
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		require.NoError(t, nodes[i].Drain(ctx))
		cancel()
		for account := range r.limits {
			require.Empty(t, nodes[i].host.Open("mobile", account))
		}
		nodes[i].stop()
		nodes[i] = r.start(name)
		r.settle(nodes...)
	}
	fewest, _ := r.neverExceeded()
	for account, limit := range r.limits {
		require.GreaterOrEqual(t, fewest[account], limit-1, account)
	}
}

func TestOutagesOfPostgreSQL(t *testing.T) {
	r := newRig(t)
	server := testenv.Postgres(t)
	r.database = server.URL()
	a, b, c := r.startThree()

	// One node is cut off, while Consul still finds it healthy.
	mend := c.cable.sever(t)
	r.settle(a, b)
	r.awaitHealth(a, map[string]bool{"a": true, "b": true, "c": false})
	mend()
	r.settle(a, b, c)
	require.EqualValues(t, 1, c.renewals.Load())
	r.neverExceeded()

	// The server is away for longer than the takeover time.
	server.Stop()
	time.Sleep(times.Takeover + times.Beat)
	for _, n := range []*node{a, b, c} {
		require.Empty(t, n.host.Open("mobile", "seven"))
	}
	require.NoError(t, server.Start())
	r.settle(a, b, c)
	r.neverExceeded()
	for _, n := range []*node{a, b, c} {
		require.EventuallyWithT(t, func(c *assert.CollectT) {
			require.NoError(c, store.Write(t.Context(), n.store, &store.Batch{Counters: []store.Addition{{Name: "n", Delta: 1}}}))
		}, patience, poll)
	}
}

func TestChangedLimitsAndEligibleNodes(t *testing.T) {
	r := newRig(t)
	r.settings.Consul = ""
	a, b, c := r.startThree()
	apply := func() {
		for _, n := range []*node{a, b, c} {
			n.Apply(r.config(""))
		}
		r.settle(a, b, c)
	}

	r.limits, r.only = map[string]int{"one": 2, "three": 3, "seven": 4}, map[string][]string{"three": {"b"}}
	apply()
	most, _, _ := r.carrier.extremes()
	require.Equal(t, map[string]int{"one": 2, "three": 3, "four": 4, "seven": 7}, most)
	require.Equal(t, 3, b.host.Bound("mobile", "three"))
	r.neverExceeded()

	three := cluster.Account{Channel: "mobile", Name: "three"}
	require.Eventually(t, func() bool { return a.Elsewhere()[three] == 3 && b.Elsewhere()[three] == 0 }, patience, poll)

	// With nowhere to move to, a drain closes the connections.
	require.NoError(t, b.Drain(t.Context()))
	require.Eventually(t, func() bool { return a.Elsewhere()[three] == 0 }, patience, poll)
	require.Empty(t, a.host.Open("mobile", "three"))
}
