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
	err := s.step(ctx, func(e *engine, v *view) error { return e.draft.dropHistory(v, protocol.FirstID(keep)) })
	for from := []byte{expiryTable}; err == nil && from != nil; {
		err = s.step(ctx, func(e *engine, v *view) (err error) {
			from, err = e.draft.dropExpired(v, from, now.Unix())
			return err
		})
	}
	return err
}

func (d *draft) dropHistory(v *view, before protocol.ID) error {
	old := span{from: []byte{historyTable}, to: idKey(nil, historyTable, before)}
	found, err := scan(v, nil, old, 1, func(key, _ []byte) ([]byte, error) { return bytes.Clone(key), nil })
	if len(found) == 0 {
		return err
	}
	return d.batch.DeleteRange(found[0], old.to, nil)
}

// dropExpired works through expiryTable from a key on, and returns the key to go
// on from, or nil. The table only says where to look: an entry may have been
// deleted or given another expiry since.
func (d *draft) dropExpired(v *view, from []byte, now int64) ([]byte, error) {
	entries, next, err := d.takeExpiryRows(v, span{from: from, to: timeKey(nil, expiryTable, now, 0)})
	if err != nil {
		return nil, err
	}
	err = v.fillFromTable(entries)
	for _, entry := range entries {
		if entry.Expires != 0 && entry.Expires < now {
			d.key = entryKey(d.key[:0], entry.Key)
			d.delete(d.key)
		}
	}
	return next, err
}

func (d *draft) takeExpiryRows(v *view, rows span) (listed []store.Entry, next []byte, err error) {
	for len(listed) < sweepStep {
		after, err := scan(v, nil, rows, 1, func(row, list []byte) (_ []byte, err error) {
			d.cancel(row)
			listed, err = appendListedKeys(listed, list)
			return append(bytes.Clone(row), 0), err
		})
		if len(after) == 0 {
			return listed, nil, err
		}
		rows.from = after[0]
	}
	return listed, rows.from, nil
}

func appendListedKeys(listed []store.Entry, list []byte) ([]store.Entry, error) {
	for len(list) > 0 {
		key, rest, err := cutField(list)
		if err != nil || len(key) < 2 {
			return nil, errDamaged
		}
		listed, list = append(listed, store.Entry{Key: decodeEntryKey(key)}), rest
	}
	return listed, nil
}
