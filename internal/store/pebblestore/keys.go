package pebblestore

import (
	"bytes"
	"encoding/binary"
	"errors"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// The first byte of a key names its table. Numbers are big-endian, so that keys sort by them.
const (
	bodyTable     = 'B' // page: bodies
	inFlightLog   = 'C' // commit number: changes to what is in flight
	oldInFlight   = 'D' // id: process code, state
	redactedTable = 'G' // group: nothing; its older pages hold what has been redacted
	depthTable    = 'H' // queue: depth, lower bound of its ids
	ticketLog     = 'K' // commit number: changes to the tickets
	oldTickets    = 'L' // receipt key: ticket
	progressLog   = 'O' // commit number: states that are on their way to progressTable
	progressTable = 'P' // page: states of messages that are not in flight
	queueTable    = 'Q' // queue, zero byte, id: nothing
	textTable     = 'S' // id: a text that is kept apart from its body
	timerTable    = 'T' // lane, zero byte, wake, group: nothing
	waitingTable  = 'W' // id: state of an event or a receipt
	entryTable    = 'e' // space, name: version, expiry, value
	metaTable     = 'm' // name: number
	counterTable  = 'n' // name: sum
	expiryTable   = 'x' // expiry, commit number: keys of entryTable
)

var (
	formatKey  = nameKey(nil, metaTable, "format")
	startsKey  = nameKey(nil, metaTable, "starts")
	commitsKey = nameKey(nil, metaTable, "commits")

	be = binary.BigEndian

	errDamaged = errors.New("the store holds a damaged value")
)

func nameKey(dst []byte, table byte, name string) []byte { return append(append(dst, table), name...) }

func numberKey[N ~uint64](dst []byte, table byte, n N) []byte {
	return be.AppendUint64(append(dst, table), uint64(n))
}

func queueKey(dst []byte, queue string, id protocol.ID) []byte {
	return numberKey(nameKey(dst, queueTable, queue), 0, id)
}

// timeKey is a key of expiryTable.
func timeKey(dst []byte, table byte, when int64, serial uint64) []byte {
	return appendPair(append(dst, table), uint64(max(when, 0)), serial)
}

func entryKey(dst []byte, key store.Key) []byte {
	return append(append(dst, entryTable, byte(key.Space)), key.Name...)
}

// lastNumber returns the number that ends a key.
func lastNumber(key []byte) uint64 { return be.Uint64(key[len(key)-8:]) }

// appendField writes bytes with their length before them.
func appendField[T string | []byte](dst []byte, field T) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(field))), field...)
}

func cutField(data []byte) (field, rest []byte, err error) {
	field, n := protowire.ConsumeBytes(data)
	if n < 0 {
		return nil, nil, errDamaged
	}
	return field, data[n:], nil
}

func appendPair(dst []byte, a, b uint64) []byte { return be.AppendUint64(be.AppendUint64(dst, a), b) }

func cutPair(data []byte) (a, b uint64, rest []byte, err error) {
	if len(data) < 16 {
		return 0, 0, nil, errDamaged
	}
	return be.Uint64(data), be.Uint64(data[8:]), data[16:], nil
}

func decodeEntry(key store.Key, data []byte) (store.Entry, error) {
	version, expires, value, err := cutPair(data)
	return store.Entry{Key: key, Version: version, Expires: int64(expires), Value: own(value)}, err
}

func decodeNumber(data []byte) (uint64, error) {
	if len(data) != 8 {
		return 0, errDamaged
	}
	return be.Uint64(data), nil
}

// own copies bytes out of Pebble's memory.
func own(data []byte) []byte {
	if len(data) == 0 {
		return nil
	}
	return bytes.Clone(data)
}
