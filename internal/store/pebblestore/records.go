package pebblestore

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

var errHistoryIsFinal = errors.New("a record that is history cannot be written")

// writeRecords stores all but the claims.
func (d *draft) writeRecords(v *view, writes []store.RecordWrite) error {
	d.writes = d.writes[:0]
	for i := range writes {
		w := &writes[i]
		if inHistory(w.Was) {
			return errHistoryIsFinal
		}
		if inHistory(w.Place) || w.Stage == store.Waiting || w.Was.Stage == store.Waiting {
			d.writes = append(d.writes, w)
		}
	}
	slices.SortFunc(d.writes, func(a, b *store.RecordWrite) int { return cmp.Compare(a.ID, b.ID) })
	for group, writes := range byGroup(d.writes, func(w *store.RecordWrite) protocol.ID { return w.ID }) {
		d.writePage(historyTable, writes, inHistory)
		if err := d.writeRoster(v, group, writes); err != nil {
			return err
		}
	}
	for _, w := range d.writes {
		d.dequeue(w)
	}
	for _, w := range d.writes {
		d.enqueue(w)
	}
	return nil
}

// Records implements store.Reader.
func (s *Store) Records(ctx context.Context, ids []protocol.ID) ([]store.Record, error) {
	return ask(ctx, s, func(e *engine) ([]store.Record, error) { return e.records(ids) })
}

func (e *engine) records(ids []protocol.ID) ([]store.Record, error) {
	records := blanks(ids)
	var claimed claims
	err := e.viewWith(func() { claimed = e.claims }, func(v *view) error { return v.fill(records) })
	claimed.fill(records)
	return records, err
}

func byID(a, b store.Record) int { return cmp.Compare(a.ID, b.ID) }

// blanks returns records that have only their ids.
func blanks(ids []protocol.ID) []store.Record {
	records := make([]store.Record, len(ids))
	for i, id := range ids {
		records[i].ID = id
	}
	return records
}

// blanksAmong returns the records that have no version yet, in id order.
func blanksAmong(records []store.Record) (missing []*store.Record) {
	for i := range records {
		if records[i].Version == 0 {
			missing = append(missing, &records[i])
		}
	}
	slices.SortFunc(missing, func(a, b *store.Record) int { return cmp.Compare(a.ID, b.ID) })
	return missing
}

// complete puts a record in place of each blank for it.
func complete(missing []*store.Record, r *store.Record) {
	i, _ := slices.BinarySearchFunc(missing, r.ID, func(blank *store.Record, id protocol.ID) int { return cmp.Compare(blank.ID, id) })
	for ; i < len(missing) && missing[i].ID == r.ID; i++ {
		*missing[i] = *r
	}
}

// fill completes the blanks that are waiting or history.
func (v *view) fill(records []store.Record) error {
	for _, find := range [...]func(protocol.ID, slots, func(store.Record)) error{v.findWaiting, v.findHistory} {
		for group, missing := range byGroup(blanksAmong(records), func(r *store.Record) protocol.ID { return r.ID }) {
			var wanted slots
			for _, r := range missing {
				wanted |= slotOf(r.ID)
			}
			if err := find(group, wanted, func(r store.Record) { complete(missing, &r) }); err != nil {
				return err
			}
		}
	}
	return nil
}

// ScanRecords implements store.Reader.
func (s *Store) ScanRecords(ctx context.Context, r store.RecordRange) ([]store.Record, error) {
	return ask(ctx, s, func(e *engine) (records []store.Record, err error) {
		var claimed claims
		err = e.viewWith(func() { claimed = e.claims }, func(v *view) error {
			waiting, waitingErr := v.waitingIn(r)
			history, historyErr := v.historyIn(r)
			records = slices.Concat(claimed.in(r), waiting, history)
			slices.SortFunc(records, byID)
			if r.Reverse {
				slices.Reverse(records)
			}
			records = records[:min(len(records), max(r.Limit, 0))]
			return errors.Join(waitingErr, historyErr, v.fill(records))
		})
		return records, err
	})
}

// scanGroups gathers from the keys of a range, in whole groups, until it has its limit.
func scanGroups(
	v *view, table byte, r store.RecordRange, gather func([]store.Record, protocol.ID, []byte) ([]store.Record, error),
) (records []store.Record, err error) {
	keys := span{from: idKey(nil, table, groupOf(r.From)), to: pageKey(nil, table, groupOf(r.To), math.MaxUint64), reverse: r.Reverse}
	var last protocol.ID
	err = v.each(keys, func(key, value []byte) (more bool, err error) {
		if len(records) >= r.Limit && groupAt(key) != last {
			return false, nil
		}
		last = groupAt(key)
		records, err = gather(records, last, value)
		return true, err
	})
	return records, err
}
