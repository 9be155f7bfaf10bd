package pebblestore

import (
	"cmp"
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
	d, redacted := &e.draft, lastID
	for _, c := range changes {
		if c.WritesBody() {
			d.bodies = append(d.bodies, &c.Record)
		}
		if c.Message != nil {
			d.writeText(c)
		}
		if c.LeavesResidue() && groupOf(c.ID) != redacted {
			redacted = groupOf(c.ID)
			d.set(numberKey(nil, redactedTable, redacted), nil)
		}
		if c.Was.Stage == message.InFlight {
			e.inFlight.delete(d, uint64(c.ID))
		}
		switch {
		case c.Stage == message.InFlight:
			d.value = appendState(be.AppendUint16(d.value[:0], code), &c.Record)
			e.inFlight.set(uint64(c.ID), d.value)
		case c.Message != nil:
			d.value = appendState(d.value[:0], &c.Record)
			e.progress.set(c.ID, d.value)
		}
		if c.Message == nil {
			d.writeWaiting(c)
		}
		e.moveInQueues(c)
		if c.Stage == message.Waiting {
			e.timers.arm(d, c.Queue, groupOf(c.ID), c.Wake)
		}
	}
	d.writeBodies()
	e.writeDepths()
	return e.writeTickets(v, changes)
}

func byID(a, b *store.Record) int { return cmp.Compare(a.ID, b.ID) }

func (d *draft) writeBodies() {
	slices.SortFunc(d.bodies, byID)
	for group, records := range byGroup(d.bodies) {
		slots, ids := slotted(records)
		d.writePage(bodyTable, group, ids, func(id protocol.ID) []byte {
			d.value = encoding.AppendBody(d.value[:0], slots[id%groupSize].Message)
			return d.value
		})
	}
	clear(d.bodies)
	d.bodies = d.bodies[:0]
}

func (d *draft) writeText(c *store.Change) {
	switch apart := encoding.HasTextApart(c.Message) && c.Stage != message.Absent; {
	case apart && c.WritesBody():
		d.key, d.value = numberKey(d.key[:0], textTable, c.ID), encoding.AppendText(d.value[:0], c.Message)
		d.set(d.key, d.value)
	case !apart && c.Was.Stage != message.Absent && c.Was.Stage != message.Archived && (c.BodyChanged || c.Message.TextDropped || c.Stage == message.Absent):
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
