package testkit

import (
	"encoding/binary"
	"time"

	"github.com/shortwire-sms/shortwire/protocol"
)

const minChunk, maxChunk = 256, 64 << 10

// fifo holds records end to end in chunks without pointers, so that millions
// cost the garbage collector nothing. A popped record stays valid.
type fifo struct {
	chunks [][]byte
	length int
	// grown is the size of the last chunk made.
	grown int
}

func (f *fifo) push(record []byte) {
	last, need := len(f.chunks)-1, len(record)+binary.MaxVarintLen32
	if last < 0 || cap(f.chunks[last])-len(f.chunks[last]) < need {
		f.grown = min(max(2*f.grown, minChunk), maxChunk)
		f.chunks = append(f.chunks, make([]byte, 0, max(f.grown, need)))
		last++
	}
	f.chunks[last] = appendField(f.chunks[last], record)
	f.length++
}

// peek returns the oldest record of a fifo that has one.
func (f *fifo) peek() []byte {
	if len(f.chunks[0]) == 0 {
		f.chunks[0], f.chunks = nil, f.chunks[1:]
	}
	record, _ := cutField(f.chunks[0])
	return record
}

func (f *fifo) pop() (record []byte) {
	f.peek()
	record, f.chunks[0] = cutField(f.chunks[0])
	f.length--
	return record
}

func appendField[T string | []byte](dst []byte, field T) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(field))), field...)
}

func cutField(data []byte) (field, rest []byte) {
	length, n := binary.Uvarint(data)
	return data[n:][:length:length], data[n:][length:]
}

// appendReceipt packs a receipt for a fifo.
func appendReceipt(dst []byte, queued time.Time, id, from, to []byte, r *Receipt) []byte {
	dst = append(binary.BigEndian.AppendUint64(dst, uint64(queued.UnixNano())), byte(r.state()))
	dst = appendField(appendField(appendField(dst, id), from), to)
	return appendField(appendField(dst, r.Word), r.Error)
}

func queuedAt(record []byte) time.Time { return time.Unix(0, int64(binary.BigEndian.Uint64(record))) }

func unpackReceipt(record []byte, pdu *protocol.PDU, now time.Time) {
	pdu.Kind = protocol.Receipt
	pdu.Report = protocol.Report{State: protocol.State(record[8]), Submitted: queuedAt(record), Done: now}
	var to []byte
	pdu.ID, record = cutField(record[9:])
	pdu.Message.From, record = cutField(record)
	to, record = cutField(record)
	pdu.Report.Word, record = cutField(record)
	pdu.Report.Error, _ = cutField(record)
	pdu.Message.To = append(pdu.Message.To, to)
}
