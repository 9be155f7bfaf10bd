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
	return query(ctx, s, func(v *view) ([]store.Entry, error) {
		entries := make([]store.Entry, len(keys))
		for i, key := range keys {
			entries[i].Key = key
		}
		return entries, v.fillEntries(entries)
	})
}

// fillEntries completes entries that have only their keys.
func (v *view) fillEntries(entries []store.Entry) error {
	missing := make([]*store.Entry, len(entries))
	for i := range entries {
		missing[i] = &entries[i]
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

func (v *view) checkEntries(writes []store.EntryWrite) error {
	for i := range writes {
		if w := &writes[i]; w.Checked {
			now := []store.Entry{{Key: w.Key}}
			if err := v.fillEntries(now); err != nil || now[0].Version != w.Version {
				return cmp.Or(err, store.ErrConflict)
			}
		}
	}
	return nil
}

// writeEntries gives each entry the commit's number as its version, which so
// never repeats. Those that expire in one second share one row of expiryTable.
func (e *engine) writeEntries(batch *store.Batch) {
	for _, cleared := range batch.Cleared {
		e.deleteSpan(spaceSpan(cleared))
	}
	d, expiring := &e.draft, map[int64][]byte{}
	for i := range batch.Entries {
		w := &batch.Entries[i]
		if d.key = entryKey(d.key[:0], w.Key); w.Delete {
			d.delete(d.key)
			continue
		}
		d.value = append(appendPair(d.value[:0], d.commit, uint64(w.Expires)), w.Value...)
		if d.set(d.key, d.value); w.Expires != 0 {
			expiring[w.Expires] = appendField(expiring[w.Expires], d.key)
		}
	}
	d.writeExpiryRows(expiring)
}

func (d *draft) writeExpiryRows(expiring map[int64][]byte) {
	for expires, keys := range expiring {
		d.key = timeKey(d.key[:0], expiryTable, expires, d.commit)
		d.set(d.key, keys)
	}
}
