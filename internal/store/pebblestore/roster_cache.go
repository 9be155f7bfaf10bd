package pebblestore

import (
	"sync"

	"github.com/shortwire-sms/shortwire/protocol"
)

const mostCachedRosters = 2048

// rosterCache has the rosters last read or written, in their stored form. A group's
// records come and go in a few commits in a row, and each would search every level for it.
type rosterCache struct {
	mu     sync.Mutex
	latest map[protocol.ID]cachedRoster
	// It has every roster written after the commit emptied.
	emptied uint64
}

type cachedRoster struct {
	group protocol.ID
	// value is empty when the group has no roster, and has been so since a commit.
	value []byte
	since uint64
}

// get returns a roster as it was after a commit.
func (c *rosterCache) get(group protocol.ID, commit uint64) (value []byte, known bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	cached, known := c.latest[group]
	return cached.value, known && cached.since <= commit
}

// offer takes what a reader has found, unless a later commit may have changed it.
func (c *rosterCache) offer(found cachedRoster) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, known := c.latest[found.group]; !known && found.since >= c.emptied && len(c.latest) < mostCachedRosters {
		c.latest[found.group] = found
	}
}

// follow takes the rosters that a commit has written.
func (c *rosterCache) follow(commit uint64, written []cachedRoster) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.latest)+len(written) >= mostCachedRosters {
		clear(c.latest)
		c.emptied = commit
	}
	for _, each := range written[:min(len(written), mostCachedRosters)] {
		c.latest[each.group] = each
	}
}
