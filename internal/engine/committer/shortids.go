package committer

import (
	"errors"
	"sync"

	"github.com/shortwire-sms/shortwire/internal/store"
)

const shortIDBlock = 4096

// shortIDs is a block of 32-bit ids that this process has taken from the store.
type shortIDs struct {
	store     store.Store
	mu        sync.Mutex
	next, end int64
}

// ShortID returns an id for a peer that takes only 32 bits. It is unique across
// nodes and restarts until they run out. Once in thousands of calls it commits.
func (c *Committer) ShortID() (uint32, error) {
	const name = "short-ids"
	s := &c.shortIDs
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.next == s.end {
		used, err := s.store.Counters(c.ctx, []string{name})
		if err != nil {
			return 0, err
		}
		// The ceiling makes the block ours only if nobody has taken one since.
		end := used[0] + shortIDBlock
		err = store.Write(c.ctx, s.store, &store.Batch{Counters: []store.Addition{{Name: name, Delta: shortIDBlock, Ceiling: end}}})
		if err == nil {
			s.next, s.end = used[0], end
		} else if !errors.Is(err, store.ErrConflict) {
			return 0, err
		}
	}
	s.next++
	return uint32(s.next), nil
}
