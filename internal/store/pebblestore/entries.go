package pebblestore

import (
	"cmp"
	"context"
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
	return query(ctx, s, func(v *view) ([]store.Entry, error) { return v.entries(keys) })
}

func (v *view) entries(keys []store.Key) ([]store.Entry, error) {
	entries := make([]store.Entry, len(keys))
	for _, i := range sortedOrder(nil, len(keys), func(i, j int) int { return compareKeys(keys[i], keys[j]) }) {
		entries[i].Key = keys[i]
		v.key = entryKey(v.key[:0], keys[i])
		value, found, err := v.get(v.key)
		if found {
			entries[i], err = decodeEntry(keys[i], value)
		}
		if err != nil {
			return nil, err
		}
	}
	return entries, nil
}

// ScanEntries implements store.Reader.
func (s *Store) ScanEntries(ctx context.Context, r store.EntryRange) ([]store.Entry, error) {
	from, to := entryKey(nil, store.Key{Space: r.Space, Name: r.From}), entryKey(nil, store.Key{Space: r.Space, Name: r.To})
	if r.To == "" {
		to = be.AppendUint16(nil, be.Uint16(to)+1)
	}
	return query(ctx, s, func(v *view) ([]store.Entry, error) {
		return scan(v, nil, span{from, to, r.Reverse, r.Limit}, func(key, value []byte) (store.Entry, error) {
			return decodeEntry(decodeEntryKey(key), value)
		})
	})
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
	return e.view(func(v *view) error {
		entries, err := v.entries(keys)
		for i := range entries {
			if entries[i].Version != versions[i] {
				return store.ErrConflict
			}
		}
		return err
	})
}

// writeEntries gives each entry the commit's number as its version, which so
// never repeats. Those that expire in one second share one row of expiryTable.
func (d *draft) writeEntries(writes []store.EntryWrite, commit uint64) {
	expiring := map[int64][]byte{}
	d.order = sortedOrder(d.order, len(writes), func(i, j int) int { return compareKeys(writes[i].Key, writes[j].Key) })
	for _, i := range d.order {
		w := &writes[i]
		d.key = entryKey(d.key[:0], w.Key)
		if w.Delete {
			d.delete(d.key)
			continue
		}
		d.head = appendPair(d.head[:0], commit, uint64(w.Expires))
		d.set(d.key, d.head, w.Value)
		if w.Expires != 0 {
			expiring[w.Expires] = appendField(expiring[w.Expires], d.key)
		}
	}
	for expires, keys := range expiring {
		d.key = timeKey(d.key[:0], expiryTable, expires, commit)
		d.set(d.key, keys, nil)
	}
}
