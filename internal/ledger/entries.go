package ledger

import (
	"strings"

	"github.com/shortwire-sms/shortwire/internal/message"
	"github.com/shortwire-sms/shortwire/internal/store"
)

// entry is a store entry in memory.
type entry struct {
	store.Entry
	// stored is whether the store is known to have it, and present whether the
	// round leaves it there.
	stored, present  bool
	touched, changed bool
	// checked makes the commit conflict if another node has written it meanwhile.
	checked bool
}

func (e *entry) set(value []byte, expires message.Time) {
	e.Value, e.Expires, e.present, e.changed = value, int64(expires)/1000, true, true
}

func (e *entry) delete() { e.Value, e.present, e.changed = nil, false, true }

func entryKey(space store.Space, fields ...string) store.Key {
	return store.Key{Space: space, Name: strings.Join(fields, "\x00")}
}

// blind returns an entry to be written whatever the store holds.
func (r *round) blind(key store.Key) *entry {
	e := r.cache.entries[key]
	if e == nil {
		e = &entry{Entry: store.Entry{Key: key}}
		r.cache.entries[key] = e
	}
	return r.touchEntry(e)
}

func (r *round) touchEntry(e *entry) *entry {
	if !e.touched {
		e.touched = true
		r.entries = append(r.entries, e)
	}
	return e
}

// entry returns an entry as the store has it. Call loadEntries first, for a batch.
func (r *round) entry(key store.Key) *entry {
	if e := r.cache.entries[key]; e != nil {
		return r.touchEntry(e)
	}
	r.loadEntries([]store.Key{key})
	return r.blind(key)
}

// guarded is entry, for a change that depends on what was read.
func (r *round) guarded(key store.Key) *entry {
	e := r.entry(key)
	e.checked = true
	return e
}

// loadEntries reads those of the entries that are not in memory.
func (r *round) loadEntries(keys []store.Key) {
	var missing []store.Key
	for _, key := range keys {
		if r.cache.entries[key] == nil {
			missing = append(missing, key)
		}
	}
	if len(missing) == 0 || r.err != nil {
		return
	}
	found, err := r.store.Entries(r.ctx, missing)
	r.fail(err)
	for i, read := range found {
		e := r.blind(missing[i])
		e.Version, e.Value, e.Expires = read.Version, read.Value, read.Expires
		e.stored = read.Version != 0
		// The store sweeps late, and what has expired must not count meanwhile.
		e.present = e.stored && (e.Expires == 0 || e.Expires >= int64(r.now)/1000)
	}
}

func (r *round) writeEntries() {
	for _, e := range r.entries {
		if e.changed && (e.present || e.stored) {
			r.batch.Entries = append(r.batch.Entries, store.EntryWrite{Entry: e.Entry, Delete: !e.present, Checked: e.checked})
		}
	}
}

func (r *round) keepEntries() {
	for _, e := range r.entries {
		keep := e.changed && e.present && e.Space == store.CarrierIDs
		e.stored, e.touched, e.changed = e.present, false, false
		if !keep {
			delete(r.cache.entries, e.Key)
		} else if key, ok := r.cache.recentEntries.push(e.Key); ok {
			delete(r.cache.entries, key)
		}
	}
}

func (r *round) forgetEntries() {
	for _, e := range r.entries {
		delete(r.cache.entries, e.Key)
	}
}
