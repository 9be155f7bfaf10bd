package smpp

import (
	"time"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

type query struct {
	id     []byte
	source address
}

func (q *query) layout(w *wire.Walker) {
	w.Terminated("message_id", &q.id, idSize)
	q.source.layout(w, sourceNames, addressSize)
}

type queryResponse struct {
	id, finalDate    []byte
	state, errorCode uint8
}

func (r *queryResponse) layout(w *wire.Walker) {
	w.Terminated("message_id", &r.id, idSize)
	w.Terminated("final_date", &r.finalDate, timeSize)
	w.U8("message_state", &r.state)
	w.U8("error_code", &r.errorCode)
}

func (c *codec) decodeQuery(w *wire.Walker, p *protocol.PDU) {
	var q query
	q.layout(w)
	p.ID = q.id
	c.readSender(&q.source, p)
}

func (c *codec) writeQuery(w *wire.Walker, p *protocol.PDU) {
	q := query{p.ID, c.asSource(w, c.senderOf(&p.Message, p.Kind))}
	q.layout(w)
}

func decodeQueryResponse(w *wire.Walker, p *protocol.PDU, now time.Time) {
	var r queryResponse
	r.layout(w)
	p.ID = r.id
	p.Report.State, _ = stateOf(r.state)
	p.Report.Word = stateWord(p, p.Report.State)
	p.Report.Error = errorText(p, uint16(r.errorCode))
	p.Report.Done, _ = ParseTime(r.finalDate, now)
	p.Report.Zoned = len(r.finalDate) == timeLen
}

func (c *codec) writeQueryResponse(w *wire.Walker, p *protocol.PDU) {
	r := queryResponse{id: p.ID, state: stateCodes[p.Report.State]}
	if p.Report.State.Final() {
		r.finalDate = c.formatTime(p.Report.Done)
	}
	if code := smallNumber(p.Report.Error); code <= 0xFF {
		r.errorCode = uint8(code)
	}
	r.layout(w)
}
