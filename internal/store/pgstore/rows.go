package pgstore

import (
	"bytes"
	"encoding/binary"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// byteArrays is a bytea[] that pgx encodes without reflection.
type byteArrays = pgtype.FlatArray[[]byte]

const signBit = 1 << 63

// column returns id as it is stored: signed, and in the same order.
func column(id protocol.ID) int64 { return int64(id ^ signBit) }

func idOf(column int64) protocol.ID { return protocol.ID(column) ^ signBit }

// span numbers the partition of history that holds id.
func span(id protocol.ID) int64 { return int64(id >> 49) }

func keyColumn(key store.Key) []byte {
	return append(append(make([]byte, 0, 1+len(key.Name)), byte(key.Space)), key.Name...)
}

// The columns that scanRecord reads, from each table. The second is the stage.
const (
	waitingColumns = `id, 1::bigint, version, wake, queue, body`
	claimedColumns = `id, 2::bigint, version, 0::bigint, '', body`
	historyColumns = `id, 3::bigint, version, 0::bigint, '', body`
)

// scanRecord reads the binary columns directly, since every queued message
// passes through it.
func scanRecord(row pgx.CollectableRow) (store.Record, error) {
	values := row.RawValues()
	number := func(i int) int64 { return int64(binary.BigEndian.Uint64(values[i])) }
	return store.Record{
		ID:      idOf(number(0)),
		Version: uint32(number(2)),
		Place:   store.Place{Stage: store.Stage(number(1)), Wake: number(3), Queue: string(values[4])},
		Body:    bytes.Clone(values[5]),
	}, nil
}

const entryColumns = `key, version, value, expires`

func scanEntry(row pgx.CollectableRow) (entry store.Entry, err error) {
	var key []byte
	if err = row.Scan(&key, &entry.Version, &entry.Value, &entry.Expires); err == nil {
		entry.Key = store.Key{Space: store.Space(key[0]), Name: string(key[1:])}
	}
	return entry, err
}

func scanCounter(row pgx.CollectableRow) (store.Counter, error) {
	var name []byte
	var value int64
	err := row.Scan(&name, &value)
	return store.Counter{Name: string(name), Value: value}, err
}
