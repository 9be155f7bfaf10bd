package pebblestore

import (
	"cmp"
	"context"
	"slices"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// writeRecords goes through the writes once for each table, in id order. A key
// that stays is cancelled and set again, as draft.cancel requires.
func (d *draft) writeRecords(writes []store.RecordWrite) {
	d.order = sortedOrder(d.order, len(writes), func(i, j int) int { return cmp.Compare(writes[i].ID, writes[j].ID) })
	for _, s := range stages {
		for _, i := range d.order {
			d.writeRow(&writes[i], s.stage, s.table)
		}
	}
	for _, step := range [...]func(*draft, *store.RecordWrite){
		(*draft).dequeue, (*draft).enqueue, (*draft).stopTimer, (*draft).startTimer,
	} {
		for _, i := range d.order {
			step(d, &writes[i])
		}
	}
}

func (d *draft) writeRow(w *store.RecordWrite, stage store.Stage, table byte) {
	if w.Was.Stage != stage && w.Stage != stage {
		return
	}
	d.key = idKey(d.key[:0], table, w.ID)
	switch w.Was.Stage {
	case store.History:
		// Sweep may have been there first.
		d.delete(d.key)
	case stage:
		d.cancel(d.key)
	}
	if w.Stage != stage {
		return
	}
	var place store.Place
	if stage == store.Waiting {
		place = w.Place
	}
	d.head = appendRowHead(d.head[:0], w.Version+1, place.Wake, place.Queue)
	if queued(place) {
		d.set(d.key, d.head, nil)
	} else {
		d.set(d.key, d.head, w.Body)
	}
}

// Records implements store.Reader.
func (s *Store) Records(ctx context.Context, ids []protocol.ID) ([]store.Record, error) {
	return query(ctx, s, func(v *view) ([]store.Record, error) { return v.records(ids) })
}

func (v *view) record(id protocol.ID) (store.Record, error) {
	records, err := v.records([]protocol.ID{id})
	if err != nil {
		return store.Record{}, err
	}
	return records[0], nil
}

func (v *view) records(ids []protocol.ID) ([]store.Record, error) {
	records := make([]store.Record, len(ids))
	order := sortedOrder(nil, len(ids), func(i, j int) int { return cmp.Compare(ids[i], ids[j]) })
	for _, s := range stages {
		for _, i := range order {
			if records[i].Version != 0 {
				continue
			}
			records[i].ID = ids[i]
			v.key = idKey(v.key[:0], s.table, ids[i])
			row, found, err := v.get(v.key)
			if found {
				records[i], err = decodeRow(ids[i], s.stage, row)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return records, v.fetchBodies(records)
}

// fetchBodies completes the records whose bodies are kept in their queues.
func (v *view) fetchBodies(records []store.Record) error {
	for i := range records {
		r := &records[i]
		if !queued(r.Place) {
			continue
		}
		v.key = queueKey(v.key[:0], r.Queue, r.ID)
		row, _, err := v.get(v.key)
		if err != nil {
			return err
		}
		if *r, err = decodeQueued(r.Queue, r.ID, row); err != nil {
			return err
		}
	}
	return nil
}

// ScanRecords implements store.Reader.
func (s *Store) ScanRecords(ctx context.Context, r store.RecordRange) ([]store.Record, error) {
	return query(ctx, s, func(v *view) (records []store.Record, err error) {
		for _, s := range stages {
			keys := span{idKey(nil, s.table, r.From), idKey(nil, s.table, r.To), r.Reverse, r.Limit}
			records, err = scan(v, records, keys, func(key, row []byte) (store.Record, error) {
				return decodeRow(idOf(key), s.stage, row)
			})
			if err != nil {
				return nil, err
			}
		}
		slices.SortFunc(records, func(a, b store.Record) int { return cmp.Compare(a.ID, b.ID) })
		if r.Reverse {
			slices.Reverse(records)
		}
		records = records[:min(len(records), max(r.Limit, 0))]
		return records, v.fetchBodies(records)
	})
}
