package smpp

import (
	"encoding/binary"
	"encoding/hex"
	"time"

	"github.com/shortwire-sms/shortwire/protocol"
)

const idSize = 65

func (dialect) AppendID(dst []byte, id protocol.ID) []byte { return id.Append(dst) }

func (dialect) ParseID(text []byte, _ time.Time) (protocol.ID, bool) {
	var raw [8]byte
	if len(text) != hex.EncodedLen(len(raw)) {
		return 0, false
	}
	if _, err := hex.Decode(raw[:], text); err != nil {
		return 0, false
	}
	return protocol.ID(binary.BigEndian.Uint64(raw[:])), true
}
