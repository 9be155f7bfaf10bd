package cluster

import "context"

// Registry holds the lease and slot rows that all nodes share. It belongs to one
// process, which has one lease at a time. NewRegistry makes the one in PostgreSQL.
type Registry interface {
	// Beat raises the count of this process's lease and returns its id. The error
	// is store.ErrFenced when the lease has ended.
	Beat(ctx context.Context) (LeaseID, error)
	// Renew gives up this process's lease and takes a new one.
	Renew(ctx context.Context) error
	// Expire ends another process's lease, unless it has beaten since it was read.
	Expire(ctx context.Context, lease Lease) error
	// Publish sets the report of this process's lease.
	Publish(ctx context.Context, report []byte) error
	// Read returns all leases and slots.
	Read(ctx context.Context) (Snapshot, error)
	// Swap makes those changes whose slot still stands as it was read, and none
	// that would give an account two moving slots. It needs a live lease.
	Swap(ctx context.Context, changes []Change) error
}

// LeaseID names a lease, and is never used again. 0 is none.
type LeaseID int64

// Lease is one process's right to hold slots, and to have records in flight.
type Lease struct {
	ID    LeaseID
	Beats int64
	// Report is what the process last published, if anything.
	Report []byte
}

// Snapshot is the state of the registry.
type Snapshot struct {
	// Self is this process's lease, which is missing from Leases if it has ended.
	Self LeaseID
	// Leases are in order of id.
	Leases []Lease
	// Slots has no entry for a slot that is free and settled.
	Slots map[Slot]Tenure
}

// Account identifies a login at a carrier by the names that its channel and it first had, so a rename moves no slot.
type Account struct{ Channel, Name string }

// Slot is the right to one of an account's connections.
type Slot struct {
	Account
	Number int
}

// Tenure says who has a slot.
type Tenure struct {
	// Holder may have ended; its slots stay until others take them over.
	Holder LeaseID
	Phase  Phase
}

// Phase is a step in a slot's way from one node to the next. The values are stored.
type Phase int16

const (
	// Settled is at rest.
	Settled Phase = iota
	// Leaving is being closed by its holder, in order to move.
	Leaving
	// Arriving has been released in a move, and is not yet bound again.
	Arriving
	// Closing is being closed by its holder, with nowhere to move to.
	Closing
)

func (p Phase) moving() bool { return p == Leaving || p == Arriving }

// Change is a compare-and-swap of one slot.
type Change struct {
	Slot
	From, To Tenure
}
