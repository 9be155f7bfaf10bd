package ledger

import (
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model/message"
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
	// A single node is spared the second read.
	checked bool
	// owner is the message that a carrier id was just given to. While that lingers,
	// the entry stays in memory only.
	owner *item
}

func (e *entry) set(value []byte, expires message.Time) {
	e.Value, e.Expires, e.present, e.changed = value, int64(expires)/1000, true, true
}

func (e *entry) lingers() bool { return e.present && e.owner != nil && e.owner.lingers }

func (e *entry) delete() { e.Value, e.present, e.changed = nil, false, true }

func entryKey(space store.Space, fields ...string) store.Key {
	return store.Key{Space: space, Name: strings.Join(fields, "\x00")}
}

// blind returns an entry to be written whatever the store holds.
func (r *round) blind(key store.Key) *entry {
	e, _ := r.hold(key)
	return e
}

// hold returns the round's entry for a key. made says that it is new, and so empty.
func (r *round) hold(key store.Key) (e *entry, made bool) {
	if e = r.cache.entries[key.Space][key.Name]; e == nil {
		e, made = &entry{Entry: store.Entry{Key: key}}, true
		r.cache.entries[key.Space][key.Name] = e
	}
	return r.touchEntry(e), made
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
	if e := r.cache.entries[key.Space][key.Name]; e != nil {
		return r.touchEntry(e)
	}
	return r.loadEntries([]store.Key{key})[0]
}

// guarded is entry, for a change that depends on what was read.
func (r *round) guarded(key store.Key) *entry {
	e := r.entry(key)
	e.checked = true
	return e
}

// loadEntries returns the entries, having read those that were not in memory.
func (r *round) loadEntries(keys []store.Key) []*entry {
	entries := make([]*entry, len(keys))
	var unread []*entry
	var missing []store.Key
	for i, key := range keys {
		var made bool
		if entries[i], made = r.hold(key); made {
			unread, missing = append(unread, entries[i]), append(missing, key)
		}
	}
	if len(missing) == 0 || !r.mayReadEntries(missing) {
		return entries
	}
	found, err := r.store.Entries(r.ctx, missing)
	r.fail(err)
	for i, read := range found {
		e := unread[i]
		e.Version, e.Value, e.Expires = read.Version, read.Value, read.Expires
		e.stored = read.Version != 0
		// The store sweeps late, and what has expired must not count meanwhile.
		e.present = e.stored && (e.Expires == 0 || e.Expires >= int64(r.now)/1000)
	}
	return entries
}

func (r *round) writeEntries() {
	for _, e := range r.entries {
		if e.changed && (e.present || e.stored) && !e.lingers() {
			r.batch.Entries = append(r.batch.Entries, store.EntryWrite{Entry: e.Entry, Delete: !e.present, Checked: e.checked && r.shared})
		}
	}
}

func (r *round) keepEntries() {
	for _, e := range r.entries {
		if e.touched, e.changed = false, false; !e.lingers() {
			delete(r.cache.entries[e.Space], e.Name)
		}
	}
}
