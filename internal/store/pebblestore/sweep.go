package pebblestore

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// A step of Sweep looks at about so many entries, or groups of messages, before others may commit.
const sweptEntries, sweptGroups = 1000, 128

// Sweep implements store.Store. It works on a disk that is too full for any other commit.
func (s *Store) Sweep(ctx context.Context, now, keep time.Time) (err error) {
	for from, end := protocol.ID(0), protocol.FirstID(keep); err == nil && from < end; {
		err = s.write(ctx, s.disk.sweepRoom(), func(e *engine, v *view) (err error) {
			from, err = e.dropArchived(v, from, end)
			return err
		})
	}
	for from := []byte{expiryTable}; err == nil && from != nil; {
		err = s.write(ctx, s.disk.sweepRoom(), func(e *engine, v *view) (err error) {
			from, err = e.draft.dropExpired(v, from, now.Unix())
			return err
		})
	}
	for aged := true; err == nil && aged && s.disk.has(s.disk.minimum()); {
		err = s.write(ctx, s.disk.sweepRoom(), func(e *engine, _ *view) error {
			err := e.finishRecent()
			aged = !e.draft.batch.Empty()
			return err
		})
	}
	// What was deleted before a step was refused makes room for the next Sweep.
	return cmp.Or(err, s.use(func(e *engine) error { return cmp.Or(e.compactGarbage(ctx), e.eraseTexts(ctx)) }), s.LoadDamage(ctx, s))
}

// dropArchived deletes some groups from one on, and writes their live messages again.
// It returns the group to go on from.
func (e *engine) dropArchived(v *view, from, end protocol.ID) (next protocol.ID, _ error) {
	groups := map[protocol.ID]idSet{}
	next = end
	err := v.eachKey(groupSpan(bodyTable, from, end), func() (bool, error) {
		if group, ids := pageKey(v.iter.Key()); len(groups) < sweptGroups || groups[group] != 0 {
			groups[group] |= ids
		} else {
			next = group
		}
		return next == end, nil
	})
	var live []protocol.ID
	anyEnded := false
	for group, ids := range groups {
		err = cmp.Or(err, v.readProgress(group, e.progress.of(group), ids, func(id protocol.ID, state []byte) error {
			if place, err := placeOf(state); err != nil || place.Stage != message.Waiting {
				ids, anyEnded = ids&^bitOf(id), true
			}
			return nil
		}))
		live = slices.AppendSeq(live, ids.in(group))
	}
	if err != nil || !anyEnded {
		return next, err
	}
	kept, err := e.records(v, live)
	if err == nil {
		err = e.replaceGroups(from, next, slices.DeleteFunc(kept, func(r store.Record) bool { return r.Message == nil }))
	}
	return next, err
}

func (e *engine) replaceGroups(from, to protocol.ID, kept []store.Record) error {
	d := &e.draft
	e.deleteSpan(groupSpan(bodyTable, from, to))
	e.deleteSpan(groupSpan(progressTable, from, to))
	for i := range kept {
		if d.bodies = append(d.bodies, &kept[i]); kept[i].Stage == message.Waiting {
			d.value = appendState(d.value[:0], &kept[i])
			e.progress.set(kept[i].ID, d.value)
		}
	}
	d.writeBodies()
	return e.finishRecent()
}

// dropExpired works through expiryTable from a key on, and returns the key to go
// on from, or nil. The table only says where to look: an entry may have been
// deleted or given another expiry since.
func (d *draft) dropExpired(v *view, from []byte, now int64) (next []byte, err error) {
	var listed []store.Entry
	err = v.each(span{from: from, to: timeKey(nil, expiryTable, now, 0)}, func(row, list []byte) (more bool, err error) {
		if len(listed) >= sweptEntries {
			next = bytes.Clone(row)
			return false, nil
		}
		d.deleteOnce(row)
		listed, err = appendListedKeys(listed, list)
		return true, err
	})
	err = cmp.Or(err, v.fillEntries(listed))
	for _, entry := range listed {
		if entry.Expires != 0 && entry.Expires < now {
			d.key = entryKey(d.key[:0], entry.Key)
			d.delete(d.key)
		}
	}
	return next, err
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
