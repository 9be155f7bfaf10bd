package smpp

import (
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

type cancel struct {
	serviceType, id     []byte
	source, destination address
}

func (m *cancel) layout(w *wire.Walker) {
	w.Terminated("service_type", &m.serviceType, serviceTypeSize)
	w.Terminated("message_id", &m.id, idSize)
	m.source.layout(w, sourceNames, addressSize)
	m.destination.layout(w, destinationNames, addressSize)
}

func (c *codec) decodeCancel(w *wire.Walker, p *protocol.PDU) {
	var m cancel
	m.layout(w)
	p.ID, p.Message.Service = m.id, m.serviceType
	c.readSender(&m.source, p)
	if len(m.destination.value) > 0 {
		c.readRecipient(&m.destination, p)
	}
}

func (c *codec) writeCancel(w *wire.Walker, p *protocol.PDU) {
	if len(p.ID) == 0 {
		w.Fail("message_id", "an empty id would cancel every waiting message")
	}
	m := cancel{
		serviceType: c.serviceType(p.Message.Service),
		id:          p.ID,
		source:      c.asSource(w, c.senderOf(&p.Message, p.Kind)),
		destination: c.asDestination(w, onlyRecipient(w, &p.Message)),
	}
	m.layout(w)
}
