package smpp

import (
	"bytes"
	"time"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

const (
	serviceTypeSize = 6
	maxPriority     = 3

	// The bits of esm_class.
	esmTypeMask     = 0x3C
	esmReceipt      = 0x04
	esmIntermediate = 0x20
	esmUDH          = 0x40

	// The values of registered_delivery.
	wishMask                = 0x03
	wishAlways, wishFailure = 1, 2
)

var wishes = [...]protocol.ReceiptWish{protocol.NoReceipt, protocol.Always, protocol.OnFailure, protocol.OnSuccess}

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
	w.Terminated("schedule_delivery_time", &m.schedule, timeSize)
	w.Terminated("validity_period", &m.validity, timeSize)
	w.U8("registered_delivery", &m.registeredDelivery)
	w.U8("replace_if_present_flag", &m.replace)
	w.U8("data_coding", &m.dataCoding)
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
	if p.Kind == protocol.Reply {
		p.Kind = deliveryKind(m, &known)
	}
	switch {
	case w.Err() != nil:
	case p.Kind == protocol.Receipt:
		c.decodeReceipt(w, m, &known, p, now)
	case !whole && p.Kind != protocol.Notice:
		refuse(w, p, statusBadTLVs, "tlvs", "the PDU ends inside a TLV")
	default:
		m.source.readAsSender(p)
		if p.Echo.Command != submitMulti {
			m.destination.readAsRecipient(p)
		}
		p.Message.Service, p.Message.Priority = m.serviceType, min(m.priority, maxPriority)
		p.Message.Receipt = wishes[m.registeredDelivery&wishMask]
		p.Scratch = m.readContent(&known, c.options, &p.Message.Segment, p.Scratch)
		if p.Kind == protocol.Submit {
			m.readTimes(w, p, now)
		}
	}
}

// deliveryKind tells apart the things that a carrier delivers.
func deliveryKind(m *message, known *knownTLVs) protocol.Kind {
	switch kind := m.esmClass & esmTypeMask; {
	case kind&(esmReceipt|esmIntermediate) != 0, kind == 0 && known.receiptedID != nil && known.state != nil:
		return protocol.Receipt
	case kind != 0:
		return protocol.Notice
	}
	return protocol.Reply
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
		source:      c.asSource(senderOf(from, p.Kind)),
		priority:    min(from.Priority, maxPriority),
	}
	if p.Kind == protocol.Submit {
		c.putSubmitTerms(&m, from)
	}
	c.putContent(w, &m, from.Segment)
	c.tlvs = append(c.tlvs, c.vendorTLVs...)
	if command == submitMulti {
		c.writeMulti(w, &m, from.To)
		return
	}
	m.destination = c.asDestination(onlyRecipient(w, from))
	m.layout(w)
}

func (c *codec) putSubmitTerms(m *message, from *protocol.Message) {
	m.schedule = c.formatTime(from.SendAt)
	if c.options.SendValidity {
		m.validity = c.formatTime(from.ValidUntil)
	}
	// "Successes only" is reserved in 3.4, so that wish asks for every result.
	if from.Receipt&protocol.OnSuccess != 0 {
		m.registeredDelivery = wishAlways
	} else if from.Receipt == protocol.OnFailure {
		m.registeredDelivery = wishFailure
	}
}

// serviceType prefers the link's setting, which the carrier has agreed to. It also
// passes over a label too long for SMPP, as those of other protocols often are.
func (c *codec) serviceType(label []byte) []byte {
	if len(c.defaultService) > 0 || len(label) >= serviceTypeSize {
		return c.defaultService
	}
	return label
}
