// Package store is the gateway's one durable interface. It keeps records (messages,
// events for tenants, and receipts that wait for their message), facts that are found
// by key, and counters.
package store

import (
	"context"
	"errors"
	"time"

	"github.com/shortwire-sms/shortwire/internal/model/message"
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
	// ErrPurging refuses a purge while another is under way, in any process.
	ErrPurging = errors.New("the store's files are being purged already")
)

// Store is safe for concurrent use, but only one goroutine of a process writes
// records that are not archived. A call that fails leaves it usable: it recovers by itself when the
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

	// Free returns the bytes left on the store's disk; ok is false when it cannot tell.
	Free() (bytes uint64, ok bool)
	// Sweep removes the entries that expired before now and the archived messages whose
	// ids are older than keep, and gives their space back. It is called every minute.
	Sweep(ctx context.Context, now, keep time.Time) error
	// Purge clears the store's files of all that had been redacted, overwritten or deleted by a time.
	// It takes about as long as copying the files that hold any of that, and other calls go on meanwhile.
	Purge(ctx context.Context, before time.Time) error

	Close() error
}

// Reader reads what has been committed. Results belong to the caller.
type Reader interface {
	// Records returns a whole record for each id. One that does not exist is Absent.
	Records(ctx context.Context, ids []protocol.ID) ([]Record, error)
	// MessageIDs lists the messages of a range, at every stage. It may also list one that has been removed.
	MessageIDs(ctx context.Context, r IDRange) ([]protocol.ID, error)
	// OtherIDs lists up to limit events and receipts with ids above after, in order.
	OtherIDs(ctx context.Context, after protocol.ID, limit int) ([]protocol.ID, error)
	// Queued returns up to limit records of a queue with ids above after, in order.
	Queued(ctx context.Context, queue string, after protocol.ID, limit int) ([]Record, error)
	// Queues describes each queue that is not empty. Its cost does not grow with their depth.
	Queues(ctx context.Context) ([]QueueStat, error)

	// Entries returns an entry for each key. One that does not exist has Version 0.
	Entries(ctx context.Context, keys []Key) ([]Entry, error)
	// ScanEntries returns entries of a range in the byte order of their names.
	ScanEntries(ctx context.Context, r EntryRange) ([]Entry, error)
	// Counters returns a value for each name; 0 for one never added to.
	Counters(ctx context.Context, names []string) ([]int64, error)
	// ScanCounters returns the counters whose names are in [from, to), in byte order.
	ScanCounters(ctx context.Context, from, to string) ([]Counter, error)

	// ReportDamage logs and lists something that could not be decoded, and that the caller
	// passes over. The store does the same with records, and gives them as Absent.
	ReportDamage(d Damage)
	// Damage lists what has been reported or set aside within DamageShownFor. It does no I/O:
	// what other nodes set aside is learnt at each Sweep.
	Damage() []Damage
}

// Tx reads records and then commits once. What Take, Due and Abandoned return is
// hidden from those calls of other processes until it ends. Reading changes nothing.
type Tx interface {
	// Take returns, for each want, the records of its queue with the lowest ids.
	Take(wants []Want) ([][]Record, error)
	// Due returns about limit waiting records whose Wake is not after now, and when to
	// ask again at the latest unless this process sets an earlier timer. The batch must
	// change each of them, and must be committed even if it is empty. Each queue that
	// HasOwnTimers gets a share, however many records of the others were due earlier.
	Due(now message.Time, limit int) (due []Record, next message.Time, _ error)
	// Awaiting returns, for each key, the last message that came to await it, unless that
	// has stopped awaiting it or is archived; otherwise an Absent record, or an earlier
	// message that still awaits it. It may be Brief.
	Awaiting(keys []message.ReceiptKey) ([]Record, error)
	// Abandoned returns up to limit records that ended processes have in flight.
	Abandoned(limit int) ([]Record, error)
	// InFlight lists the records that this process has in flight.
	InFlight() ([]protocol.ID, error)
	// Allow returns how much the batch may add to each counter, which is negative for one past its
	// ceiling. In a shared store it is at most the Amount, and is kept from other processes until the
	// commit, so that they cannot pass the ceiling together and none conflicts for it. After an Abort
	// it is kept for a few seconds, or until this process asks again. One transaction at a time may ask.
	Allow(wants []Allowance) ([]int64, error)

	// Commit applies the whole batch or none of it, and returns once it would survive a
	// power cut. After an error other than this package's own, the batch may or may not
	// have been applied. It keeps no reference to the batch. With an empty batch, it
	// returns once all that has been read would survive too.
	Commit(batch *Batch) error
	// Abort ends the transaction. After Commit it does nothing.
	Abort()
}

// Want asks for the head of one queue.
type Want struct {
	Queue string
	Limit int
}

// Allowance asks for room under a counter's ceiling.
type Allowance struct {
	Name    string
	Ceiling int64
	// Amount is all that the transaction wants, of which earlier calls have allowed it Has.
	Amount, Has int64
}

// QueueStat describes the records waiting in one queue.
type QueueStat struct {
	Queue  string
	Depth  int64
	Oldest protocol.ID
}

// IDRange selects up to Limit ids in [From, To), in order.
type IDRange struct {
	From, To protocol.ID
	// Reverse starts from the highest id.
	Reverse bool
	Limit   int
}

// Unwritten reports whether a commit that failed is known to have changed nothing.
func Unwritten(err error) bool {
	return errors.Is(err, ErrConflict) || errors.Is(err, ErrFull) || errors.Is(err, ErrFenced)
}
