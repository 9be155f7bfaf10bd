package smgp

import (
	"encoding/binary"

	"github.com/shortwire-sms/shortwire/protocol/internal/china"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

const (
	tagPID            = 0x01
	tagUDHI           = 0x02
	tagChargeUserType = 0x04
	tagPkTotal        = 0x09
	tagPkNumber       = 0x0A
	tagMsgSrc         = 0x10
	tagMServiceID     = 0x12

	msgSrcWidth     = 8
	mServiceIDWidth = 21
)

// tail is how a Submit and a Deliver end.
type tail struct {
	reserve []byte
	// tlvs are kept as they are on the wire.
	tlvs []byte
}

// layout walks the content and what follows it. Reading takes the two TLVs that
// belong to the content, and skips the rest.
func (t *tail) layout(w *wire.Walker, content *china.Content) {
	china.Counted(w, "MsgLength", names.Content, &content.Bytes)
	w.Padded("Reserve", &t.reserve, reserveWidth)
	if w.Writing() {
		w.Raw("tlvs", &t.tlvs, len(t.tlvs))
		return
	}
	t.tlvs, content.PID, content.UDHI = w.Bytes(), 0, 0
	china.Array(w, "tlvs", func() {
		for len(w.Bytes()) > 0 && w.Err() == nil {
			china.Object(w, "tlv", func() { readTLV(w, content) })
		}
	})
}

func readTLV(w *wire.Walker, content *china.Content) {
	var tag, length uint16
	var value []byte
	w.U16("tag", &tag)
	china.Unlisted(w, func() { w.U16("length", &length) })
	w.Raw("value", &value, int(length))
	switch {
	case len(value) == 0:
	case tag == tagPID:
		content.PID = value[len(value)-1]
	case tag == tagUDHI:
		content.UDHI = value[len(value)-1]
	}
}

func appendTLV(dst []byte, tag uint16, value ...byte) []byte {
	dst = binary.BigEndian.AppendUint16(dst, tag)
	return append(binary.BigEndian.AppendUint16(dst, uint16(len(value))), value...)
}

// appendOctetTLV leaves out a zero, which is what an absent tag means.
func appendOctetTLV(dst []byte, tag uint16, value uint8) []byte {
	if value == 0 {
		return dst
	}
	return appendTLV(dst, tag, value)
}

// appendTextTLV pads text to its tag's width, and leaves out an empty one.
func appendTextTLV(dst []byte, tag uint16, text string, width int) []byte {
	if text == "" {
		return dst
	}
	value := make([]byte, width)
	copy(value, text)
	return appendTLV(dst, tag, value...)
}

func appendContentTLVs(dst []byte, content *china.Content) []byte {
	return appendOctetTLV(appendOctetTLV(dst, tagPID, content.PID), tagUDHI, content.UDHI)
}
