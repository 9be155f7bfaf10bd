package cmpp

import (
	"encoding/binary"
	"math"
	"strconv"
	"time"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/internal/beijing"
	"github.com/shortwire-sms/shortwire/protocol/internal/china"
	"github.com/shortwire-sms/shortwire/protocol/internal/digits"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

// msgID is a Msg_Id: month, day, hour, minute and second, then a gateway code of
// 22 bits and a counter of 16. Ours have an ID's low 32 bits in those last two.
type msgID uint64

const timeShift = 38

func newMsgID(id protocol.ID) msgID {
	month, day, hour, minute, second := beijing.StampOf(id.Time()).Parts()
	return msgID(month<<22|day<<17|hour<<12|minute<<6|second)<<timeShift | msgID(uint32(id))
}

func (id msgID) stamp() beijing.Stamp {
	t := uint32(id >> timeShift)
	return beijing.NewStamp(t>>22, t>>17&31, t>>12&31, t>>6&63, t&63)
}

// serial is the gateway code and the counter together.
func (id msgID) serial() uint64 { return uint64(id) & (1<<timeShift - 1) }

func (id *msgID) walk(w *wire.Walker) {
	if w.Writing() {
		high, low := uint32(*id>>32), uint32(*id)
		w.U32("Msg_Id", &high)
		w.U32("Msg_Id", &low)
		return
	}
	var raw []byte
	if w.Raw("Msg_Id", &raw, 8); raw != nil {
		*id = msgID(binary.BigEndian.Uint64(raw))
	}
}

func (id msgID) derive(listing *wire.Fields) {
	var parts wire.Fields
	month, day, hour, minute, second := id.stamp().Parts()
	parts.Number("month", uint64(month))
	parts.Number("day", uint64(day))
	parts.Number("hour", uint64(hour))
	parts.Number("minute", uint64(minute))
	parts.Number("second", uint64(second))
	parts.Number("gateway", id.serial()>>16)
	parts.Number("sequence", uint64(uint16(id)))
	listing.Object("msg_id_parts", parts)
}

// text writes id in p's Scratch, as PDU.ID has it.
func (id msgID) text(p *protocol.PDU) []byte {
	return china.Keep(&p.Scratch, strconv.AppendUint(p.Scratch, uint64(id), 10))
}

// msgID reads a PDU.ID that is to be sent.
func (c *codec) msgID(text []byte) msgID {
	n, ok := digits.Parse(text)
	if !ok {
		c.framer.Fail("Msg_Id", "must be a decimal number of 64 bits")
	}
	return msgID(n)
}

func (dialect) AppendID(dst []byte, id protocol.ID) []byte {
	return strconv.AppendUint(dst, uint64(newMsgID(id)), 10)
}

func (dialect) ParseID(text []byte, now time.Time) (protocol.ID, bool) {
	n, ok := digits.Parse(text)
	if id := msgID(n); ok && id.serial() <= math.MaxUint32 {
		return china.ID(id.stamp(), uint32(id), now)
	}
	return 0, false
}
