package smgp

import (
	"encoding/hex"
	"time"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/internal/beijing"
	"github.com/shortwire-sms/shortwire/protocol/internal/china"
	"github.com/shortwire-sms/shortwire/protocol/internal/digits"
)

// A MsgID is packed decimal: six digits of gateway, MMDDHHMM, and six of counter.
// Ours spread the second and an ID's low 32 bits over the gateway and the
// counter. Each block of 65536 ids lies whole within the counter, so a run of
// recipients never wraps.
const (
	idWidth = 10
	block   = 1 << 16
	// blocks is how many blocks fit the counter.
	blocks = 1_000_000 / block
)

func (dialect) AppendID(dst []byte, id protocol.ID) []byte {
	stamp, low := uint64(beijing.StampOf(id.Time())), uint64(uint32(id))
	place := stamp%100*block + low/block
	dst = digits.Append(dst, place/blocks, 6)
	dst = digits.Append(dst, stamp/100, 8)
	return digits.Append(dst, place%blocks*block+low%block, 6)
}

func (dialect) ParseID(text []byte, now time.Time) (protocol.ID, bool) {
	if len(text) != 2*idWidth {
		return 0, false
	}
	gateway, isGateway := digits.Parse(text[:6])
	rest, isRest := digits.Parse(text[6:])
	minute, counter := rest/1e6, rest%1e6
	place := gateway*blocks + counter/block
	if !isGateway || !isRest || minute >= 13e6 || counter >= blocks*block || place >= 60*block {
		return 0, false
	}
	return china.ID(beijing.Stamp(minute*100+place/block), uint32(place%block*block+counter%block), now)
}

// idText writes a MsgID in p's Scratch, as PDU.ID has it. A peer's need not be
// decimal, so it is hexadecimal.
func idText(p *protocol.PDU, id []byte) []byte {
	return china.Keep(&p.Scratch, hex.AppendEncode(p.Scratch, id))
}

// msgID reads a PDU.ID that is to be sent.
func (c *codec) msgID(text []byte) []byte {
	grown, err := hex.AppendDecode(c.framer.Scratch, text)
	if err != nil || len(text) != 2*idWidth {
		c.framer.Fail("MsgID", "must be 20 hexadecimal digits")
	}
	return c.framer.Keep(grown)
}
