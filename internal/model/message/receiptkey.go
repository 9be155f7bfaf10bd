package message

import (
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/shortwire-sms/shortwire/internal/model"
)

// ReceiptKey stands for a carrier's id, however that is written. It is stored, and is never 0.
type ReceiptKey uint64

// KeyOf returns the key of an id that an account's carrier wrote in a base. Both ways
// of writing an id come to one form: lower-case hexadecimal, or text, without leading
// zeros. The base is never guessed from the id itself.
func KeyOf(channel *model.Channel, account *model.Account, id string, base model.IDBase) ReceiptKey {
	if base == model.DecimalID {
		id = decimalToHex(id)
	}
	if base != model.TextID || !channel.MessageIDs.Exact {
		id = strings.ToLower(id)
		if base == model.HexID {
			id = strings.TrimPrefix(id, "0x")
		}
		id = strings.TrimLeft(id, "0")
	}
	var room [128]byte
	name := append(append(room[:0], account.ReceiptScope...), 0)
	name = append(append(name, account.Login...), 0)
	return ReceiptKey(max(xxhash.Sum64(append(name, id...)), 1))
}

func decimalToHex(id string) string {
	if n, err := strconv.ParseUint(id, 10, 64); err == nil {
		return strconv.FormatUint(n, 16)
	}
	// No carrier has longer ids, and converting takes time by the square of the length.
	if n, ok := new(big.Int).SetString(id[:min(len(id), 512)], 10); ok {
		return n.Text(16)
	}
	return id
}

// AppendAwaited appends the key of each receipt that has yet to come, once.
func (m *Message) AppendAwaited(keys []ReceiptKey) []ReceiptKey {
	first := len(keys)
	for i := range m.Attempts {
		for j := range m.Attempts[i].Parts {
			if part := &m.Attempts[i].Parts[j]; part.AwaitsReceipt() && !slices.Contains(keys[first:], part.Key) {
				keys = append(keys, part.Key)
			}
		}
	}
	return keys
}

// AwaitsReceipt reports whether a receipt could still be recorded on the part.
func (p *Part) AwaitsReceipt() bool { return p.Key != 0 }

// NeverLeavesAgain reports whether no receipt could lead to any part's being sent.
func (m *Message) NeverLeavesAgain() bool {
	attempt := m.Current()
	return m.Done != 0 || attempt != nil && !m.HasNextStep() &&
		!slices.ContainsFunc(attempt.Parts, func(part Part) bool { return !part.Taken() })
}
