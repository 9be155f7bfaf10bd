package smpp

import (
	"time"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

const (
	maxRecipients = 254
	// The values of dest_flag.
	toAddress, toList = 1, 2
)

type recipient struct {
	flag uint8
	address
}

// multiMessage is the body of submit_multi.
type multiMessage struct {
	message
	recipients []recipient
}

func (m *multiMessage) layout(w *wire.Walker) {
	m.layoutSource(w, addressSize)
	layoutCount(w, "number_of_dests", &m.recipients)
	for i := range m.recipients {
		r := &m.recipients[i]
		w.U8("dest_flag", &r.flag)
		switch r.flag {
		case toAddress:
			r.layout(w, destinationNames, addressSize)
		case toList:
			w.Terminated("dl_name", &r.value, addressSize)
		default:
			w.Fail("dest_flag", "neither an address nor a list")
		}
	}
	m.layoutContent(w)
}

type failure struct {
	address
	status uint32
}

type multiResponse struct {
	id       []byte
	failures []failure
}

func (r *multiResponse) layout(w *wire.Walker) {
	w.Terminated("message_id", &r.id, idSize)
	layoutCount(w, "no_unsuccess", &r.failures)
	for i := range r.failures {
		r.failures[i].layout(w, destinationNames, addressSize)
		w.U32("error_status_code", &r.failures[i].status)
	}
}

// layoutCount walks the length of a list, and makes the list when reading.
func layoutCount[T any](w *wire.Walker, name string, list *[]T) {
	if len(*list) > 0xFF {
		w.Fail(name, "more than 255 entries")
	}
	count := uint8(len(*list))
	w.U8(name, &count)
	if !w.Writing() {
		*list = make([]T, count)
	}
}

func (c *codec) decodeMulti(w *wire.Walker, p *protocol.PDU, now time.Time) {
	var m multiMessage
	m.layout(w)
	if len(m.recipients) == 0 {
		refuse(w, p, statusBadRecipientCount, "number_of_dests", "there is no recipient")
	}
	for _, r := range m.recipients {
		if r.flag == toList {
			refuse(w, p, statusNoLists, "dl_name", "distribution lists are not supported")
		}
		c.readRecipient(&r.address, p)
	}
	c.decodeMessage(w, &m.message, p, now)
}

func (c *codec) writeMulti(w *wire.Walker, shared *message, from *protocol.Message) {
	to := from.To
	if len(to) > maxRecipients {
		w.Fail("number_of_dests", "more than 254 recipients")
		return
	}
	m := multiMessage{*shared, make([]recipient, len(to))}
	for i := range to {
		m.recipients[i] = recipient{toAddress, c.asDestination(w, recipientOf(from, i))}
	}
	m.layout(w)
}

func decodeMultiResponse(w *wire.Walker, p *protocol.PDU) {
	var r multiResponse
	r.layout(w)
	p.ID = r.id
	for _, f := range r.failures {
		p.Refused = append(p.Refused, protocol.RefusedRecipient{To: f.neutral(p), Status: f.status})
	}
}

func writeMultiResponse(w *wire.Walker, p *protocol.PDU) {
	r := multiResponse{id: p.ID}
	for _, refused := range p.Refused {
		r.failures = append(r.failures, failure{newAddress(refused.To), refused.Status})
	}
	r.layout(w)
}
