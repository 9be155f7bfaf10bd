package pebblestore

import (
	"math"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

func inHistory(p store.Place) bool { return p.Stage == store.History }

func asHistory(r store.Record) store.Record {
	r.Stage, r.Body = store.History, own(r.Body)
	return r
}

// findHistory gives those of a group's wanted records that are history.
func (v *view) findHistory(group protocol.ID, wanted slots, found func(store.Record)) error {
	pages := span{from: idKey(nil, historyTable, group), to: pageKey(nil, historyTable, group, math.MaxUint64)}
	return v.each(pages, func(_, page []byte) (more bool, err error) {
		err = readPage(group, page, func(r store.Record) {
			if wanted&slotOf(r.ID) != 0 {
				wanted &^= slotOf(r.ID)
				found(asHistory(r))
			}
		})
		return wanted != 0, err
	})
}

// historyIn returns, in no order, at least the first records of a range that are history.
func (v *view) historyIn(r store.RecordRange) ([]store.Record, error) {
	return scanGroups(v, historyTable, r, func(records []store.Record, group protocol.ID, page []byte) ([]store.Record, error) {
		err := readPage(group, page, func(record store.Record) {
			if r.Has(record.ID) {
				records = append(records, asHistory(record))
			}
		})
		return records, err
	})
}
