package smpp

import (
	"bytes"
	"slices"
	"time"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

const (
	serviceTypeSize = 6
	maxPriority     = 3

	// The bits of esm_class.
	esmModeMask     = 0x03
	esmTransaction  = 0x02
	esmTypeMask     = 0x3C
	esmReceipt      = 0x04
	esmIntermediate = 0x20
	esmUDH          = 0x40
	esmReplyPath    = 0x80

	// The bits of registered_delivery.
	wishMask                = 0x03
	wishAlways, wishFailure = 1, 2
	wishAckMask             = 0x0C
	wishIntermediate        = 0x10
)

var wishes = [...]protocol.ReceiptWish{protocol.NoReceipt, protocol.Always, protocol.OnFailure, protocol.OnSuccess}

func readWish(registeredDelivery uint8) protocol.ReceiptWish {
	if registeredDelivery&wishIntermediate != 0 {
		return wishes[registeredDelivery&wishMask] | protocol.OnProgress
	}
	return wishes[registeredDelivery&wishMask]
}

func wishBits(wish protocol.ReceiptWish) (bits uint8) {
	// "Successes only" is reserved in 3.4, so that wish asks for every result.
	if wish&protocol.OnSuccess != 0 {
		bits = wishAlways
	} else if wish&protocol.OnFailure != 0 {
		bits = wishFailure
	}
	if wish&protocol.OnProgress != 0 {
		bits |= wishIntermediate
	}
	return bits
}

// message is the body of submit_sm and deliver_sm.
type message struct {
	serviceType                    []byte
	source, destination            address
	esmClass, protocolID, priority uint8
	schedule, validity             []byte
	registeredDelivery, replace    uint8
	dataCoding, defaultMessage     uint8
	shortMessage                   []byte
}

func (m *message) layout(w *wire.Walker) {
	m.layoutSource(w, addressSize)
	m.destination.layout(w, destinationNames, addressSize)
	m.layoutContent(w)
}

func (m *message) layoutSource(w *wire.Walker, size int) {
	w.Terminated("service_type", &m.serviceType, serviceTypeSize)
	m.source.layout(w, sourceNames, size)
}

func (m *message) layoutContent(w *wire.Walker) {
	w.U8("esm_class", &m.esmClass)
	w.U8("protocol_id", &m.protocolID)
	w.U8("priority_flag", &m.priority)
	m.layoutTimesAndReceipt(w)
	w.U8("replace_if_present_flag", &m.replace)
	w.U8("data_coding", &m.dataCoding)
	m.layoutShortMessage(w)
}

func (m *message) layoutTimesAndReceipt(w *wire.Walker) {
	w.Terminated("schedule_delivery_time", &m.schedule, timeSize)
	w.Terminated("validity_period", &m.validity, timeSize)
	w.U8("registered_delivery", &m.registeredDelivery)
}

func (m *message) layoutShortMessage(w *wire.Walker) {
	w.U8("sm_default_msg_id", &m.defaultMessage)
	length := uint8(min(len(m.shortMessage), 0xFF))
	w.U8("sm_length", &length)
	w.Raw("short_message_hex", &m.shortMessage, int(length))
}

// idResponse is the body that answers submit_sm, deliver_sm and data_sm.
type idResponse struct{ id []byte }

func (r *idResponse) layout(w *wire.Walker) { lastText(w, "message_id", &r.id, idSize) }

// lastText walks a response's only field, which peers leave out or leave open.
func lastText(w *wire.Walker, name string, v *[]byte, size int) {
	if rest := w.Bytes(); w.Writing() || bytes.IndexByte(rest, 0) >= 0 {
		w.Terminated(name, v, size)
	} else if len(rest) > 0 {
		w.Padded(name, v, len(rest))
	}
}

// decodeMessage fills p from a message that w has read up to its TLVs.
func (c *codec) decodeMessage(w *wire.Walker, m *message, p *protocol.PDU, now time.Time) {
	var known knownTLVs
	whole := known.read(w.Bytes())
	if p.Kind == protocol.Reply && m.isReceipt(&known) {
		p.Kind = protocol.Receipt
	}
	switch {
	case w.Err() != nil:
	case p.Kind == protocol.Receipt:
		c.decodeReceipt(w, m, &known, p, now)
	case !whole:
		refuse(w, p, statusBadTLVs, "tlvs", "the PDU ends inside a TLV")
	default:
		c.readSender(&m.source, p)
		if p.Echo.Command != submitMulti {
			c.readRecipient(&m.destination, p)
		}
		p.Message.Service, p.Message.Priority = m.serviceType, min(m.priority, maxPriority)
		p.Message.Receipt = readWish(m.registeredDelivery)
		p.Scratch = m.readContent(&known, c.options, &p.Message.Segment, p.Scratch)
		c.readExtras(w, m, &known, p)
		if p.Kind == protocol.Submit {
			m.readTimes(w, p, now)
			m.checkSubmit(w, p)
		} else if m.esmClass&esmTypeMask == 0 {
			c.readUnmarkedReceipt(m, &known, p, now)
		}
	}
}

// isReceipt tells apart the things that a carrier delivers.
func (m *message) isReceipt(known *knownTLVs) bool {
	kind := m.esmClass & esmTypeMask
	return kind&(esmReceipt|esmIntermediate) != 0 || kind == 0 && known.receiptedID != nil && known.state != nil
}

// checkSubmit refuses what a gateway that answers on storing a message can neither do nor pass on.
func (m *message) checkSubmit(w *wire.Walker, p *protocol.PDU) {
	switch {
	case m.esmClass&esmModeMask == esmTransaction:
		refuse(w, p, statusBadESMClass, "esm_class", "transaction mode is not offered")
	case m.esmClass&(esmReceipt|esmIntermediate) != 0:
		refuse(w, p, statusBadESMClass, "esm_class", "a submit cannot be a receipt")
	case slices.ContainsFunc(p.Message.ToNumbering, func(n protocol.Numbering) bool { return !n.IsTelephone() }):
		refuse(w, p, statusBadRecipientPlan, destinationNames.npi, "only a phone's number can be priced, and held against opt-outs")
	case m.defaultMessage != 0:
		refuse(w, p, statusNoCannedMessages, "sm_default_msg_id", "there are no canned messages")
	}
}

func (m *message) readTimes(w *wire.Walker, p *protocol.PDU, now time.Time) {
	const problem = "not a time of the form YYMMDDhhmmsstnnp"
	var ok bool
	if p.Message.SendAt, ok = ParseTime(m.schedule, now); !ok {
		refuse(w, p, statusBadSchedule, "schedule_delivery_time", problem)
	} else if p.Message.ValidUntil, ok = ParseTime(m.validity, now); !ok {
		refuse(w, p, statusBadValidity, "validity_period", problem)
	}
}

// writeMessage encodes a Submit or a Reply.
func (c *codec) writeMessage(w *wire.Walker, p *protocol.PDU, command uint32) {
	from := &p.Message
	if len(from.To) == 0 {
		w.Fail(destinationNames.value, "there is no recipient")
	}
	m := message{
		serviceType: c.serviceType(from.Service),
		source:      c.asSource(w, c.senderOf(from, p.Kind)),
		priority:    min(from.Priority, maxPriority),
	}
	if p.Kind == protocol.Submit {
		c.putSubmitOptions(&m, from)
	}
	c.putContent(w, &m, from.Segment)
	c.putExtras(&m, from.Extras)
	if command == submitMulti {
		c.writeMulti(w, &m, from)
		return
	}
	m.destination = c.asDestination(w, onlyRecipient(w, from))
	m.layout(w)
}

func (c *codec) putSubmitOptions(m *message, from *protocol.Message) {
	m.schedule = c.formatTime(from.SendAt)
	if c.options.SendValidity {
		m.validity = c.formatTime(from.ValidUntil)
	}
	m.esmClass, m.registeredDelivery = uint8(c.options.MessagingMode), wishBits(from.Receipt)
}

// serviceType prefers the link's setting, which the carrier has agreed to. It also
// passes over a label too long for SMPP, as those of other protocols often are.
func (c *codec) serviceType(label []byte) []byte {
	if len(c.defaultService) > 0 || len(label) >= serviceTypeSize {
		return c.defaultService
	}
	return label
}
