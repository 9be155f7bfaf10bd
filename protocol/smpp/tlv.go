package smpp

import "encoding/binary"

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

	tlvHeaderLen = 4
	maxTLVValue  = 0xFFFF
)

var tagNames = map[uint16]string{
	tagDestSubunit:      "dest_addr_subunit",
	0x001D:              "additional_status_info_text",
	tagReceiptedID:      "receipted_message_id",
	0x0204:              "user_message_reference",
	tagSourcePort:       "source_port",
	tagDestinationPort:  "destination_port",
	tagSARRef:           "sar_msg_ref_num",
	tagSARTotal:         "sar_total_segments",
	tagSARIndex:         "sar_segment_seqnum",
	tagInterfaceVersion: "sc_interface_version",
	tagNetworkError:     "network_error_code",
	tagPayload:          "message_payload",
	0x0425:              "delivery_failure_reason",
	0x0426:              "more_messages_to_send",
	tagMessageState:     "message_state",
	0x0428:              "congestion_state",
	0x060B:              "billing_identification",
}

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
	*t = append(append(*t, byte(tag>>8), byte(tag), byte(len(value)>>8), byte(len(value))), value...)
}

// knownTLVs holds the values that we act on. An absent one is nil.
type knownTLVs struct {
	payload, subunit            []byte
	sourcePort, destinationPort []byte
	sarRef, sarTotal, sarIndex  []byte
	receiptedID, state, network []byte
}

// read skips unknown tags, and reports whether t is whole. Stray octets too few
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
