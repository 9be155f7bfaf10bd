package ledger

import (
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Most receipts come soon, so the latest messages that await one stay in memory.
const recentlySent = 16_384

// cache holds what the round has touched, what is on loan, and a bounded number
// of recently sent messages with their carrier ids.
type cache struct {
	items   map[protocol.ID]*item
	entries map[store.Key]*entry

	recentItems   ring[protocol.ID]
	recentEntries ring[store.Key]
}

func newCache(shared bool) cache {
	c := cache{items: map[protocol.ID]*item{}, entries: map[store.Key]*entry{}}
	// Any node may get the receipt, so what one remembers would go out of date.
	if !shared {
		c.recentItems.limit, c.recentEntries.limit = recentlySent, recentlySent
	}
	return c
}

// ring keeps the latest values, up to a limit.
type ring[T any] struct {
	values []T
	oldest int
	limit  int
}

// push adds a value, and returns the one that it displaces.
func (r *ring[T]) push(v T) (displaced T, ok bool) {
	switch {
	case len(r.values) < r.limit:
		r.values = append(r.values, v)
		return displaced, false
	case r.limit == 0:
		return v, true
	}
	displaced, r.values[r.oldest] = r.values[r.oldest], v
	r.oldest = (r.oldest + 1) % r.limit
	return displaced, true
}
