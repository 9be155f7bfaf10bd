package pebblestore

import (
	"encoding/binary"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/internal/store/encoding"
)

// appendState writes a record's kind and place, and then what changes when it moves.
func appendState(dst []byte, r *store.Record) []byte {
	return encoding.AppendState(appendPlace(append(dst, byte(encoding.KindOf(r))), &r.Place), r)
}

func appendPlace(dst []byte, p *store.Place) []byte {
	dst = append(dst, byte(p.Stage))
	switch p.Stage {
	case message.Waiting:
		dst = appendField(binary.AppendUvarint(dst, uint64(p.Wake)), p.Queue)
	case message.InFlight:
		dst = binary.AppendUvarint(dst, uint64(p.Claim))
	}
	return dst
}

func cutPlace(data []byte) (p store.Place, rest []byte, err error) {
	if len(data) == 0 {
		return p, nil, errDamaged
	}
	if p.Stage, data = message.Stage(data[0]), data[1:]; p.Stage != message.Waiting && p.Stage != message.InFlight {
		return p, data, nil
	}
	number, n := binary.Uvarint(data)
	if n <= 0 {
		return p, nil, errDamaged
	}
	if p.Stage == message.InFlight {
		p.Claim = uint32(number)
		return p, data[n:], nil
	}
	queue, rest, err := cutField(data[n:])
	p.Wake, p.Queue = message.Time(number), string(queue)
	return p, rest, err
}

func placeOf(state []byte) (store.Place, error) {
	place, _, err := cutPlace(state[min(1, len(state)):])
	return place, err
}

// decodeState completes a record, which has its body already if it is a message.
func decodeState(r *store.Record, state []byte) (err error) {
	var rest []byte
	if r.Place, rest, err = cutPlace(state[min(1, len(state)):]); err != nil {
		return err
	}
	return encoding.DecodeState(r, encoding.Kind(state[0]), rest)
}
