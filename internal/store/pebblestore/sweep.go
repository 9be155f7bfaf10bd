package pebblestore

import (
	"bytes"
	"context"
	"time"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// sweepStep is about how many entries Sweep looks at before others may commit.
const sweepStep = 1000

// Sweep implements store.Store. A record's age is that of its id.
func (s *Store) Sweep(ctx context.Context, now, keep time.Time) error {
	step := func(draft func(*draft, *view) error) error {
		return s.inTurn(ctx, func() error {
			return s.write(s.disk.floor(), func(e *engine) error {
				return e.view(func(v *view) error { return draft(&e.draft, v) })
			})
		})
	}
	err := step(func(d *draft, v *view) error { return d.dropHistory(v, protocol.FirstID(keep)) })
	for from := []byte{expiryTable}; err == nil && from != nil; {
		err = step(func(d *draft, v *view) (err error) {
			from, err = d.dropExpired(v, from, now.Unix())
			return err
		})
	}
	return err
}

func (d *draft) dropHistory(v *view, before protocol.ID) error {
	old := span{from: []byte{historyTable}, to: idKey(nil, historyTable, before), limit: 1}
	found, err := scan(v, nil, old, func(key, _ []byte) ([]byte, error) { return bytes.Clone(key), nil })
	if len(found) == 0 {
		return err
	}
	return d.batch.DeleteRange(found[0], old.to, nil)
}

// dropExpired works through expiryTable from a key on, and returns the key to go
// on from, or nil. The table only says where to look: an entry may have been
// deleted or given another expiry since.
func (d *draft) dropExpired(v *view, from []byte, now int64) ([]byte, error) {
	keys, next, err := d.takeExpiryRows(v, span{from: from, to: timeKey(nil, expiryTable, now, 0), limit: 1})
	if err != nil {
		return nil, err
	}
	entries, err := v.entries(keys)
	for _, entry := range entries {
		if entry.Expires != 0 && entry.Expires < now {
			d.key = entryKey(d.key[:0], entry.Key)
			d.delete(d.key)
		}
	}
	return next, err
}

func (d *draft) takeExpiryRows(v *view, rows span) (keys []store.Key, next []byte, err error) {
	for len(keys) < sweepStep {
		after, err := scan(v, nil, rows, func(row, list []byte) (_ []byte, err error) {
			d.cancel(row)
			keys, err = appendListedKeys(keys, list)
			return append(bytes.Clone(row), 0), err
		})
		if len(after) == 0 {
			return keys, nil, err
		}
		rows.from = after[0]
	}
	return keys, rows.from, nil
}

func appendListedKeys(keys []store.Key, list []byte) ([]store.Key, error) {
	for len(list) > 0 {
		key, rest, err := cutField(list)
		if err != nil || len(key) < 2 {
			return nil, errDamaged
		}
		keys, list = append(keys, decodeEntryKey(key)), rest
	}
	return keys, nil
}
