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
	c := r.flight
	if c == nil || r.err != nil || !worthComparing(len(ids), len(c.items)) {
		return r.mayRead()
	}
	for _, id := range ids {
		r.askedIDs.Set(id, struct{}{})
	}
	touched := slices.ContainsFunc(c.items, func(it *item) bool {
		_, asked := r.askedIDs.Get(it.id)
		return asked
	})
	for _, id := range ids {
		r.askedIDs.Take(id)
	}
	return !touched || r.mayRead()
}

// mayReadEntries waits only if that commit wrote an entry with one of the names.
func (r *round) mayReadEntries(keys []store.Key) bool {
	c := r.flight
	if c == nil || r.err != nil || !worthComparing(len(keys), len(c.batch.Entries)) {
		return r.mayRead()
	}
	defer clear(r.askedNames)
	for _, key := range keys {
		r.askedNames[key.Name] = struct{}{}
	}
	for i := range c.batch.Entries {
		if _, asked := r.askedNames[c.batch.Entries[i].Name]; asked {
			return r.mayRead()
		}
	}
	return true
}

// worthComparing keeps reads one at a time from each going through a whole commit.
func worthComparing(asked, touched int) bool { return asked >= touched/64 }
