package smpp

import (
	"time"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

// replacement is the body of replace_sm. It has no coding: the message keeps its own.
type replacement struct {
	id []byte
	message
}

func (r *replacement) layout(w *wire.Walker) {
	w.Terminated("message_id", &r.id, idSize)
	r.source.layout(w, sourceNames, addressSize)
	r.layoutTimesAndReceipt(w)
	r.layoutShortMessage(w)
}

func (c *codec) decodeReplace(w *wire.Walker, p *protocol.PDU, now time.Time) {
	var r replacement
	if r.layout(w); w.Err() != nil {
		return
	}
	var known knownTLVs // 5.0 allows message_payload.
	known.read(w.Bytes())
	p.ID, p.Replacement, p.Message.Receipt = r.id, r.userData(&known), readWish(r.registeredDelivery)
	c.readSender(&r.source, p)
	p.Scratch = r.readContent(&known, c.options, &p.Message.Segment, p.Scratch)
	r.readTimes(w, p, now)
	r.checkSubmit(w, p)
}

func (c *codec) writeReplace(w *wire.Walker, p *protocol.PDU) {
	r := replacement{id: p.ID, message: message{source: c.asSource(w, c.senderOf(&p.Message, p.Kind))}}
	c.putSubmitOptions(&r.message, &p.Message)
	c.putContent(w, &r.message, p.Message.Segment)
	r.layout(w)
}
