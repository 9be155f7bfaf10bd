package smpp

import (
	"encoding/binary"

	"github.com/shortwire-sms/shortwire/protocol"
)

const (
	tagDestSubunit      uint16 = 0x0005
	tagReceiptedID      uint16 = 0x001E
	tagSourcePort       uint16 = 0x020A
	tagDestinationPort  uint16 = 0x020B
	tagSARRef           uint16 = 0x020C
	tagSARTotal         uint16 = 0x020E
	tagSARIndex         uint16 = 0x020F
	tagInterfaceVersion uint16 = 0x0210
	tagNetworkError     uint16 = 0x0423
	tagPayload          uint16 = 0x0424
	tagMessageState     uint16 = 0x0427
	tagBilling          uint16 = 0x060B
	tagSourceNetwork    uint16 = 0x060D
	tagSourceNode       uint16 = 0x060F

	tlvHeaderLen = 4
	maxTLVValue  = 0xFFFF
)

func tagName(tag uint16) string { return protocol.TLVNames(nil).OfTag(tag).Name }

// tlvs is the part of a PDU after its fixed fields.
type tlvs []byte

// next takes the first TLV off t, if a whole one is there.
func (t *tlvs) next() (tag uint16, value []byte, ok bool) {
	rest := *t
	if len(rest) < tlvHeaderLen {
		return 0, nil, false
	}
	end := tlvHeaderLen + int(binary.BigEndian.Uint16(rest[2:]))
	if end > len(rest) {
		return 0, nil, false
	}
	*t = rest[end:]
	return binary.BigEndian.Uint16(rest), rest[tlvHeaderLen:end:end], true
}

func (t *tlvs) add(tag uint16, value ...byte) {
	*t = protocol.AppendTLV(*t, tag, value)
}

// knownTLVs holds the values that we act on. An absent one is nil.
type knownTLVs struct {
	payload, subunit            []byte
	sourcePort, destinationPort []byte
	sarRef, sarTotal, sarIndex  []byte
	receiptedID, state, network []byte
	// flash and ports are set once the content has taken over those TLVs.
	flash, ports bool
}

// read reports whether t is whole. Stray octets too few
// to be a TLV are padding.
func (k *knownTLVs) read(t tlvs) bool {
	for tag, value, ok := t.next(); ok; tag, value, ok = t.next() {
		switch tag {
		case tagPayload:
			k.payload = value
		case tagDestSubunit:
			k.subunit = value
		case tagSourcePort:
			k.sourcePort = value
		case tagDestinationPort:
			k.destinationPort = value
		case tagSARRef:
			k.sarRef = value
		case tagSARTotal:
			k.sarTotal = value
		case tagSARIndex:
			k.sarIndex = value
		case tagReceiptedID:
			k.receiptedID = value
		case tagMessageState:
			k.state = value
		case tagNetworkError:
			k.network = value
		}
	}
	return len(t) < tlvHeaderLen
}
