package protocol

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// TLVType is how a TLV's value is written as text.
type TLVType uint8

// The types.
const (
	// Octets is the text's own bytes.
	Octets TLVType = iota
	// CString is the text and a closing zero.
	CString
	// Integer is a decimal number, sent big-endian.
	Integer
)

var tlvTypeNames = []string{"octets", "string", "integer"}

func (t TLVType) String() string { return tlvTypeNames[t] }

// UnmarshalText reads a type's name.
func (t *TLVType) UnmarshalText(name []byte) error {
	i := slices.Index(tlvTypeNames, string(name))
	if i < 0 {
		return fmt.Errorf("%q is not a type of TLV; use one of %s", name, strings.Join(tlvTypeNames, ", "))
	}
	*t = TLVType(i)
	return nil
}

// TLVName gives a tag a name and a type.
type TLVName struct {
	Name string  `yaml:"name"`
	Tag  uint16  `yaml:"tag"`
	Type TLVType `yaml:"type"`
	// Length is an integer's octets: 1, 2, 8, or 4 by default. For the other types it is
	// the most that a value may have, or 0 for any.
	Length int `yaml:"length"`
}

// String returns the name, or else the tag in hexadecimal.
func (n TLVName) String() string {
	if n.Name != "" {
		return n.Name
	}
	return fmt.Sprintf("0x%04X", n.Tag)
}

// Encode makes the TLV whose value is written as text.
func (n TLVName) Encode(text string) (TLV, error) {
	if n.Type == Integer {
		size := n.Length
		if size == 0 {
			size = 4
		}
		number, err := strconv.ParseUint(strings.TrimSpace(text), 10, 8*size)
		if err != nil {
			return TLV{}, fmt.Errorf("%v takes a whole number from 0 to %d", n, uint64(1)<<(8*size)-1)
		}
		return TLV{n.Tag, string(binary.BigEndian.AppendUint64(nil, number)[8-size:])}, nil
	}
	limit := MaxTLVBytes - tlvHeaderLen - 1
	if n.Length > 0 {
		limit = min(limit, n.Length)
	}
	switch {
	case len(text) > limit:
		return TLV{}, fmt.Errorf("%v takes at most %d bytes", n, limit)
	case n.Type == Octets:
		return TLV{n.Tag, text}, nil
	case strings.Contains(text, "\x00"):
		return TLV{}, fmt.Errorf("%v cannot hold a zero byte", n)
	}
	return TLV{n.Tag, text + "\x00"}, nil
}

// Format is the reverse of Encode. A value that does not fit the type comes back as it is.
func (n TLVName) Format(value string) string {
	switch {
	case n.Type == CString:
		return strings.TrimSuffix(value, "\x00")
	case n.Type == Integer && len(value) >= 1 && len(value) <= 8:
		var number [8]byte
		copy(number[8-len(value):], value)
		return strconv.FormatUint(binary.BigEndian.Uint64(number[:]), 10)
	}
	return value
}

// TLVNames are an operator's names. SMPP's own stand behind them, even when there are none.
type TLVNames []TLVName

func (names TLVNames) find(matches func(TLVName) bool) (TLVName, bool) {
	for _, list := range [...]TLVNames{names, standardTLVs} {
		if i := slices.IndexFunc(list, matches); i >= 0 {
			return list[i], true
		}
	}
	return TLVName{}, false
}

// OfTag describes a tag. One that has no name is of type Octets.
func (names TLVNames) OfTag(tag uint16) TLVName {
	name, _ := names.find(func(n TLVName) bool { return n.Tag == tag })
	name.Tag = tag
	return name
}

// Lookup finds a name in any case, or a tag in decimal or after 0x.
func (names TLVNames) Lookup(key string) (TLVName, error) {
	key = strings.TrimSpace(key)
	if name, found := names.find(func(n TLVName) bool { return n.Name != "" && strings.EqualFold(n.Name, key) }); found {
		return name, nil
	}
	base := 10
	digits, isHex := strings.CutPrefix(strings.ToLower(key), "0x")
	if isHex {
		base = 16
	}
	tag, err := strconv.ParseUint(digits, base, 16)
	if err != nil || tag == 0 {
		return TLVName{}, fmt.Errorf("%.40q is neither the name of a TLV nor a tag from 1 to 0xFFFF", key)
	}
	return names.OfTag(uint16(tag)), nil
}

