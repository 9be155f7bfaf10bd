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
	content china.Content
	reserve []byte
	// tlvs are kept as they are on the wire.
	tlvs []byte
}

// layout also takes the two TLVs that belong to the content, and skips the rest.
func (t *tail) layout(w *wire.Walker) {
	china.Counted(w, "MsgLength", contentNames.Bytes, &t.content.Bytes)
	w.Padded("Reserve", &t.reserve, reserveWidth)
	if w.Writing() {
		w.Raw("tlvs", &t.tlvs, len(t.tlvs))
		return
	}
	t.tlvs, t.content.PID, t.content.UDHI = w.Bytes(), 0, 0
	china.Array(w, "tlvs", func() {
		for len(w.Bytes()) > 0 && w.Err() == nil {
			china.Object(w, "tlv", func() { t.readTLV(w) })
		}
	})
}

func (t *tail) readTLV(w *wire.Walker) {
	var tag, length uint16
	var value []byte
	w.U16("tag", &tag)
	china.Unlisted(w, func() { w.U16("length", &length) })
	w.Raw("value", &value, int(length))
	switch {
	case len(value) == 0:
	case tag == tagPID:
		t.content.PID = value[len(value)-1]
	case tag == tagUDHI:
		t.content.UDHI = value[len(value)-1]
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
