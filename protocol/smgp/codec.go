package smgp

import (
	"time"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/internal/china"
)

type codec struct {
	framer    china.Framer
	handshake china.Handshake
	ids       *protocol.IDSource
	options   *Options
	// template is a submit with the fields that the options settle.
	template submit
	// delivering is the carriage of a Deliver, which gets none of the link's own TLVs.
	delivering protocol.Carriage
	role       protocol.Role

	// The bodies on the per-message path are reused.
	submit  submit
	deliver deliver
	report  report
	result  messageResp
}

func (c *codec) Traits() protocol.Traits                  { return c.handshake.Refine(traits) }
func (c *codec) Verify(password string) bool              { return c.handshake.Verify(password) }
func (c *codec) Stamp(request *protocol.PDU, _ time.Time) { c.framer.Stamp(request) }

func (c *codec) SetOptions(options protocol.Options) {
	c.options = china.OptionsOr(options, defaultOptions)
	c.template, c.framer.Carriage = c.options.template(), c.options.Carriage()
	c.delivering = c.framer.Carriage
	c.delivering.Own = ""
}

func (c *codec) Decode(frame []byte, p *protocol.PDU, now time.Time) error {
	header, err := c.framer.Open(frame, p)
	if err != nil {
		return err
	}
	switch header.Command {
	case cmdSubmit:
		return c.decodeSubmit(p, now)
	case cmdDeliver:
		return c.decodeDeliver(p)
	case cmdSubmit | china.ResponseBit, cmdDeliver | china.ResponseBit:
		return c.decodeMessageResp(p)
	case cmdLogin:
		return c.decodeLogin(p)
	case cmdLogin | china.ResponseBit:
		return c.decodeLoginResp(p)
	case cmdQuery:
		var b query
		return c.framer.ReadTotals(&b, &b.Totals, p)
	case cmdQuery | china.ResponseBit:
		var b queryResp
		return c.framer.ReadTotals(&b, &b.Totals, p)
	}
	return nil
}

func (c *codec) Append(dst []byte, p *protocol.PDU, now time.Time) ([]byte, error) {
	c.framer.Begin(dst)
	if p.Response {
		return c.framer.FinishCounted(p, c.response(p))
	}
	return c.framer.FinishCounted(p, c.request(p, now))
}

func (c *codec) request(p *protocol.PDU, now time.Time) china.Body {
	switch p.Kind {
	case protocol.Submit:
		return c.encodeSubmit(&p.Message)
	case protocol.Receipt:
		return c.encodeReceipt(p, now)
	case protocol.Reply:
		return c.encodeReply(&p.Message, now)
	case protocol.Login:
		return c.encodeLogin(&p.Login, now)
	case protocol.Logout, protocol.Probe:
		return china.Empty{}
	case protocol.Totals:
		return &query{c.framer.Totals(p)}
	}
	return nil
}

func (c *codec) response(p *protocol.PDU) china.Body {
	switch p.Kind {
	case protocol.Submit:
		return c.encodeSubmitResp(p)
	case protocol.Receipt, protocol.Reply:
		return c.encodeDeliverResp(p)
	case protocol.Login:
		return &loginResp{p.Status, china.ServerProof(p, 4), version}
	case protocol.Logout, protocol.Probe:
		return china.Empty{}
	case protocol.Totals:
		return &queryResp{Totals: c.framer.Totals(p)}
	}
	return nil
}
