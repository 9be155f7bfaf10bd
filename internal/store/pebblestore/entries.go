package pebblestore

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/store"
)

func compareKeys(a, b store.Key) int {
	if a.Space != b.Space {
		return cmp.Compare(a.Space, b.Space)
	}
	return strings.Compare(a.Name, b.Name)
}

// Entries implements store.Reader.
func (s *Store) Entries(ctx context.Context, keys []store.Key) ([]store.Entry, error) {
	return ask(ctx, s, func(e *engine) ([]store.Entry, error) { return e.entries(keys) })
}

func (e *engine) entries(keys []store.Key) ([]store.Entry, error) {
	entries := make([]store.Entry, len(keys))
	for i, key := range keys {
		entries[i].Key = key
	}
	var logged []candidate
	look := func() { logged = e.ids.candidates(entries) }
	return entries, e.viewWith(look, func(v *view) error { return cmp.Or(v.fillFromLog(logged), v.fillFromTable(entries)) })
}

// fillFromTable reads those of the entries that have no version yet.
func (v *view) fillFromTable(entries []store.Entry) error {
	var missing []*store.Entry
	for i := range entries {
		if entries[i].Version == 0 {
			missing = append(missing, &entries[i])
		}
	}
	// Pebble reads neighbouring keys far faster than scattered ones.
	slices.SortFunc(missing, func(a, b *store.Entry) int { return compareKeys(a.Key, b.Key) })
	for _, entry := range missing {
		v.key = entryKey(v.key[:0], entry.Key)
		value, found, err := v.get(v.key)
		if found {
			*entry, err = decodeEntry(entry.Key, value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// ScanEntries implements store.Reader.
func (s *Store) ScanEntries(ctx context.Context, r store.EntryRange) ([]store.Entry, error) {
	if r.Space == store.CarrierIDs {
		if err := s.emptyIDLog(ctx); err != nil {
			return nil, err
		}
	}
	return query(ctx, s, func(v *view) ([]store.Entry, error) {
		return scan(v, nil, spaceSpan(r), r.Limit, func(key, value []byte) (store.Entry, error) {
			return decodeEntry(decodeEntryKey(key), value)
		})
	})
}

func spaceSpan(r store.EntryRange) span {
	from, to := entryKey(nil, store.Key{Space: r.Space, Name: r.From}), entryKey(nil, store.Key{Space: r.Space, Name: r.To})
	if r.To == "" {
		to = be.AppendUint16(nil, be.Uint16(to)+1)
	}
	return span{from, to, r.Reverse}
}

func decodeEntryKey(key []byte) store.Key {
	return store.Key{Space: store.Space(key[1]), Name: string(key[2:])}
}

func (e *engine) checkEntries(writes []store.EntryWrite) error {
	var keys []store.Key
	var versions []uint64
	for i := range writes {
		if w := &writes[i]; w.Checked {
			keys, versions = append(keys, w.Key), append(versions, w.Version)
		}
	}
	if len(keys) == 0 {
		return nil
	}
	entries, err := e.entries(keys)
	for i := range entries {
		if err == nil && entries[i].Version != versions[i] {
			return store.ErrConflict
		}
	}
	return err
}

// writeEntries gives each entry the commit's number as its version, which so
// never repeats. Those that expire in one second share one row of expiryTable.
func (d *draft) writeEntries(writes []*store.EntryWrite) {
	expiring := map[int64][]byte{}
	slices.SortFunc(writes, func(a, b *store.EntryWrite) int { return compareKeys(a.Key, b.Key) })
	for _, w := range writes {
		if w.Delete {
			d.key = entryKey(d.key[:0], w.Key)
			d.delete(d.key)
		} else if d.setEntry(&w.Entry, d.commit); w.Expires != 0 {
			expiring[w.Expires] = appendField(expiring[w.Expires], d.key)
		}
	}
	for expires, keys := range expiring {
		d.key = timeKey(d.key[:0], expiryTable, expires, d.commit)
		d.set(d.key, keys, nil)
	}
}

func (d *draft) setEntry(entry *store.Entry, version uint64) {
	d.key, d.head = entryKey(d.key[:0], entry.Key), appendPair(d.head[:0], version, uint64(entry.Expires))
	d.set(d.key, d.head, entry.Value)
}
