package ledger

import (
	"encoding/binary"
	"math/big"
	"strconv"
	"strings"

	"github.com/shortwire-sms/shortwire/config"
	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/store"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Ids longer than this are indexed by their beginning, to fit a store key.
const maxIndexedID = 512

// partRef is what a carrier's id stands for.
type partRef struct {
	message       protocol.ID
	attempt, part int
}

func (p partRef) encode() []byte {
	value := binary.BigEndian.AppendUint64(make([]byte, 0, 11), uint64(p.message))
	return append(binary.BigEndian.AppendUint16(value, uint16(p.attempt)), byte(p.part))
}

func decodePartRef(value []byte) partRef {
	return partRef{protocol.ID(binary.BigEndian.Uint64(value)), int(binary.BigEndian.Uint16(value[8:])), int(value[10])}
}

// responseKey is the index key for an id as responses write it.
func (a *account) responseKey(id string) store.Key { return a.idKey(id, a.channel.MessageIDs.Response) }

func (a *account) receiptKey(receipt *message.Receipt) store.Key {
	if receipt.Queried {
		return a.responseKey(receipt.CarrierID)
	}
	return a.idKey(receipt.CarrierID, a.channel.MessageIDs.Receipt)
}

// idKey brings both ways of writing an id to one form: lower-case hexadecimal, or
// text, without leading zeros. The base is never guessed from the id itself.
func (a *account) idKey(id string, base config.IDBase) store.Key {
	id = id[:min(len(id), maxIndexedID)]
	if base == config.DecimalID {
		id = decimalToHex(id)
	}
	if base != config.TextID || !a.channel.MessageIDs.Exact {
		id = strings.ToLower(id)
		if base == config.HexID {
			id = strings.TrimPrefix(id, "0x")
		}
		id = strings.TrimLeft(id, "0")
	}
	return store.Key{Space: store.CarrierIDs, Name: a.idScope + id}
}

func decimalToHex(id string) string {
	if n, err := strconv.ParseUint(id, 10, 64); err == nil {
		return strconv.FormatUint(n, 16)
	}
	if n, ok := new(big.Int).SetString(id, 10); ok {
		return n.Text(16)
	}
	return id
}

// unwantedID is an index entry to delete, unless the carrier has since given the
// id to another message.
type unwantedID struct {
	key     store.Key
	message protocol.ID
}

// unindex forgets the id of a part whose receipt has not come.
func (r *round) unindex(m *message.Message, attempt *message.Attempt, part *message.Part) {
	if part.CarrierID == "" || part.State == message.Reported || m.Origin.Receipt == protocol.NoReceipt {
		return
	}
	if a := r.account(attempt.Account); a != nil {
		r.unwanted = append(r.unwanted, unwantedID{a.responseKey(part.CarrierID), m.ID})
	}
}

func (r *round) dropUnwantedIDs() {
	keys := make([]store.Key, len(r.unwanted))
	for i := range r.unwanted {
		keys[i] = r.unwanted[i].key
	}
	for i, e := range r.loadEntries(keys) {
		if e.present && decodePartRef(e.Value).message == r.unwanted[i].message {
			e.delete()
		}
	}
}
