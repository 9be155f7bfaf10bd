package pebblestore

import (
	"time"

	"github.com/shortwire-sms/shortwire/internal/store"
)

// idDraft is what a draft does to the idLog.
type idDraft struct {
	// gone has the hashes of the entries that leave, and ended their slots in each row.
	gone  []uint32
	ended map[uint64]slots
	// placed has the entries that come, in rows. data is the last of those rows.
	placed map[uint32]idPlace
	rows   []idRow
	data   []byte
}

func (d *idDraft) reset() {
	if d.ended == nil || len(d.ended)+len(d.placed) > 1<<12 {
		d.ended, d.placed = map[uint64]slots{}, map[uint32]idPlace{}
	}
	clear(d.ended)
	clear(d.placed)
	d.gone, d.rows = d.gone[:0], d.rows[:0]
}

// logIDs drafts the writes that the log takes, and returns those that are left for entryTable.
func (e *engine) logIDs(v *view, writes []store.EntryWrite) ([]*store.EntryWrite, error) {
	d, now := &e.draft, time.Now()
	var left []*store.EntryWrite
	var fresh []store.Entry
	for i := range writes {
		w := &writes[i]
		if w.Space != store.CarrierIDs {
			left = append(left, w)
			continue
		}
		hash := hashOf(w.Name)
		wasLogged, taken, err := e.unlog(v, w, hash)
		if err != nil {
			return nil, err
		}
		switch _, placed := d.ids.placed[hash]; {
		case w.Delete && wasLogged:
		case w.Delete || taken || placed || w.Expires != 0:
			left = append(left, w)
		default:
			if d.appendID(&e.ids, w, hash, now); !wasLogged {
				fresh = append(fresh, store.Entry{Key: w.Key})
			}
		}
	}
	d.writeIDRow(&e.ids)
	// A carrier may give an id again, and the older entry must not outlive the new one.
	if err := v.fillFromTable(fresh); err != nil {
		return nil, err
	}
	for _, older := range fresh {
		if older.Version != 0 {
			left = append(left, &store.EntryWrite{Entry: older, Delete: true})
		}
	}
	// Rows leave faster than they come, yet few enough to keep the commit short.
	crowded := len(e.ids.places) > mostLoggedIDs || len(e.ids.rows) > mostIDRows
	return left, e.finishIDs(v, 2*len(d.ids.rows)+4, func(row *idRow) bool {
		return crowded || row.made < now.Add(-idLogLife).Unix()
	})
}

// unlog ends the logged entry that a write names. taken says that its hash is another's.
func (e *engine) unlog(v *view, w *store.EntryWrite, hash uint32) (wasLogged, taken bool, _ error) {
	place, ok := e.ids.places[hash]
	if !ok {
		return false, false, nil
	}
	row, slot := e.ids.locate(place)
	// A commit logs one name for each hash, so the version that was read proves the name.
	if !w.Delete || w.Version != e.ids.row(row).version {
		var ids loggedIDs
		if err := v.loggedIDs(row, &ids); err != nil || string(ids.names[slot]) != w.Name {
			return false, true, err
		}
	}
	d := &e.draft.ids
	d.gone = append(d.gone, hash)
	d.ended[row] |= 1 << slot
	return true, false, nil
}

func (d *draft) appendID(log *idLog, w *store.EntryWrite, hash uint32, now time.Time) {
	ids, slot := &d.ids, len(d.ids.placed)%idsPerRow
	if slot == 0 {
		d.writeIDRow(log)
		row := idRow{made: now.Unix(), version: d.commit | loggedVersion}
		ids.rows, ids.data = append(ids.rows, row), appendPair(ids.data[:0], uint64(row.made), row.version)
	}
	last := len(ids.rows) - 1
	ids.rows[last].live |= 1 << slot
	ids.placed[hash] = placeOf(log.end()+uint64(last), slot)
	ids.data = appendField(appendField(ids.data, w.Name), w.Value)
}

// writeIDRow stores the draft's last row, if it has any.
func (d *draft) writeIDRow(log *idLog) {
	if count := uint64(len(d.ids.rows)); count > 0 {
		d.key = serialKey(d.key[:0], idsTable, log.end()+count-1)
		d.set(d.key, d.ids.data, nil)
	}
}

// finishIDs moves up to limit of the oldest rows to entryTable, for as long as they are
// due, and then stores which entries have ended.
func (e *engine) finishIDs(v *view, limit int, due func(*idRow) bool) error {
	d, log := &e.draft, &e.ids
	for row := log.first; row < log.end() && limit > 0; row++ {
		live := log.row(row).live &^ d.ids.ended[row]
		if live == 0 {
			continue
		}
		if limit--; !due(log.row(row)) {
			break
		}
		var ids loggedIDs
		if err := v.loggedIDs(row, &ids); err != nil {
			return err
		}
		for slot := range live.all {
			key := store.Key{Space: store.CarrierIDs, Name: string(ids.names[slot])}
			d.setEntry(&store.Entry{Key: key, Value: ids.values[slot]}, ids.version)
			d.ids.gone = append(d.ids.gone, hashOf(key.Name))
		}
		d.ids.ended[row] |= live
	}
	for row, ended := range d.ids.ended {
		d.key = serialKey(d.key[:0], liveTable, row)
		if live := log.row(row).live &^ ended; live != 0 {
			d.setNumber(d.key, uint64(live))
		} else {
			d.delete(d.key)
			d.key = serialKey(d.key[:0], idsTable, row)
			d.cancel(d.key)
		}
	}
	return nil
}