// Parse is Lookup, then Encode.
func (names TLVNames) Parse(key, text string) (TLV, error) {
	name, err := names.Lookup(key)
	if err != nil {
		return TLV{}, err
	}
	return name.Encode(text)
}

// Validate checks one entry. Its error begins with the name of the faulty key.
func (n TLVName) Validate() error {
	switch {
	case n.Tag == 0:
		return errors.New("tag: is required")
	case n.Name != "" && n.Name[0] >= '0' && n.Name[0] <= '9':
		return errors.New("name: must not begin with a digit, as a tag does")
	case n.Type == Integer && !slices.Contains([]int{0, 1, 2, 4, 8}, n.Length):
		return errors.New("length: an integer has 1, 2, 4 or 8 octets")
	}
	return nil
}

// standardTLVs are those of SMPP 3.4, and those of 5.0 that concern short messages.
var standardTLVs = TLVNames{
	{"dest_addr_subunit", 0x0005, Integer, 1},
	{"dest_network_type", 0x0006, Integer, 1},
	{"dest_bearer_type", 0x0007, Integer, 1},
	{"dest_telematics_id", 0x0008, Integer, 2},
	{"source_addr_subunit", 0x000D, Integer, 1},
	{"source_network_type", 0x000E, Integer, 1},
	{"source_bearer_type", 0x000F, Integer, 1},
	{"source_telematics_id", 0x0010, Integer, 1},
	{"qos_time_to_live", 0x0017, Integer, 4},
	{"payload_type", 0x0019, Integer, 1},
	{"additional_status_info_text", 0x001D, CString, 255},
	{"receipted_message_id", 0x001E, CString, 64},
	{"ms_msg_wait_facilities", 0x0030, Integer, 1},
	{"privacy_indicator", 0x0201, Integer, 1},
	{"source_subaddress", 0x0202, Octets, 23},
	{"dest_subaddress", 0x0203, Octets, 23},
	{"user_message_reference", 0x0204, Integer, 2},
	{"user_response_code", 0x0205, Integer, 1},
	{"source_port", 0x020A, Integer, 2},
	{"destination_port", 0x020B, Integer, 2},
	{"sar_msg_ref_num", 0x020C, Integer, 2},
	{"language_indicator", 0x020D, Integer, 1},
	{"sar_total_segments", 0x020E, Integer, 1},
	{"sar_segment_seqnum", 0x020F, Integer, 1},
	{"sc_interface_version", 0x0210, Integer, 1},
	{"callback_num_pres_ind", 0x0302, Integer, 1},
	{"callback_num_atag", 0x0303, Octets, 65},
	{"number_of_messages", 0x0304, Integer, 1},
	{"callback_num", 0x0381, Octets, 19},
	{"dpf_result", 0x0420, Integer, 1},
	{"set_dpf", 0x0421, Integer, 1},
	{"ms_availability_status", 0x0422, Integer, 1},
	{"network_error_code", 0x0423, Octets, 3},
	{"message_payload", 0x0424, Octets, 0},
	{"delivery_failure_reason", 0x0425, Integer, 1},
	{"more_messages_to_send", 0x0426, Integer, 1},
	{"message_state", 0x0427, Integer, 1},
	{"congestion_state", 0x0428, Integer, 1},
	{"ussd_service_op", 0x0501, Integer, 1},
	{"billing_identification", 0x060B, Octets, 1024},
	{"source_network_id", 0x060D, CString, 64},
	{"dest_network_id", 0x060E, CString, 64},
	{"source_node_id", 0x060F, Octets, 6},
	{"dest_node_id", 0x0610, Octets, 6},
	{"dest_addr_np_resolution", 0x0611, Integer, 1},
	{"dest_addr_np_information", 0x0612, Octets, 10},
	{"dest_addr_np_country", 0x0613, Octets, 5},
	{"display_time", 0x1201, Integer, 1},
	{"sms_signal", 0x1203, Integer, 2},
	{"ms_validity", 0x1204, Integer, 1},
	{"alert_on_message_delivery", 0x130C, Octets, 1},
	{"its_reply_type", 0x1380, Integer, 1},
	{"its_session_info", 0x1383, Octets, 2},
}
