package pebblestore

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/encoding"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Records implements store.Reader.
func (s *Store) Records(ctx context.Context, ids []protocol.ID) ([]store.Record, error) {
	return ask(ctx, s, func(e *engine) ([]store.Record, error) {
		records, sought := blanks(ids)
		read := reading{records: sought}
		return records, e.viewWith(read.begin, read.finish)
	})
}

// blanks returns records that have only their ids.
func blanks(ids []protocol.ID) (records []store.Record, pointers []*store.Record) {
	records, pointers = make([]store.Record, len(ids)), make([]*store.Record, len(ids))
	for i, id := range ids {
		records[i].ID, pointers[i] = id, &records[i]
	}
	return records, pointers
}

// records is Records, with the engine locked.
func (e *engine) records(v *view, ids []protocol.ID) ([]store.Record, error) {
	records, sought := blanks(ids)
	return records, e.fill(v, sought)
}

func (e *engine) fill(v *view, records []*store.Record) error {
	read := reading{records: records}
	read.begin(e)
	return read.finish(v)
}

// reading completes records that have only their ids.
type reading struct {
	// records are in id order. inFlight has memory's value for each, and progress for each of their groups.
	records  []*store.Record
	inFlight [][]byte
	progress []gathered
}

// begin takes what memory has. It needs the engine locked, at least for reading.
func (read *reading) begin(e *engine) {
	slices.SortFunc(read.records, byID)
	read.inFlight = make([][]byte, len(read.records))
	for i, r := range read.records {
		read.inFlight[i] = own(e.inFlight.recent(uint64(r.ID)))
	}
	for group := range byGroup(read.records) {
		read.progress = append(read.progress, e.progress.of(group))
	}
}

func (read *reading) finish(v *view) error {
	for group, records := range byGroup(read.records) {
		g := groupRead{group: group, progress: read.progress[0]}
		g.records, g.wanted = slotted(records)
		for i, r := range records {
			g.inFlight[r.ID%groupSize] = read.inFlight[i]
		}
		if err := g.read(v); err != nil {
			return err
		}
		// An id that was asked for twice is one record.
		for _, r := range records {
			*r = *g.records[r.ID%groupSize]
		}
		read.inFlight, read.progress = read.inFlight[len(records):], read.progress[1:]
	}
	return nil
}

// groupRead is the reading of some records of one group.
type groupRead struct {
	group protocol.ID
	// textLost has those whose text should be apart, and is not there.
	wanted, textApart, textLost idSet
	records                     [groupSize]*store.Record
	inFlight                    [groupSize][]byte
	progress                    gathered
	// undecoded has what is wrong with each record that cannot be decoded.
	undecoded map[protocol.ID]error
}

func (g *groupRead) decoded(id protocol.ID, err error) {
	if err == nil {
		return
	}
	if g.undecoded == nil {
		g.undecoded = map[protocol.ID]error{}
	}
	g.undecoded[id] = err
}

var errTextLost = errors.New("its text is missing")

func (g *groupRead) read(v *view) error {
	err := v.readGroup(bodyTable, g.group, g.wanted, func(id protocol.ID, body []byte) error {
		m, apart, err := encoding.DecodeBody(id, body)
		if g.records[id%groupSize].Message = m; apart {
			g.textApart |= bitOf(id)
		}
		g.decoded(id, err)
		return nil
	})
	var atRest idSet
	for id := range g.wanted.in(g.group) {
		if err == nil {
			err = g.readOwnKeys(v, id)
		}
		if r := g.records[id%groupSize]; r.Message != nil && r.Stage != message.InFlight {
			atRest |= bitOf(id)
		}
	}
	if err == nil && atRest != 0 {
		err = v.readProgress(g.group, g.progress, atRest, func(id protocol.ID, state []byte) error {
			r := g.records[id%groupSize]
			if err := decodeState(r, state); err == nil && r.Stage == message.Absent {
				delete(g.undecoded, id)
			} else {
				g.decoded(id, err)
			}
			return nil
		})
	}
	if err == nil {
		g.dropUnreadable(v, atRest)
	}
	return err
}

// dropUnreadable leaves nothing of the records that are gone or damaged.
func (g *groupRead) dropUnreadable(v *view, atRest idSet) {
	for id := range g.textLost.in(g.group) {
		if r := g.records[id%groupSize]; r.Stage != message.Absent && r.Stage != message.Archived && !r.Message.TextDropped {
			g.decoded(id, errTextLost)
		}
	}
	for id, err := range g.undecoded {
		v.damage.ReportDamage(store.Undecodable(id, err))
		*g.records[id%groupSize], v.metUndecodable = store.Record{ID: id}, true
	}
	for id := range atRest.in(g.group) {
		if r := g.records[id%groupSize]; r.Stage == message.Absent {
			*r = store.Record{ID: id}
		}
	}
}

// readOwnKeys reads what a record has outside the pages.
func (g *groupRead) readOwnKeys(v *view, id protocol.ID) (err error) {
	r, value := g.records[id%groupSize], g.inFlight[id%groupSize]
	if g.textApart&bitOf(id) != 0 {
		v.key = numberKey(v.key[:0], textTable, id)
		text, found, err := v.get(v.key)
		if err != nil {
			return err
		}
		if g.decoded(id, encoding.DecodeText(r.Message, text)); !found {
			g.textLost |= bitOf(id)
		}
	}
	if value == nil && v.hasOldInFlight {
		value, err = v.getNumbered(oldInFlight, uint64(id))
	}
	if value != nil {
		g.decoded(id, decodeState(r, value[min(2, len(value)):]))
	} else if r.Message == nil && err == nil {
		if value, err = v.getNumbered(waitingTable, uint64(id)); value != nil {
			g.decoded(id, decodeState(r, value))
		}
	}
	return err
}

// allAt fails unless every record is at a stage, as it must be if a queue or the table of what is in flight has it.
func allAt(stage message.Stage, records []store.Record) error {
	for i := range records {
		if records[i].Stage != stage {
			return errOutOfPlace
		}
	}
	return nil
}

// inFlightIDs lists, in order, the records in flight whose process code and state are chosen.
func (e *engine) inFlightIDs(v *view, chosen func(code uint16, kind encoding.Kind) bool) (ids []protocol.ID, _ error) {
	err := e.inFlight.each(v, func(id uint64, value []byte) {
		if len(value) > 2 && chosen(be.Uint16(value), encoding.Kind(value[2])) {
			ids = append(ids, protocol.ID(id))
		}
	})
	slices.Sort(ids)
	return ids, err
}

// Abandoned implements store.Tx.
func (t *tx) Abandoned(limit int) (records []store.Record, err error) {
	err = t.locked(func(e *engine, v *view) error {
		ids, err := e.inFlightIDs(v, func(code uint16, _ encoding.Kind) bool { return code != t.store.code })
		if err == nil {
			records, err = e.records(v, ids[:min(len(ids), limit)])
		}
		return cmp.Or(err, allAt(message.InFlight, records))
	})
	return records, err
}

// InFlight implements store.Tx.
func (t *tx) InFlight() (ids []protocol.ID, err error) {
	err = t.locked(func(e *engine, v *view) (err error) {
		ids, err = e.inFlightIDs(v, func(code uint16, _ encoding.Kind) bool { return code == t.store.code })
		return err
	})
	return ids, err
}
