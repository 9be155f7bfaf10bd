// Package store is the gateway's one durable interface. It keeps three things
// and knows no rule about any of them: records, which wait in queues and on
// timers; entries, which are found by key; and counters.
package store

import (
	"context"
	"errors"
	"time"

	"github.com/shortwire-sms/shortwire/protocol"
)

var (
	// ErrConflict means that a condition of the batch did not hold, or that it
	// lost a race. Nothing was written; read again and repeat.
	ErrConflict = errors.New("the store changed under this batch")
	// ErrFull means that nothing was written, for lack of space.
	ErrFull = errors.New("the store is out of space")
	// ErrFenced means that this process no longer holds its lease.
	ErrFenced = errors.New("this node's lease has ended")
)

// Store is safe for concurrent use, but only one goroutine of a process writes
// records. A call that fails leaves it usable: it recovers by itself when the
// disk or the server returns.
type Store interface {
	Reader

	// Begin starts a transaction. It does no I/O.
	Begin(ctx context.Context) Tx

	// Code is this process's part of every id. No other live process has it, and
	// it is not reused for thousands of starts.
	Code() uint16
	// Shared reports whether other processes write to the store too.
	Shared() bool
	// Wakeups yields the names of queues that another process has added to. It
	// may drop or repeat names. It is nil when the store is not shared.
	Wakeups() <-chan string

	// RestoredFrom tells apart the backups that the data may have come from. It is
	// empty for data that has never been restored.
	RestoredFrom(ctx context.Context) (backup string, err error)

	// Free returns the bytes left for the store to grow into; ok is false when
	// it cannot tell.
	Free() (bytes uint64, ok bool)
	// Sweep removes entries that expired before now, and history older than keep.
	Sweep(ctx context.Context, now, keep time.Time) error
	Close() error
}

// Reader reads what has been committed. Results belong to the caller.
type Reader interface {
	// Records returns a record for each id, live or in history. One that does
	// not exist has Version 0.
	Records(ctx context.Context, ids []protocol.ID) ([]Record, error)
	// Entries returns an entry for each key. One that does not exist has Version 0.
	Entries(ctx context.Context, keys []Key) ([]Entry, error)
	// Counters returns a value for each name; 0 for one never added to.
	Counters(ctx context.Context, names []string) ([]int64, error)

	// ScanRecords returns records of a range in id order.
	ScanRecords(ctx context.Context, r RecordRange) ([]Record, error)
	// ScanQueue returns up to limit records waiting in a queue, with ids above after.
	ScanQueue(ctx context.Context, queue string, after protocol.ID, limit int) ([]Record, error)
	// ScanEntries returns entries of a range in the byte order of their names.
	ScanEntries(ctx context.Context, r EntryRange) ([]Entry, error)
	// ScanCounters returns the counters whose names are in [from, to), in byte order.
	ScanCounters(ctx context.Context, from, to string) ([]Counter, error)

	// Queues describes each queue in which a record waits. Its cost does not
	// grow with their depth.
	Queues(ctx context.Context) ([]QueueStat, error)
}

// Tx takes records and then commits once. What it has taken is hidden from
// other processes' Take, Due and Abandoned until it ends; taking changes nothing
// by itself, so a record that the batch leaves alone stays where it was.
type Tx interface {
	// Take returns, for each want, the waiting records with the lowest ids.
	Take(wants []Want) ([][]Record, error)
	// Due returns up to limit unclaimed records whose Wake is not after now,
	// earliest first.
	Due(now time.Time, limit int) ([]Record, error)
	// Abandoned returns up to limit records claimed by processes that have ended.
	Abandoned(limit int) ([]Record, error)

	// Commit applies the whole batch or none of it, and returns once it would
	// survive a power cut. After an error other than this package's own, the
	// batch may or may not have been applied. It keeps no reference to the batch.
	// With an empty batch, it returns once all that has been read would survive too.
	Commit(batch *Batch) error
	// Abort ends the transaction. After Commit it does nothing.
	Abort()
}

// Want asks for the head of one queue.
type Want struct {
	Queue string
	Limit int
}

// QueueStat describes the records waiting in one queue.
type QueueStat struct {
	Queue  string
	Depth  int64
	Oldest protocol.ID
}
