package sgip

import (
	"encoding/binary"
	"time"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/internal/beijing"
	"github.com/shortwire-sms/shortwire/protocol/internal/china"
)

// maxSentFrame is the specification's limit. Peers exceed it, so we read more.
const maxSentFrame = 2048

type codec struct {
	framer china.Framer
	role   protocol.Role
	ids    *protocol.IDSource
	node   uint32
	// password is the one in the Bind last received.
	password []byte
	// template is a submit with the fields that the options settle.
	template submit

	// The bodies on the per-message path are reused.
	submit  submit
	deliver deliver
	report  report
	result  result
}

func (c *codec) Traits() protocol.Traits { return traits }

func (c *codec) SetOptions(options protocol.Options) {
	o := china.OptionsOr(options, defaultOptions)
	c.node, c.template, c.framer.Carriage = uint32(o.NodeID), o.template(), o.Carriage()
}

// Stamp draws on the process's ids, because a sequence number must not repeat on
// any connection or node of the account.
func (c *codec) Stamp(request *protocol.PDU, now time.Time) {
	number := newSequence(c.node, c.ids.Next(now, 1))
	request.Seq = number.seq
	if request.Kind == protocol.Submit {
		request.ID = number.text(request)
	}
}

func (c *codec) Decode(frame []byte, p *protocol.PDU, now time.Time) error {
	header, err := c.framer.Open(frame, p)
	if err != nil {
		return err
	}
	binary.BigEndian.PutUint32(p.Echo.Token[:], header.Node)
	binary.BigEndian.PutUint32(p.Echo.Token[4:], header.Stamp)
	if p.Response {
		return c.decodeResult(p)
	}
	switch header.Command {
	case cmdSubmit:
		p.ID = sequence{header.Node, header.Stamp, header.Seq}.text(p)
		return c.decodeSubmit(p, now)
	case cmdReport:
		return c.decodeReport(p)
	case cmdDeliver:
		return c.decodeDeliver(p)
	case cmdBind:
		return c.decodeBind(p)
	}
	return nil
}

func (c *codec) Append(dst []byte, p *protocol.PDU, now time.Time) ([]byte, error) {
	c.framer.Begin(dst)
	if p.Response {
		return c.appendResponse(dst, p)
	}
	command, body := c.request(p)
	if body == nil {
		return dst, c.framer.NoSuchRequest(p.Kind)
	}
	number := sequence{c.node, uint32(beijing.StampOf(now)), p.Seq}
	if p.Kind == protocol.Submit && len(p.ID) > 0 {
		number = c.sequence("SequenceNumber", p.ID)
	}
	out, err := c.framer.Finish(china.Header{Command: command, Node: number.node, Stamp: number.stamp, Seq: number.seq}, body)
	if len(out)-len(dst) > maxSentFrame {
		return dst, china.Bad("TotalLength", "the PDU would be longer than 2048 bytes")
	}
	return out, err
}

func (c *codec) request(p *protocol.PDU) (uint32, china.Body) {
	switch p.Kind {
	case protocol.Submit:
		return cmdSubmit, c.encodeSubmit(&p.Message)
	case protocol.Receipt:
		return cmdReport, c.encodeReport(p)
	case protocol.Reply:
		return cmdDeliver, c.encodeDeliver(&p.Message)
	case protocol.Login:
		return cmdBind, c.encodeBind(&p.Login)
	case protocol.Logout:
		return cmdUnbind, china.Empty{}
	}
	return 0, nil
}

func (c *codec) appendResponse(dst []byte, p *protocol.PDU) ([]byte, error) {
	command := p.Echo.Command
	if command == 0 || command&china.ResponseBit != 0 {
		return dst, nil
	}
	return c.framer.Finish(china.Header{
		Command: command | china.ResponseBit, Seq: p.Seq,
		Node: binary.BigEndian.Uint32(p.Echo.Token[:]), Stamp: binary.BigEndian.Uint32(p.Echo.Token[4:]),
	}, c.encodeResult(command, p.Status))
}
