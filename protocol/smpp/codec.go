package smpp

import (
	"encoding/binary"
	"time"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

type codec struct {
	role    protocol.Role
	options *Options
	// defaultService is an option in its wire form.
	defaultService []byte
	carriage       protocol.Carriage
	extras         protocol.ExtrasReader

	// version is our setting as a client, and what the peer bound with as a server.
	version  Version
	sequence uint32
	// offered is true when password is that of a well-formed bind.
	offered, bound bool
	password       []byte

	// scratch and tlvs hold parts of the PDU being encoded.
	scratch []byte
	tlvs    tlvs
}

func (c *codec) hasTLVs() bool { return c.version >= Version34 }

func (c *codec) Traits() protocol.Traits {
	traits := Dialect.Traits()
	traits.ShortIDs = c.version < Version34
	return traits
}

func (c *codec) SetOptions(options protocol.Options) {
	c.options, _ = options.(*Options)
	if c.options == nil {
		c.options = newOptions()
	}
	if c.role == protocol.Client {
		c.version = c.options.Version
	}
	c.defaultService, c.carriage = []byte(c.options.ServiceType), c.options.Carriage()
	c.carriage.HasTLVs = true // Append leaves them out, by the version that the bind settles.
}

func (c *codec) Stamp(request *protocol.PDU, _ time.Time) {
	c.sequence = c.sequence%maxSequence + 1
	request.Seq = c.sequence
}

func (c *codec) Decode(frame []byte, p *protocol.PDU, now time.Time) error {
	p.Reset()
	var h header
	w := wire.Reader(frame)
	if h.layout(&w); w.Err() != nil {
		return w.Err()
	}
	p.Kind, p.Response = kindOf(h.command, c.role), h.command&responseBit != 0
	p.Seq, p.Echo.Command = h.sequence, h.command&^responseBit
	switch {
	case !p.Response:
		c.decodeRequest(&w, p, now)
	case h.status == statusOK:
		decodeResponse(&w, p, now)
	default:
		p.Status = h.status // A refusal's body means nothing, whatever it holds.
	}
	return w.Err()
}

func (c *codec) decodeRequest(w *wire.Walker, p *protocol.PDU, now time.Time) {
	switch p.Echo.Command {
	case submitSM, deliverSM:
		var m message
		m.layout(w)
		c.decodeMessage(w, &m, p, now)
	case dataSM:
		var m dataMessage
		m.layout(w)
		c.decodeMessage(w, &m.message, p, now)
	case submitMulti:
		c.decodeMulti(w, p, now)
	case bindReceiver, bindTransmitter, bindTransceiver:
		c.decodeBind(w, p)
	case querySM:
		c.decodeQuery(w, p)
	case cancelSM:
		c.decodeCancel(w, p)
	case replaceSM:
		c.decodeReplace(w, p, now)
	}
}

func decodeResponse(w *wire.Walker, p *protocol.PDU, now time.Time) {
	switch p.Echo.Command {
	case submitSM, dataSM:
		var r idResponse
		r.layout(w)
		p.ID = r.id
	case submitMulti:
		decodeMultiResponse(w, p)
	case bindReceiver, bindTransmitter, bindTransceiver:
		decodeBindResponse(w, p)
	case querySM:
		decodeQueryResponse(w, p, now)
	}
}

// refuse fails a decode, and leaves in the Echo the status that names the
// fault, to be sent in place of the one for any malformed request.
func refuse(w *wire.Walker, p *protocol.PDU, status uint8, field, problem string) {
	if w.Err() == nil {
		p.Echo.Token[0] = status
		w.Fail(field, problem)
	}
}

func (c *codec) Append(dst []byte, p *protocol.PDU, now time.Time) ([]byte, error) {
	h := header{command: commandOf(p), sequence: p.Seq}
	switch {
	case !p.Response && h.command == 0:
		return dst, &protocol.EncodeError{Field: "command_id", Problem: "SMPP has no " + p.Kind.String() + " request"}
	case p.Response && p.Kind == protocol.Notice:
		return dst, nil
	case p.Response:
		h.command |= responseBit
		h.status = responseStatus(p, h.command)
	}
	c.scratch, c.tlvs = c.scratch[:0], c.tlvs[:0]
	w := wire.Writer(dst)
	h.layout(&w)
	if p.Response {
		c.writeResponse(&w, p, &h)
	} else {
		c.writeRequest(&w, p, h.command, now)
	}
	out := w.Bytes()
	if c.hasTLVs() {
		out = append(out, c.tlvs...)
	}
	if len(out)-len(dst) > maxFrame {
		w.Fail("command_length", "the PDU is longer than 70,000 bytes")
	}
	if err := w.Err(); err != nil {
		return dst, err
	}
	binary.BigEndian.PutUint32(out[len(dst):], uint32(len(out)-len(dst)))
	return out, nil
}

func responseStatus(p *protocol.PDU, command uint32) uint32 {
	switch fault := p.Echo.Token[0]; {
	case fault != 0 && p.Status == Dialect.Status(p.Kind, protocol.Malformed) && p.Kind != protocol.Reply:
		return uint32(fault)
	case p.Status == statusOK && command == genericNack:
		return statusBadCommand
	}
	return p.Status
}

func (c *codec) writeRequest(w *wire.Walker, p *protocol.PDU, command uint32, now time.Time) {
	switch p.Kind {
	case protocol.Submit, protocol.Reply:
		c.writeMessage(w, p, command)
	case protocol.Receipt:
		c.writeReceipt(w, p, now)
	case protocol.Login:
		c.writeBind(w, p)
	case protocol.Query:
		c.writeQuery(w, p)
	case protocol.Cancel:
		c.writeCancel(w, p)
	case protocol.Replace:
		c.writeReplace(w, p)
	}
}

func (c *codec) writeResponse(w *wire.Walker, p *protocol.PDU, h *header) {
	command := h.command &^ responseBit
	if command == deliverSM || command == dataSM && h.status != statusOK {
		new(idResponse).layout(w) // Of the refusals, 3.4 gives a body to these two.
		return
	}
	if h.status != statusOK {
		return
	}
	switch command {
	case submitSM, dataSM:
		r := idResponse{p.ID}
		r.layout(w)
	case submitMulti:
		writeMultiResponse(w, p)
	case bindReceiver, bindTransmitter, bindTransceiver:
		c.writeBindResponse(w)
	case querySM:
		c.writeQueryResponse(w, p)
	}
}
