package pebblestore

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shortwire-sms/shortwire/protocol"
)

func TestTheRosterCacheNeverAnswersForAnotherCommit(t *testing.T) {
	c := rosterCache{latest: map[protocol.ID]cachedRoster{}}
	known := func(group protocol.ID, commit uint64) string {
		value, known := c.get(group, commit)
		if !known {
			return "unknown"
		}
		return string(value)
	}
	c.follow(5, []cachedRoster{{1, []byte("new"), 5}})
	c.offer(cachedRoster{1, []byte("old"), 4})
	require.Equal(t, []string{"unknown", "new", "new"}, []string{known(1, 4), known(1, 5), known(1, 6)})

	// A reader of commit 4 is slow, and meanwhile the cache forgets that 5 changed the group.
	c.follow(6, make([]cachedRoster, mostCachedRosters))
	c.offer(cachedRoster{1, []byte("old"), 4})
	require.Equal(t, "unknown", known(1, 6))
	c.offer(cachedRoster{1, []byte("new"), 6})
	require.Equal(t, "new", known(1, 7))
}
