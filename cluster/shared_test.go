package cluster_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/cluster"
	"github.com/shortwire-sms/shortwire/internal/store"
)

func TestNodesFollowAPushOrSayWhyNot(t *testing.T) {
	r := newRig(t)
	a, b := r.start("a"), r.start("b")
	awaitVersions := func(ofA, ofB, errorOfB string) {
		require.EventuallyWithT(t, func(t *assert.CollectT) {
			members := a.Members()
			require.Len(t, members, 2)
			require.Equal(t, []string{ofA, ofB, errorOfB}, []string{members[0].ConfigVersion, members[1].ConfigVersion, members[1].ConfigError})
			require.Equal(t, "http://b.invalid", members[1].AdminURL)
		}, patience, poll)
	}
	push := func(text string) (string, error) {
		require.NoError(t, store.Write(t.Context(), a.store, &store.Batch{Entries: []store.EntryWrite{cluster.SharedWrite([]byte(text))}}))
		return cluster.Announce(t.Context(), r.settings, []byte(text))
	}
	first, err := push("first")
	require.NoError(t, err)
	applied := make(chan string, 10)
	a.Follow(a.store, func(text []byte) error {
		applied <- string(text)
		return nil
	})
	b.Follow(b.store, func(text []byte) error {
		if string(text) == "second" {
			return errors.New("unknown key")
		}
		return nil
	})
	awaitVersions(first, first, "")

	second, err := push("second")
	require.NoError(t, err)
	awaitVersions(second, first, "version "+second+": unknown key")
	pair, _, err := r.awaitRegistered(2).KV().Get("shortwire/config/version", nil)
	require.NoError(t, err)
	require.Equal(t, second, string(pair.Value))

	r.consul.Stop()
	third, err := push("third")
	require.ErrorContains(t, err, "Consul did not announce it")
	awaitVersions(third, third, "")
	require.Equal(t, []string{"first", "second", "third"}, []string{<-applied, <-applied, <-applied})
	require.Empty(t, applied)
}
