package ledger

import (
	"slices"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// mayRead, or one of its narrower forms, must be asked before each read. It waits for
// the commit before this one, whose writes memory no longer has.
func (r *round) mayRead() bool {
	if r.err == nil {
		r.fail(r.awaitFlight())
	}
	return r.err == nil
}

// mayReadRecords waits only if that commit touched one of the records.
func (r *round) mayReadRecords(ids []protocol.ID) bool {
	if c := r.flight; c != nil && r.err == nil && !overlap(&r.askedIDs, ids, c.items, func(it *item) protocol.ID { return it.id }) {
		return true
	}
	return r.mayRead()
}

// mayReadEntries waits only if that commit touched one of the entries.
func (r *round) mayReadEntries(keys []store.Key) bool {
	if c := r.flight; c != nil && r.err == nil && !overlap(&r.askedKeys, keys, c.entries, func(e *entry) store.Key { return e.Key }) {
		return true
	}
	return r.mayRead()
}

// overlap reports whether anything touched has a key that is asked for. set is scratch space.
func overlap[K comparable, T any](set *map[K]struct{}, asked []K, touched []T, key func(T) K) bool {
	// Reads one at a time would each go through all that was touched.
	if len(asked) < len(touched)/64 {
		return true
	}
	if *set == nil {
		*set = map[K]struct{}{}
	}
	defer clear(*set)
	for _, k := range asked {
		(*set)[k] = struct{}{}
	}
	return slices.ContainsFunc(touched, func(t T) bool {
		_, found := (*set)[key(t)]
		return found
	})
}
