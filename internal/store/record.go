package store

import (
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Place is where a record stands.
type Place struct {
	Stage message.Stage
	// Claim tells one stay in flight from another. Only for InFlight.
	Claim uint32
	// Queue is UTF-8 without a zero byte; empty is none. Only for Waiting.
	Queue string
	// Wake is when Due returns the record. Every Waiting record has one, and no other.
	Wake message.Time
}

// Record is a message, an event or a receipt, and its place. Only a message is ever Archived.
type Record struct {
	ID protocol.ID
	// Version is 0 before the first write, and rises by one with each. A store that
	// is not shared leaves it alone.
	Version uint32
	// Brief marks a message that NeverLeavesAgain, read without the fields that only
	// sending and searching need. Its body must not be written.
	Brief bool
	Place

	Message *message.Message
	Event   *message.Event
	// Receipt has not found its message yet.
	Receipt *message.Receipt
}

// Change creates, moves or removes a record. If another process has written the record
// since Version was read, the batch conflicts.
type Change struct {
	// Record is the new state. Its Stage is Absent to remove a record that is not archived.
	Record
	// Was and WasAwaiting are the place and the receipt keys that were read, which
	// spares the store a look-up.
	Was         Place
	WasAwaiting []message.ReceiptKey
	// BodyChanged has a stored message's body written again. Otherwise only its progress is.
	BodyChanged bool
	// Redacts goes with BodyChanged, when Purge is to clear the files of the message's earlier
	// forms. No other change may be made to a message that is archived.
	Redacts bool
}

// Edit begins a change of a record as it is stored. keys is room for WasAwaiting.
func Edit(r Record, keys []message.ReceiptKey) Change {
	return Change{Record: r, Was: r.Place, WasAwaiting: r.AppendAwaited(keys)}
}

// AppendAwaited appends the keys under which Tx.Awaiting finds the record.
func (r *Record) AppendAwaited(keys []message.ReceiptKey) []message.ReceiptKey {
	if r.Message == nil || r.Stage == message.Archived {
		return keys
	}
	return r.Message.AppendAwaited(keys)
}

// StaysInFlight reports whether the record keeps its claim. In a shared store it then
// remains in flight for the process that made the claim, whichever writes it.
func (c *Change) StaysInFlight() bool { return c.Stage == message.InFlight && c.Place == c.Was }

// LeavesResidue reports whether the change leaves in the files something of a message that Purge must clear.
func (c *Change) LeavesResidue() bool {
	return c.Redacts || c.Message != nil && c.Stage == message.Absent
}

// WritesBody reports whether the change is of a message whose body is to be written.
func (c *Change) WritesBody() bool {
	return c.Message != nil && (c.BodyChanged || c.Was.Stage == message.Absent)
}

// TimedPrefix begins the name of each queue whose records wait for a time rather than for a taker.
const TimedPrefix = "t"

// HasOwnTimers reports whether a queue has a share of its own in each answer of Tx.Due,
// so that its records are woken on time however many others are due.
func HasOwnTimers(queue string) bool { return strings.HasPrefix(queue, TimedPrefix) }
