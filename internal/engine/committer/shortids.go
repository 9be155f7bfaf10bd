package committer

import (
	"context"
	"errors"
	"sync"

	"github.com/shortwire-sms/shortwire/internal/store"
)

// shortIDBlock lasts a busy node long enough to take the next from a slow store.
const shortIDBlock = 1 << 16

var errNoShortIDs = errors.New("the store has yet to give more short ids")

// shortIDs holds 32-bit ids that this process has taken from the store ahead of need.
type shortIDs struct {
	store store.Store
	// low asks for another block.
	low chan struct{}

	mu     sync.Mutex
	blocks []idBlock
}

type idBlock struct{ last, end int64 }

// ShortID returns an id for a peer that takes only 32 bits. It is unique across
// nodes and restarts until they run out. It never waits for the store.
func (c *Committer) ShortID() (uint32, error) {
	s := &c.shortIDs
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.areLow() {
		signal(s.low)
	}
	if len(s.blocks) == 0 {
		return 0, errNoShortIDs
	}
	block := &s.blocks[0]
	if block.last++; block.last == block.end {
		s.blocks = s.blocks[1:]
	}
	return uint32(block.last), nil
}

func (s *shortIDs) areLow() bool {
	return len(s.blocks) == 0 || len(s.blocks) == 1 && s.blocks[0].end-s.blocks[0].last < shortIDBlock/2
}

func (s *shortIDs) run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.low:
			s.replenish(ctx)
		}
	}
}

// replenish takes a block if one is needed. After a failure, the next ShortID asks again.
func (s *shortIDs) replenish(ctx context.Context) {
	const name = "short-ids"
	s.mu.Lock()
	needed := s.areLow()
	s.mu.Unlock()
	for needed {
		used, err := s.store.Counters(ctx, []string{name})
		if err != nil {
			return
		}
		// The ceiling makes the block ours only if nobody has taken one since.
		end := used[0] + shortIDBlock
		err = store.Write(ctx, s.store, &store.Batch{Counters: []store.Addition{{Name: name, Delta: shortIDBlock, Ceiling: end}}})
		if needed = errors.Is(err, store.ErrConflict); err == nil {
			s.mu.Lock()
			s.blocks = append(s.blocks, idBlock{used[0], end})
			s.mu.Unlock()
		}
	}
}
