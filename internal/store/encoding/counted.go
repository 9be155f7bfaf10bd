package encoding

import (
	"slices"

	"github.com/shortwire-sms/shortwire/internal/model/message"
	"github.com/shortwire-sms/shortwire/internal/model/phone"
	"github.com/shortwire-sms/shortwire/internal/tagged"
)

// walkCounted spends few bytes and little time on the usual values, as memory holds this for
// every message that awaits a receipt, and the committer writes it several times for each.
func walkCounted(w *tagged.Walker, field tagged.Field, counted **message.Counted) {
	if !tagged.Optional(w, field, counted) {
		return
	}
	c := *counted
	w.StringOr(2, &c.Route, "default")
	w.String(3, &c.Template)
	w.StringOr(4, &c.Country, "CN")
	w.String(8, (*string)(&c.Reason))
	tagged.Int(w, 10, &c.BillableParts)
	var packed uint32
	if w.Writing() {
		packed = packCounted(c)
	}
	if tagged.Int(w, 13, &packed); !w.Writing() {
		unpackCounted(c, packed)
	}
	if packed>>networkBit&networkMask == 0 {
		w.String(14, &c.Network)
	}
	w.End()
}

// The small values of a Counted are stored as one number, each from its bit. Those that are 0 until the receipt come last.
const (
	chargedBit, retriedBit           = 0, 1
	networkBit, networkMask          = 2, 7
	provinceBit, statusBit, delayBit = 5, 13, 21
)

// usualNetworks are stored by their positions. Position 0 stands for any other, which is stored as text.
var usualNetworks = [networkMask + 1]string{"", "460-00", "460-01", "460-03", "460-15"}

func packCounted(c *message.Counted) uint32 {
	network := max(slices.Index(usualNetworks[:], c.Network), 0)
	packed := uint32(network)<<networkBit | uint32(c.Province)<<provinceBit | uint32(c.Status)<<statusBit | uint32(c.Delay)<<delayBit
	if c.Charged {
		packed |= 1 << chargedBit
	}
	if c.Retried {
		packed |= 1 << retriedBit
	}
	return packed
}

func unpackCounted(c *message.Counted, packed uint32) {
	c.Charged, c.Retried, c.Network = packed>>chargedBit&1 != 0, packed>>retriedBit&1 != 0, usualNetworks[packed>>networkBit&networkMask]
	c.Province, c.Status, c.Delay = phone.Province(packed>>provinceBit), message.Status(packed>>statusBit), uint8(packed>>delayBit)
}
