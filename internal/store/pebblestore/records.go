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
	d.order = d.order[:0]
	for i := range writes {
		if w := &writes[i]; tabled(w.Stage) || tabled(w.Was.Stage) {
			d.order = append(d.order, i)
		}
	}
	slices.SortFunc(d.order, func(i, j int) int { return cmp.Compare(writes[i].ID, writes[j].ID) })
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

func tabled(stage store.Stage) bool { return stage == store.Waiting || stage == store.History }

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
	return ask(ctx, s, func(e *engine) ([]store.Record, error) { return e.records(ids) })
}

func (e *engine) records(ids []protocol.ID) ([]store.Record, error) {
	records := make([]store.Record, len(ids))
	look := func(c *claims) {
		for i, id := range ids {
			if held, ok := c.held[id]; ok {
				records[i] = held.record(id)
			}
		}
	}
	return records, e.viewWith(look, func(v *view) error { return v.fill(records, ids) })
}

// fill reads those of the records that have no version yet. It finds no claimed one.
func (v *view) fill(records []store.Record, ids []protocol.ID) error {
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
				return err
			}
		}
	}
	return v.fetchBodies(records)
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
	return ask(ctx, s, func(e *engine) (records []store.Record, err error) {
		look := func(c *claims) { records = c.between(r.From, r.To) }
		err = e.viewWith(look, func(v *view) (err error) {
			records, err = v.mergeRange(records, r)
			return err
		})
		return records, err
	})
}

// mergeRange returns the first records of a range, among the tables' and those given.
func (v *view) mergeRange(records []store.Record, r store.RecordRange) (_ []store.Record, err error) {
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
}
