package china

import (
	"time"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/internal/beijing"
)

// TopPriority is the highest of protocol.Message's priorities.
const TopPriority = 3

// Minute writes one of a report's times, which is now when it is not known.
func (f *Framer) Minute(t, now time.Time) []byte {
	if t.IsZero() {
		t = now
	}
	return f.Keep(beijing.AppendMinute(f.Scratch, t))
}

// WordWidth is the size of a report's status word.
const WordWidth = 7

// Word writes a report's status word. Only a failure keeps the carrier's own,
// because a reader takes any word that it does not know for one.
func (f *Framer) Word(r *protocol.Report) []byte {
	if r.State > protocol.Delivered && len(r.Word) > 0 && len(r.Word) <= WordWidth {
		return r.Word
	}
	return f.Keep(append(f.Scratch, r.State.String()...))
}

// Flag is 1 for true and 0 for false.
func Flag(set bool) uint8 {
	if set {
		return 1
	}
	return 0
}

// Wish reads a flag that asks for every report or for none.
func Wish(flag uint8) protocol.ReceiptWish {
	if flag == 0 {
		return protocol.NoReceipt
	}
	return protocol.Always
}

// Bad is the error for a field whose value we cannot take.
func Bad(field, problem string) error { return &protocol.EncodeError{Field: field, Problem: problem} }

// ID rebuilds one of our ids from its time, which lacks a year, and its low bits.
func ID(stamp beijing.Stamp, low uint32, now time.Time) (protocol.ID, bool) {
	t, ok := stamp.Before(now)
	if !ok {
		return 0, false
	}
	return protocol.FirstID(t) | protocol.ID(low), true
}
