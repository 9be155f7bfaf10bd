package pebblestore

import (
	"bytes"
	"encoding/binary"
	"errors"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// The first byte of a key names its table. Numbers are big-endian, so that keys
// sort by them. A row is a record's version, wake, queue and body.
const (
	claimsTable  = 'c' // commit number: changes to the claimed records
	depthTable   = 'd' // queue: depth, lower bound of its ids
	entryTable   = 'e' // space, name: version, expiry, value
	metaTable    = 'm' // name: number
	counterTable = 'n' // name: sum
	queueTable   = 'q' // queue, zero byte, id: row, without the queue
	timerTable   = 't' // wake, id: nothing
	waitingTable = 'w' // id: row, without the body if queueTable has it
	expiryTable  = 'x' // expiry, commit number: keys of entryTable
	historyTable = 'z' // id: row
)

var (
	formatKey  = nameKey(nil, metaTable, "format")
	startsKey  = nameKey(nil, metaTable, "starts")
	commitsKey = nameKey(nil, metaTable, "commits")

	be = binary.BigEndian

	errDamaged = errors.New("the store holds a damaged value")
)

// stages pairs the stages that have a table with it, the likeliest to be looked up first.
var stages = [...]struct {
	stage store.Stage
	table byte
}{{store.Waiting, waitingTable}, {store.History, historyTable}}

func nameKey(dst []byte, table byte, name string) []byte { return append(append(dst, table), name...) }

func idKey(dst []byte, table byte, id protocol.ID) []byte {
	return be.AppendUint64(append(dst, table), uint64(id))
}

func queueKey(dst []byte, queue string, id protocol.ID) []byte {
	return idKey(nameKey(dst, queueTable, queue), 0, id)
}

// timeKey is a key of timerTable or expiryTable.
func timeKey(dst []byte, table byte, when int64, serial uint64) []byte {
	return be.AppendUint64(be.AppendUint64(append(dst, table), uint64(max(when, 0))), serial)
}

func entryKey(dst []byte, key store.Key) []byte {
	return append(append(dst, entryTable, byte(key.Space)), key.Name...)
}

// idOf returns the id that ends a key.
func idOf(key []byte) protocol.ID { return protocol.ID(be.Uint64(key[len(key)-8:])) }

// appendField writes bytes with their length before them.
func appendField[T string | []byte](dst []byte, field T) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(field))), field...)
}

func cutField(data []byte) (field, rest []byte, err error) {
	size, n := binary.Uvarint(data)
	if n <= 0 || size > uint64(len(data)-n) {
		return nil, nil, errDamaged
	}
	return data[n : n+int(size)], data[n+int(size):], nil
}

// appendRowHead writes all of a row but the body.
func appendRowHead(dst []byte, version uint32, wake int64, queue string) []byte {
	return appendField(be.AppendUint64(be.AppendUint32(dst, version), uint64(wake)), queue)
}

func decodeRow(id protocol.ID, stage store.Stage, row []byte) (store.Record, error) {
	if len(row) < 12 {
		return store.Record{}, errDamaged
	}
	queue, body, err := cutField(row[12:])
	place := store.Place{Stage: stage, Queue: string(queue), Wake: int64(be.Uint64(row[4:]))}
	return store.Record{ID: id, Version: be.Uint32(row), Place: place, Body: own(body)}, err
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
