package smpp

import "github.com/shortwire-sms/shortwire/protocol/wire"

// dataMessage is the body of data_sm, whose content is in message_payload.
type dataMessage struct{ message }

func (m *dataMessage) layout(w *wire.Walker) {
	m.layoutSource(w, longAddressSize)
	m.destination.layout(w, destinationNames, longAddressSize)
	w.U8("esm_class", &m.esmClass)
	w.U8("registered_delivery", &m.registeredDelivery)
	w.U8("data_coding", &m.dataCoding)
}
