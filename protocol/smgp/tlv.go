package smgp

import (
	"bytes"
	"fmt"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/internal/china"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

const (
	tagPID              = 0x01
	tagUDHI             = 0x02
	tagLinkID           = 0x03
	tagChargeUserType   = 0x04
	tagChargeTermType   = 0x05
	tagChargeTermPseudo = 0x06
	tagDestTermType     = 0x07
	tagDestTermPseudo   = 0x08
	tagPkTotal          = 0x09
	tagPkNumber         = 0x0A
	tagSubmitMsgType    = 0x0B
	tagSPDealResult     = 0x0C
	tagSrcTermType      = 0x0D
	tagSrcTermPseudo    = 0x0E
	tagMsgSrc           = 0x10
	tagMServiceID       = 0x12
	lastStandardTag     = tagMServiceID

	linkIDWidth     = 20
	msgSrcWidth     = 8
	mServiceIDWidth = 21
)

// widths are those of the TLVs that are padded text.
var widths = [lastStandardTag + 1]int{tagLinkID: linkIDWidth, tagMsgSrc: msgSrcWidth, tagMServiceID: mServiceIDWidth}

// writingOrder puts the TLVs that belong to the content first.
var writingOrder = [...]uint16{
	tagPID, tagUDHI, tagPkTotal, tagPkNumber, tagLinkID, tagChargeUserType, tagChargeTermType, tagChargeTermPseudo,
	tagDestTermType, tagSubmitMsgType, tagSPDealResult, tagSrcTermType, tagSrcTermPseudo, tagMsgSrc, tagMServiceID,
}

// fieldTag is a standard TLV that travels as a field, since SMPP has other meanings for its tag.
type fieldTag struct {
	field protocol.Field
	tag   uint16
}

var (
	noticeTags = []fieldTag{{protocol.NoticeType, tagSubmitMsgType}, {protocol.NoticeResult, tagSPDealResult}}
	termTags   = append([]fieldTag{
		{protocol.PayerKind, tagChargeUserType}, {protocol.PayerIsPseudonym, tagChargeTermType},
		{protocol.PayerPseudonym, tagChargeTermPseudo}, {protocol.CompanyCode, tagMsgSrc}, {protocol.ProductID, tagMServiceID},
	}, noticeTags...)
	submitTags  = []fieldTag{{protocol.LinkID, tagLinkID}, {protocol.RecipientIsPseudonym, tagDestTermType}}
	deliverTags = append([]fieldTag{
		{protocol.LinkID, tagLinkID}, {protocol.SenderIsPseudonym, tagSrcTermType}, {protocol.SenderPseudonym, tagSrcTermPseudo},
	}, noticeTags...)
)

// tail is how a Submit and a Deliver end.
type tail struct {
	reserve []byte
	// tlvs are kept as they are on the wire, and standard holds those of the standard, by tag.
	tlvs     []byte
	standard [lastStandardTag + 1][]byte
	// hasOthers is set when tlvs has more than those.
	hasOthers bool
}

// layout walks the content and what follows it.
func (t *tail) layout(w *wire.Walker, content *china.Content) {
	china.Counted(w, "MsgLength", names.Content, &content.Bytes)
	china.Token(w, "Reserve", &t.reserve, reserveWidth)
	if w.Writing() {
		w.Raw("tlvs", &t.tlvs, len(t.tlvs))
		return
	}
	*t = tail{reserve: t.reserve, tlvs: w.Bytes()}
	china.Array(w, "tlvs", func() {
		for len(w.Bytes()) > 0 && w.Err() == nil {
			china.Object(w, "tlv", func() { t.readTLV(w) })
		}
	})
	content.PID, content.UDHI = t.octet(tagPID), t.octet(tagUDHI)
}

func walkTLV(w *wire.Walker) (tag uint16, value []byte) {
	var length uint16
	w.U16("tag", &tag)
	china.Unlisted(w, func() { w.U16("length", &length) })
	w.Raw("value", &value, int(length))
	return tag, value
}

func (t *tail) readTLV(w *wire.Walker) {
	switch tag, value := walkTLV(w); {
	case tag > lastStandardTag:
		t.hasOthers = true
	case widths[tag] > 0:
		t.standard[tag] = bytes.TrimRight(value, "\x00")
	case len(value) > 0:
		t.standard[tag] = value
	}
}

// octet returns a TLV that is a number, which peers write in more octets too.
func (t *tail) octet(tag uint16) uint8 {
	if value := t.standard[tag]; len(value) > 0 {
		return value[len(value)-1]
	}
	return 0
}

// isAbsent reports whether a standard TLV's value says no more than leaving it out.
func isAbsent(tag uint16, value []byte) bool {
	return len(value) == 0 || len(value) == 1 && value[0] == 0 && tag != tagSPDealResult
}

// readTail takes the extras of a Submit or a Deliver.
func (c *codec) readTail(t *tail, content *china.Content, extras **protocol.Extras, tags []fieldTag) error {
	f := &c.framer
	f.Extras.Field(protocol.Reserve, t.reserve...)
	for _, known := range tags {
		if value := t.standard[known.tag]; !isAbsent(known.tag, value) {
			f.Extras.Field(known.field, value...)
		}
	}
	fit := c.readOtherTLVs(t)
	*extras = f.TakeExtras(content)
	switch {
	case !fit:
		return china.Bad("tlvs", fmt.Sprintf("together they must fit %d bytes", protocol.MaxTLVBytes))
	case len(t.standard[tagLinkID]) > linkIDWidth:
		return china.Bad("LinkID", "it is longer than 20 bytes")
	}
	return nil
}

// readOtherTLVs adds vendors' TLVs to the framer's extras, and reports whether they fit.
func (c *codec) readOtherTLVs(t *tail) bool {
	for w := wire.Reader(t.tlvs); t.hasOthers && len(w.Bytes()) > 0; {
		tag, value := walkTLV(&w)
		wanted := tag > lastStandardTag && (c.role == protocol.Server || c.options.PassTLVs.Admits(tag))
		if wanted && !c.framer.Extras.TLV(tag, value) {
			return false
		}
	}
	return true
}

func (c *codec) octet(value uint8) []byte { return c.framer.Keep(append(c.framer.Scratch, value)) }

// writeTail adds the content's TLVs and the extras to those that t has, and codes them all.
func (c *codec) writeTail(t *tail, content *china.Content, e *protocol.Extras, tags []fieldTag) {
	f, carriage := &c.framer, &c.delivering
	if c.role == protocol.Client {
		carriage = &f.Carriage
	}
	t.standard[tagPID], t.standard[tagUDHI] = c.octet(content.PID), c.octet(content.UDHI)
	f.Text(e, protocol.Reserve, &t.reserve)
	for _, known := range tags {
		t.standard[known.tag] = f.Keep(append(f.Scratch, e.Get(known.field)...))
	}
	tlvs := f.Scratch
	for _, tag := range writingOrder {
		if value := t.standard[tag]; !isAbsent(tag, value) && !carriage.Own.Has(tag) {
			var padded [mServiceIDWidth]byte
			if len(value) < widths[tag] {
				copy(padded[:], value)
				value = padded[:widths[tag]]
			}
			tlvs = protocol.AppendTLV(tlvs, tag, value)
		}
	}
	t.tlvs = f.Keep(carriage.AppendTLVs(tlvs, e))
}
