package pebblestore

import (
	"cmp"
	"context"
	"slices"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/encoding"
	"github.com/shortwire-sms/shortwire/protocol"
)

// inFlightBudget is far above what the sessions' windows hold.
const inFlightBudget = 32 << 20

// writeChanges drafts all that is stored of records.
func (e *engine) writeChanges(v *view, changes []*store.Change, code uint16) error {
	d := &e.draft
	d.bodies, d.moved = d.bodies[:0], d.moved[:0]
	for _, c := range changes {
		if c.WritesBody() {
			d.bodies = append(d.bodies, &c.Record)
		}
		if c.Message != nil {
			d.writeText(c)
		}
		if c.Was.Stage == message.InFlight {
			e.inFlight.delete(d, uint64(c.ID))
		}
		switch {
		case c.Stage == message.InFlight:
			d.value = appendState(be.AppendUint16(d.value[:0], code), &c.Record)
			e.inFlight.set(uint64(c.ID), d.value)
		case c.Message != nil:
			d.moved = append(d.moved, &c.Record)
		}
		if c.Message == nil {
			d.writeWaiting(c)
		}
		e.moveInQueues(c)
		if c.Stage == message.Waiting {
			e.timers.arm(d, groupOf(c.ID), c.Wake)
		}
	}
	d.writeMessages()
	e.writeDepths()
	return e.writeTickets(v, changes)
}

func byID(a, b *store.Record) int { return cmp.Compare(a.ID, b.ID) }

func (d *draft) writeMessages() {
	slices.SortFunc(d.bodies, byID)
	slices.SortFunc(d.moved, byID)
	d.writePages(bodyTable, d.bodies, func(dst []byte, r *store.Record) []byte { return encoding.AppendBody(dst, r.Message) })
	d.writePages(progressTable, d.moved, appendState)
	clear(d.bodies)
	clear(d.moved)
}

func (d *draft) writeText(c *store.Change) {
	switch apart := encoding.HasTextApart(c.Message) && c.Stage != message.Absent; {
	case apart && c.WritesBody():
		d.key, d.value = numberKey(d.key[:0], textTable, c.ID), encoding.AppendText(d.value[:0], c.Message)
		d.set(d.key, d.value)
	case !apart && c.Was.Stage != message.Absent && (c.BodyChanged || c.Message.TextDropped || c.Stage == message.Absent):
		d.key, d.droppedText = numberKey(d.key[:0], textTable, c.ID), d.droppedText || c.Message.TextDropped
		d.delete(d.key)
	}
}

func (d *draft) writeWaiting(c *store.Change) {
	d.key = numberKey(d.key[:0], waitingTable, c.ID)
	if c.Stage == message.Waiting {
		d.value = appendState(d.value[:0], &c.Record)
		d.set(d.key, d.value)
	} else if c.Was.Stage == message.Waiting {
		d.delete(d.key)
	}
}

// Records implements store.Reader.
func (s *Store) Records(ctx context.Context, ids []protocol.ID) ([]store.Record, error) {
	return ask(ctx, s, func(e *engine) ([]store.Record, error) {
		records, sought := blanks(ids)
		var states [][]byte
		return records, e.viewWith(func() { states = e.recentStates(sought) }, func(v *view) error { return v.fill(sought, states) })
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
	return v.fill(records, e.recentStates(records))
}

// recentStates sorts records, and returns for each a copy of what memory has of it in flight.
func (e *engine) recentStates(records []*store.Record) [][]byte {
	slices.SortFunc(records, byID)
	states := make([][]byte, len(records))
	for i, r := range records {
		states[i] = own(e.inFlight.recent(uint64(r.ID)))
	}
	return states
}

// fill completes records that have only their ids, and are in their order.
func (v *view) fill(records []*store.Record, inFlight [][]byte) error {
	for len(records) > 0 {
		g := groupRead{group: groupOf(records[0].ID)}
		n := 0
		for ; n < len(records) && groupOf(records[n].ID) == g.group; n++ {
			id := records[n].ID
			g.records[id%groupSize], g.inFlight[id%groupSize], g.wanted = records[n], inFlight[n], g.wanted|bitOf(id)
		}
		if err := g.read(v); err != nil {
			return err
		}
		// An id that was asked for twice is one record.
		for _, r := range records[:n] {
			*r = *g.records[r.ID%groupSize]
		}
		records, inFlight = records[n:], inFlight[n:]
	}
	return nil
}

// groupRead is the reading of some records of one group.
type groupRead struct {
	group             protocol.ID
	wanted, textApart idSet
	records           [groupSize]*store.Record
	inFlight          [groupSize][]byte
}

func (g *groupRead) read(v *view) error {
	err := v.readGroup(bodyTable, g.group, g.wanted, func(id protocol.ID, body []byte) (err error) {
		var apart bool
		if g.records[id%groupSize].Message, apart, err = encoding.DecodeBody(id, body); apart {
			g.textApart |= bitOf(id)
		}
		return err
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
	if err != nil || atRest == 0 {
		return err
	}
	return v.readGroup(progressTable, g.group, atRest, func(id protocol.ID, state []byte) error {
		r := g.records[id%groupSize]
		err := decodeState(r, state)
		if r.Stage == message.Absent {
			*r = store.Record{ID: id}
		}
		return err
	})
}

// readOwnKeys reads what a record has outside the pages.
func (g *groupRead) readOwnKeys(v *view, id protocol.ID) (err error) {
	r, value := g.records[id%groupSize], g.inFlight[id%groupSize]
	if g.textApart&bitOf(id) != 0 {
		text, err := v.getNumbered(textTable, uint64(id))
		if err = cmp.Or(err, encoding.DecodeText(r.Message, text)); err != nil {
			return err
		}
	}
	if value == nil && v.hasOldInFlight {
		value, err = v.getNumbered(oldInFlight, uint64(id))
	}
	if value != nil {
		return decodeState(r, value[min(2, len(value)):])
	}
	if r.Message == nil && err == nil {
		if value, err = v.getNumbered(waitingTable, uint64(id)); value != nil {
			return decodeState(r, value)
		}
	}
	return err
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
		return err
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
