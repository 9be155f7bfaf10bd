package store

import "github.com/shortwire-sms/shortwire/protocol"

// Stage says who may act on a record.
type Stage uint8

const (
	// Absent is a record that does not exist. Writing it deletes the record.
	Absent Stage = iota
	// Waiting is live and unclaimed: in a queue, on a timer, or both.
	Waiting
	// Claimed is live and held by the process that wrote it, in no queue and on
	// no timer.
	Claimed
	// History is final. It is never written again, and leaves only by age.
	History
)

// Place is where a record stands.
type Place struct {
	Stage Stage
	// Queue is UTF-8 without a zero byte; empty is none. Only for Waiting.
	Queue string
	// Wake is when Due returns the record, in Unix milliseconds; 0 is never.
	// Only for Waiting.
	Wake int64
}

// Record is one message, event or other piece of work.
type Record struct {
	ID protocol.ID
	// Version starts at 1 and rises by one with each write.
	Version uint32
	Place
	Body []byte
}

// RecordRange selects records with ids in [From, To), live and historical alike.
type RecordRange struct {
	From, To protocol.ID
	// Reverse starts from the highest id.
	Reverse bool
	Limit   int
}

// Has reports whether an id is within the range's bounds.
func (r RecordRange) Has(id protocol.ID) bool { return r.From <= id && id < r.To }
