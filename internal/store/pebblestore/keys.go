package pebblestore

import (
	"bytes"
	"encoding/binary"
	"errors"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// The first byte of a key names its table. Numbers are big-endian, so that keys
// sort by them.
const (
	claimsTable  = 'c' // commit number: changes to the claimed records
	depthTable   = 'd' // queue: depth, lower bound of its ids
	entryTable   = 'e' // space, name: version, expiry, value
	idsTable     = 'i' // row number: recent carrier ids
	liveTable    = 'l' // row number: those of them that are left, once any has gone
	metaTable    = 'm' // name: number
	counterTable = 'n' // name: sum
	parkedTable  = 'p' // group, commit number: page of records that wait in no queue
	queueTable   = 'q' // queue, zero byte, id: version, wake, body
	timerTable   = 't' // wake, group: nothing
	rosterTable  = 'w' // group: roster
	expiryTable  = 'x' // expiry, commit number: keys of entryTable
	historyTable = 'z' // group, the ids in it that the page has: page
)

var (
	formatKey  = nameKey(nil, metaTable, "format")
	startsKey  = nameKey(nil, metaTable, "starts")
	commitsKey = nameKey(nil, metaTable, "commits")

	be = binary.BigEndian

	errDamaged = errors.New("the store holds a damaged value")
)

func nameKey(dst []byte, table byte, name string) []byte { return append(append(dst, table), name...) }

func serialKey(dst []byte, table byte, serial uint64) []byte {
	return be.AppendUint64(append(dst, table), serial)
}

func idKey(dst []byte, table byte, id protocol.ID) []byte { return serialKey(dst, table, uint64(id)) }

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

// serialOf returns the number that ends a key.
func serialOf(key []byte) uint64 { return be.Uint64(key[len(key)-8:]) }

func idOf(key []byte) protocol.ID { return protocol.ID(serialOf(key)) }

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
