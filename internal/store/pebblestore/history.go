package pebblestore

import (
	"slices"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Messages that left by many channels end far out of order, so history has wider groups.
// A page's key lists its records, and a look-up reads only the page that it needs.
const (
	historyGroupSize = 1024
	recordsPerPage   = 64
)

func historyGroupOf(id protocol.ID) protocol.ID { return id &^ (historyGroupSize - 1) }

// writeHistory takes writes in id order.
func (d *draft) writeHistory(writes []*store.RecordWrite) {
	for group, all := range byGroup(writes, func(w *store.RecordWrite) protocol.ID { return historyGroupOf(w.ID) }) {
		for page := range slices.Chunk(all, recordsPerPage) {
			d.key, d.head = idKey(d.key[:0], historyTable, group), d.head[:0]
			for _, w := range page {
				d.key, d.head = be.AppendUint16(d.key, uint16(w.ID-group)), appendToPage(d.head, group, w)
			}
			d.set(d.key, d.head, nil)
		}
	}
}

// readHistory gives the wanted records of the page that the view is at.
func (v *view) readHistory(wanted func(protocol.ID) bool, found func(store.Record)) error {
	key := v.iter.Key()
	group, listed := groupAt(key), key[1+8:]
	for len(listed) >= 2 && !wanted(group+protocol.ID(be.Uint16(listed))) {
		listed = listed[2:]
	}
	if len(listed) < 2 {
		return nil
	}
	page, err := v.iter.ValueAndErr()
	if err != nil {
		return err
	}
	return readPage(group, page, func(r store.Record) {
		if wanted(r.ID) {
			r.Stage, r.Body = store.History, own(r.Body)
			found(r)
		}
	})
}

// fillFromHistory completes the blanks that are history.
func (v *view) fillFromHistory(records []store.Record) error {
	for group, missing := range byGroup(blanksAmong(records), func(r *store.Record) protocol.ID { return historyGroupOf(r.ID) }) {
		var wanted [historyGroupSize]bool
		left := len(missing)
		for _, r := range missing {
			wanted[r.ID-group] = true
		}
		isWanted := func(id protocol.ID) bool { return wanted[id%historyGroupSize] }
		err := v.eachKey(groupSpan(historyTable, group, group), func() (more bool, err error) {
			err = v.readHistory(isWanted, func(r store.Record) { left -= complete(missing, &r) })
			return left > 0, err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// historyIn returns, in no order, at least the first records of a range that are history.
func (v *view) historyIn(r store.RecordRange) (records []store.Record, err error) {
	err = v.scanGroups(historyTable, historyGroupOf, r, &records, func() error {
		return v.readHistory(r.Has, func(record store.Record) { records = append(records, record) })
	})
	return records, err
}
