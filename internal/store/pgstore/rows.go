package pgstore

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/encoding"
	"github.com/shortwire-sms/shortwire/protocol"
)

// byteArrays is a bytea[] that pgx encodes without reflection.
type byteArrays = pgtype.FlatArray[[]byte]

const signBit = 1 << 63

// column returns id as it is stored: signed, and in the same order.
func column(id protocol.ID) int64 { return int64(id ^ signBit) }

func idOf(column int64) protocol.ID { return protocol.ID(column) ^ signBit }

// span numbers the partitions that hold id.
func span(id protocol.ID) int64 { return int64(id >> 50) }

// number reads a bigint in binary form.
func number(value []byte) int64 { return int64(binary.BigEndian.Uint64(value)) }

func scanID(row pgx.CollectableRow) (protocol.ID, error) {
	return idOf(number(row.RawValues()[0])), nil
}

// bodyTexts are the columns of bodies that textFields go in.
const bodyTexts = `tenant, sender, recipient, reference, campaign, text`

func textFields(m *message.Message) [6]*string {
	return [...]*string{&m.Tenant, &m.From, &m.To, &m.Reference, &m.Campaign, &m.Content.Body}
}

// asText returns s if a text column can hold it, and otherwise nothing.
func asText(s string, unicode bool) string {
	if strings.IndexByte(s, 0) >= 0 || !utf8.ValidString(s) || !unicode && utf8.RuneCountInString(s) != len(s) {
		return ""
	}
	return s
}

func appendState(dst []byte, r *store.Record) []byte {
	return encoding.AppendState(append(dst, byte(encoding.KindOf(r))), r)
}

// scanState reads the columns id, stage, version, wake or claim, queue and state. A message must have its body already.
func scanState(r *store.Record, values [][]byte) error {
	r.Stage, r.Version, r.Queue = message.Stage(number(values[1])), uint32(number(values[2])), string(values[4])
	if r.Stage == message.InFlight {
		r.Claim = uint32(number(values[3]))
	} else {
		r.Wake = message.Time(number(values[3]))
	}
	state := values[5]
	if len(state) == 0 {
		return fmt.Errorf("record %s is damaged: it has no state", r.ID)
	}
	return encoding.DecodeState(r, encoding.Kind(state[0]), state[1:])
}

// scanRecord reads the columns of scanState, then rest, a text that is kept apart, and bodyTexts.
// A record that cannot be decoded is reported, and has only its id, its version and its place.
func (s *Store) scanRecord(row pgx.CollectableRow) (r store.Record, _ error) {
	var err error
	values := row.RawValues()
	r.ID = idOf(number(values[0]))
	if rest, apart, texts := values[6], values[7], values[8:]; rest != nil {
		if r.Message, _, err = encoding.DecodeBody(r.ID, rest); err == nil && apart != nil {
			err = encoding.DecodeText(r.Message, apart)
		}
		for i, field := range textFields(r.Message) {
			*field = cmp.Or(*field, string(texts[i]))
		}
	}
	if err = cmp.Or(err, scanState(&r, values)); err != nil {
		s.ReportDamage(store.Undecodable(r.ID, err))
		r.Message, r.Event, r.Receipt = nil, nil, nil
	}
	return r, nil
}

func keyColumn(key store.Key) []byte {
	return append(append(make([]byte, 0, 1+len(key.Name)), byte(key.Space)), key.Name...)
}

// afterAllNames sorts after every name of an entry or a counter.
var afterAllNames = strings.Repeat("\xff", 1025)

func keyBounds(r store.EntryRange) (from, to []byte) {
	return keyColumn(store.Key{Space: r.Space, Name: r.From}), keyColumn(store.Key{Space: r.Space, Name: cmp.Or(r.To, afterAllNames)})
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
