package pebblestore

import (
	"slices"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/encoding"
	"github.com/shortwire-sms/shortwire/internal/telemetry"
	"github.com/shortwire-sms/shortwire/protocol"
)

// A ticket is what a receipt's key finds: a message's id and, if it never leaves again,
// all that ending it needs. So the usual receipt reads nothing else, and its outcome is
// written under the message's id without a read.
const (
	// mostTicketMemory holds about two million.
	mostTicketMemory = 310 << 20
	// budgetStep is how much one commit gives up of the tickets' memory while it overflows.
	budgetStep = 64 << 10
	// Each of a message's tickets repeats the whole, so one with more has only its id in them.
	maxFullTickets = 4
)

// ticketBudget leaves the cache its part of what the store may use.
var ticketBudget = int(min(max(telemetry.Machine().StoreMemory()-cacheSize, 8<<20), mostTicketMemory))

// adjustTicketBudget gives up a third of the tickets' memory while it overflows. Few receipts find
// their tickets there then, and reading and compacting the others needs the room.
func (e *engine) adjustTicketBudget() {
	t := &e.tickets
	if e.fullTicketBudget = max(e.fullTicketBudget, t.budget); t.size() > t.budget {
		t.budget = max(t.budget-budgetStep, e.fullTicketBudget*2/3)
	} else if t.size() < t.budget/2 {
		t.budget = e.fullTicketBudget
	}
}

func (d *draft) appendTicket(dst []byte, r *store.Record, tickets int) []byte {
	dst = be.AppendUint64(dst, uint64(r.ID))
	// Past a plan's first step a ticket is only the id: an earlier step's receipt may never come, and its ticket would fill memory.
	if tickets > maxFullTickets || r.Stage != message.Waiting || !r.Message.NeverLeavesAgain() || r.Message.Step > 0 {
		return dst
	}
	d.page = encoding.AppendTicket(d.page[:0], r.Message)
	return appendState(appendField(dst, d.page), r)
}

// decodeTicket leaves a record with only its id if the ticket has no more.
func decodeTicket(r *store.Record, ticket []byte) error {
	if len(ticket) < 8 {
		return errDamaged
	}
	if r.ID = protocol.ID(be.Uint64(ticket)); len(ticket) == 8 {
		return nil
	}
	brief, state, err := cutField(ticket[8:])
	if err == nil {
		r.Message, err = encoding.DecodeTicket(r.ID, brief)
	}
	if r.Brief = true; err != nil {
		return err
	}
	return decodeState(r, state)
}

// writeTickets gives new keys last, as a carrier may have given one message's id to another.
func (e *engine) writeTickets(v *view, changes []*store.Change) error {
	d := &e.draft
	for _, c := range changes {
		if len(c.WasAwaiting) > 0 {
			if err := e.updateTickets(v, c); err != nil {
				return err
			}
		}
	}
	for _, c := range changes {
		d.keys = c.AppendAwaited(d.keys[:0])
		for _, key := range d.keys {
			if !slices.Contains(c.WasAwaiting, key) {
				d.value = d.appendTicket(d.value[:0], &c.Record, len(d.keys))
				e.tickets.set(uint64(key), d.value)
			}
		}
	}
	e.adjustTicketBudget()
	return nil
}

// updateTickets deletes or renews those of a message's earlier tickets that are still its own.
func (e *engine) updateTickets(v *view, c *store.Change) error {
	d := &e.draft
	d.keys = c.AppendAwaited(d.keys[:0])
	for _, key := range c.WasAwaiting {
		ticket, err := e.tickets.get(v, uint64(key))
		if err != nil {
			return err
		}
		if !isTicketOf(ticket, c.ID) {
			if err := e.dropHiddenTicket(v, key, c.ID); err != nil {
				return err
			}
			continue
		}
		e.tickets.delete(d, uint64(key))
		if slices.Contains(d.keys, key) {
			d.value = d.appendTicket(d.value[:0], &c.Record, len(d.keys))
			e.tickets.set(uint64(key), d.value)
		}
	}
	return nil
}

func isTicketOf(ticket []byte, id protocol.ID) bool {
	return len(ticket) >= 8 && protocol.ID(be.Uint64(ticket)) == id
}

// dropHiddenTicket deletes a message's old ticket that a later message's has hidden. It would come back out of date.
func (e *engine) dropHiddenTicket(v *view, key message.ReceiptKey, id protocol.ID) error {
	hidden, err := v.getNumbered(oldTickets, uint64(key))
	if d := &e.draft; isTicketOf(hidden, id) {
		d.key = numberKey(d.key[:0], oldTickets, key)
		d.delete(d.key)
	}
	return err
}

// Awaiting implements store.Tx.
func (t *tx) Awaiting(keys []message.ReceiptKey) (records []store.Record, err error) {
	err = t.locked(func(e *engine, v *view) error {
		records = make([]store.Record, len(keys))
		clear(e.tickets.oldRead)
		var partial []*store.Record
		for i, key := range keys {
			ticket, err := e.tickets.get(v, uint64(key))
			if err != nil {
				return err
			}
			// The whole record may do where its ticket does not.
			if ticket != nil && decodeTicket(&records[i], ticket) != nil {
				records[i] = store.Record{ID: records[i].ID}
			}
			if ticket != nil && !records[i].Brief {
				partial = append(partial, &records[i])
			}
		}
		return e.fill(v, partial)
	})
	return records, err
}
