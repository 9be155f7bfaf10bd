package pebblestore

import (
	"time"

	"github.com/shortwire-sms/shortwire/internal/store"
)

// idDraft is what a draft does to the idLog.
type idDraft struct {
	// writes are the batch's for carrier ids, and hashes those of their names.
	writes []*store.EntryWrite
	hashes []uint32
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
	d.writes, d.hashes, d.gone, d.rows = d.writes[:0], d.hashes[:0], d.gone[:0], d.rows[:0]
}

// logIDs drafts the writes that the log takes, and returns those that are left for entryTable.
func (e *engine) logIDs(v *view, writes []store.EntryWrite) (left []*store.EntryWrite, err error) {
	d, now := &e.draft, time.Now()
	for i := range writes {
		if w := &writes[i]; w.Space == store.CarrierIDs {
			d.ids.writes, d.ids.hashes = append(d.ids.writes, w), append(d.ids.hashes, hashOf(w.Name))
		} else {
			left = append(left, w)
		}
	}
	if e.ids.tabled.added >= resurveyAfter {
		err = e.ids.tabled.survey(v)
	}
	e.ids.places.warm(d.ids.hashes)
	e.ids.tabled.warm(d.ids.hashes)
	for i := 0; i < len(d.ids.writes) && err == nil; i++ {
		left, err = e.logID(v, d.ids.writes[i], d.ids.hashes[i], now, left)
	}
	if err != nil {
		return nil, err
	}
	d.writeIDRow(&e.ids)
	// Rows leave faster than they come, yet few enough to keep the commit short.
	crowded := e.ids.places.count > mostLoggedIDs || len(e.ids.rows) > mostIDRows
	return left, e.finishIDs(v, 2*len(d.ids.rows)+4, func(row *idRow) bool {
		return crowded || row.made < now.Add(-idLogLife).Unix()
	})
}

// logID drafts one write, and adds to left what that leaves for entryTable.
func (e *engine) logID(v *view, w *store.EntryWrite, hash uint32, now time.Time, left []*store.EntryWrite) ([]*store.EntryWrite, error) {
	wasLogged, taken, err := e.unlog(v, w, hash)
	switch {
	case err != nil || w.Delete && wasLogged:
		return left, err
	case w.Delete:
		return append(left, w), nil
	}
	if _, placed := e.draft.ids.placed[hash]; taken || placed || w.Expires != 0 {
		e.ids.tabled.add(hash)
		return append(left, w), nil
	}
	e.draft.appendID(&e.ids, w, hash, now)
	if wasLogged || !e.ids.tabled.mayHave(hash) {
		return left, nil
	}
	// A carrier may give an id again, and the older entry must not outlive the new one.
	v.key = entryKey(v.key[:0], w.Key)
	_, older, err := v.get(v.key)
	if older {
		left = append(left, &store.EntryWrite{Entry: store.Entry{Key: w.Key}, Delete: true})
	}
	return left, err
}

// unlog ends the logged entry that a write names. taken says that its hash is another's.
func (e *engine) unlog(v *view, w *store.EntryWrite, hash uint32) (wasLogged, taken bool, _ error) {
	place, ok := e.ids.places.get(hash)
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
			hash := hashOf(key.Name)
			d.ids.gone = append(d.ids.gone, hash)
			log.tabled.add(hash)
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
