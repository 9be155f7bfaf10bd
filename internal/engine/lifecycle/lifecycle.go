// Package lifecycle is a message's life, as a pure state machine. Each exported method
// of Machine takes a message and one thing that has happened to it. It changes the
// message, adds to the effects, and returns where the message goes next. It does no
// I/O, reads no clock and starts no goroutine.
//
// It knows addresses, steps, attempts and parts. Phones, codings and splitting belong
// to whoever sends.
package lifecycle

import (
	"time"

	"github.com/shortwire-sms/shortwire/internal/model"
	"github.com/shortwire-sms/shortwire/internal/model/message"
)

// Policy is all that the machine knows besides the message.
type Policy struct {
	Config *model.Config
	// OtherChannel reports whether a channel other than the current attempt's, and
	// those that have been given up, may carry the message.
	OtherChannel func(*message.Message) bool
	// HasChannel reports whether a channel that has not been tried in its medium may carry a later step.
	HasChannel func(m *message.Message, step int) bool
	// RestoredAt is when the store was last restored from a backup, or 0.
	RestoredAt message.Time
}

// Machine applies events at one moment.
type Machine struct {
	Policy
	Now message.Time
	// Effects are those of the calls since they were last reset.
	Effects Effects
}

// Move is the kind of place that a record goes to.
type Move uint8

// The moves.
const (
	// Stay leaves it in flight.
	Stay Move = iota
	// Enqueue puts it in its queue, until Wake at the latest.
	Enqueue
	// Wait puts it on a timer alone.
	Wait
	// Hold keeps a message back under a name, until Wake at the latest.
	Hold
	// SetAside keeps an event for an operator, until Wake.
	SetAside
	Archive
	// Remove is the end of an event.
	Remove
)

// Next is where a record goes.
type Next struct {
	Move Move
	Wake message.Time
	// SameAccount narrows a message's queue to the account of its current attempt.
	SameAccount bool
	// HoldName is for Hold.
	HoldName string
}

func waitUntil(wake message.Time) Next { return Next{Move: Wait, Wake: wake} }

// Effects are what else must be stored, or counted, together with the message.
type Effects struct {
	// Events are owed to the tenant. They have no ids yet.
	Events []*message.Event
	// Accepted, Sent and Ended each happen once in a life. Unsent is an end before any
	// carrier had all of it.
	Accepted, Sent, Ended, Unsent bool
	// Corrected changes the final status, which Was another.
	Corrected bool
	Was       message.Status
	// Charged are the steps whose prices the tenant now owes. Released is what was reserved and will not be charged.
	Charged  message.StepSet
	Released model.Money
	// Unheld is how far the message's Held has fallen, whether or not that much was charged.
	Unheld model.Money
	// BillableTries is the change in the tries that a supplier may bill, for the attempt at the index Billed.
	BillableTries, Billed int
	// Dead are the steps whose addresses do not exist.
	Dead message.StepSet
	// Dropped is an attempt that was Tried, and has been removed to bound the record.
	Dropped *message.Attempt
	// CarrierIDs are new ways to find the message.
	CarrierIDs []string
	Facts      []Fact
	// BodyChanged is set when more than the message's progress has changed.
	BodyChanged bool
}

// Reset empties the effects, and keeps their buffers.
func (e *Effects) Reset() {
	*e = Effects{Events: e.Events[:0], CarrierIDs: e.CarrierIDs[:0], Facts: e.Facts[:0]}
}

// FactKind is what a fact records.
type FactKind uint8

// The kinds of fact.
const (
	// PartAccepted is a part that a carrier took and is to report.
	PartAccepted FactKind = iota
	// PartReported is a final receipt, Latency after the answer.
	PartReported
	// AttemptEnded comes once for each attempt that a carrier answered or may have had.
	AttemptEnded
)

// Fact is something to be reported about one attempt.
type Fact struct {
	Kind FactKind
	// Account is the attempt's.
	Account string
	// Status is how the part or the attempt ended.
	Status  message.Status
	Latency time.Duration
}

func (lc *Machine) class(m *message.Message) *model.ClassPolicy {
	return lc.Config.Classes.Of(m.Class)
}

// doubling returns the nth delay, from 1, of a series that doubles up to a limit.
func doubling(first, limit time.Duration, n int) time.Duration {
	return min(first<<min(n-1, 20), limit)
}
