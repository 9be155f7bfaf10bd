package pebblestore

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

var errHistoryIsFinal = errors.New("a record that is history cannot be written")

// writeRecords stores all but the claims.
func (d *draft) writeRecords(v *view, writes []store.RecordWrite) error {
	d.waiting, d.ended = d.waiting[:0], d.ended[:0]
	for i := range writes {
		w := &writes[i]
		if w.Was.Stage == store.History {
			return errHistoryIsFinal
		}
		if w.Stage == store.History {
			d.ended = append(d.ended, w)
		}
		if w.Stage == store.Waiting || w.Was.Stage == store.Waiting {
			d.waiting = append(d.waiting, w)
		}
	}
	for _, list := range [...][]*store.RecordWrite{d.waiting, d.ended} {
		slices.SortFunc(list, func(a, b *store.RecordWrite) int { return cmp.Compare(a.ID, b.ID) })
	}
	d.writeHistory(d.ended)
	for group, writes := range byGroup(d.waiting, func(w *store.RecordWrite) protocol.ID { return groupOf(w.ID) }) {
		if err := d.writeRoster(v, group, writes); err != nil {
			return err
		}
	}
	for _, w := range d.waiting {
		d.dequeue(w)
	}
	for _, w := range d.waiting {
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
	var held []claimRead
	return records, e.viewWith(func() { held = e.claims.locate(records) }, func(v *view) error {
		return cmp.Or(v.fillFromClaims(held), v.fillFromRosters(records), v.fillFromHistory(records))
	})
}

func byPointedID(a, b *store.Record) int { return cmp.Compare(a.ID, b.ID) }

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
	slices.SortFunc(missing, byPointedID)
	return missing
}

// complete puts a record in place of each blank for it, and counts them.
func complete(missing []*store.Record, r *store.Record) (count int) {
	i, _ := slices.BinarySearchFunc(missing, r.ID, func(blank *store.Record, id protocol.ID) int { return cmp.Compare(blank.ID, id) })
	for ; i+count < len(missing) && missing[i+count].ID == r.ID; count++ {
		*missing[i+count] = *r
	}
	return count
}

// ScanRecords implements store.Reader.
func (s *Store) ScanRecords(ctx context.Context, r store.RecordRange) ([]store.Record, error) {
	return ask(ctx, s, func(e *engine) (records []store.Record, err error) {
		var held []claimRead
		look := func() {
			records = firstOf(e.claims.in(r), r)
			held = e.claims.locate(records)
		}
		err = e.viewWith(look, func(v *view) error {
			claimsErr := v.fillFromClaims(held)
			waiting, waitingErr := v.waitingIn(r)
			history, historyErr := v.historyIn(r)
			records = firstOf(slices.Concat(records, waiting, history), r)
			return errors.Join(claimsErr, waitingErr, historyErr, v.fillFromRosters(records))
		})
		return records, err
	})
}

// firstOf puts records in a range's order, and keeps to its limit.
func firstOf(records []store.Record, r store.RecordRange) []store.Record {
	slices.SortFunc(records, byID)
	if r.Reverse {
		slices.Reverse(records)
	}
	return records[:min(len(records), max(r.Limit, 0))]
}

// groupSpan has the keys of the groups from first to last.
func groupSpan(table byte, first, last protocol.ID) span {
	return span{from: idKey(nil, table, first), to: append(idKey(nil, table, last), 0xff)}
}

// scanGroups calls gather at each key of a range, in whole groups, until found has the limit.
func (v *view) scanGroups(table byte, groupOf func(protocol.ID) protocol.ID, r store.RecordRange, found *[]store.Record, gather func() error) error {
	keys := groupSpan(table, groupOf(r.From), groupOf(r.To))
	keys.reverse = r.Reverse
	var last protocol.ID
	return v.eachKey(keys, func() (more bool, _ error) {
		group := groupAt(v.iter.Key())
		if len(*found) >= r.Limit && group != last {
			return false, nil
		}
		last = group
		return true, gather()
	})
}
