package protocol

import (
	"encoding/binary"
	"iter"
	"strings"
)

const (
	tlvHeaderLen = 4
	// MaxTLVBytes bounds one message's TLVs, counting four octets for each tag and length.
	MaxTLVBytes = 2048
	// FirstVendorTag begins the tags that mean the same on SMPP and SMGP links.
	FirstVendorTag = 0x1400
	// TagUserReference is SMPP's user_message_reference, which a receipt repeats.
	TagUserReference = 0x0204
)

// TLV is an optional parameter. Value holds at most 65,535 octets, which need not be text.
type TLV struct {
	Tag   uint16
	Value string
}

// Append writes the TLV as SMPP and SMGP do.
func (t TLV) Append(dst []byte) []byte { return AppendTLV(dst, t.Tag, t.Value) }

// AppendTLV writes a tag, the value's length and the value.
func AppendTLV[T string | []byte](dst []byte, tag uint16, value T) []byte {
	dst = binary.BigEndian.AppendUint16(dst, tag)
	return append(binary.BigEndian.AppendUint16(dst, uint16(len(value))), value...)
}

// TLVs is a list in its wire form, so that it can be shared, compared and stored as it is.
// A tag may repeat.
type TLVs string

// NewTLVs makes a list.
func NewTLVs(list ...TLV) TLVs {
	var coded []byte
	for _, tlv := range list {
		coded = tlv.Append(coded)
	}
	return TLVs(coded)
}

// All yields the TLVs in order.
func (t TLVs) All() iter.Seq[TLV] {
	return func(yield func(TLV) bool) {
		for rest := string(t); len(rest) >= tlvHeaderLen; {
			end := tlvHeaderLen + int(rest[2])<<8 + int(rest[3])
			if end > len(rest) || !yield(TLV{uint16(rest[0])<<8 | uint16(rest[1]), rest[tlvHeaderLen:end]}) {
				return
			}
			rest = rest[end:]
		}
	}
}

// Get returns the first value under a tag.
func (t TLVs) Get(tag uint16) (value string, found bool) {
	for tlv := range t.All() {
		if tlv.Tag == tag {
			return tlv.Value, true
		}
	}
	return "", false
}

// Has reports whether the list has a tag.
func (t TLVs) Has(tag uint16) bool {
	_, found := t.Get(tag)
	return found
}

// Over returns t, followed by those of under whose tags t does not have.
func (t TLVs) Over(under TLVs) TLVs {
	if t == "" || under == "" {
		return t + under
	}
	return t + under.Filter(func(tag uint16) bool { return !t.Has(tag) })
}

// Filter returns the TLVs whose tags are kept.
func (t TLVs) Filter(keep func(tag uint16) bool) TLVs {
	var kept strings.Builder
	start := 0
	for tlv := range t.All() {
		end := start + tlvHeaderLen + len(tlv.Value)
		if keep(tlv.Tag) {
			kept.WriteString(string(t[start:end]))
		}
		start = end
	}
	return TLVs(kept.String())
}
