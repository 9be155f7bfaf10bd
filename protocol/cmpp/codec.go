package cmpp

import (
	"cmp"
	"sync"
	"time"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/internal/china"
)

type codec struct {
	framer    china.Framer
	handshake china.Handshake
	ids       *protocol.IDSource
	options   *Options
	// fixed is the dialect's version, and announced the one in the peer's CONNECT.
	fixed, announced Version
	service          []byte
	// template is a submit with the fields that the options settle, once one has been sent.
	template *submit
	// bodies is set during Decode and Append.
	*bodies
}

// bodies are those of the per-message path. They are pooled, so that an idle connection has none.
type bodies struct {
	submit  submit
	deliver deliver
	report  report
	result  messageResp
}

var spareBodies = sync.Pool{New: func() any { return new(bodies) }}

func (c *codec) borrowBodies() { c.bodies = spareBodies.Get().(*bodies) }

func (c *codec) returnBodies() {
	spareBodies.Put(c.bodies)
	c.bodies = nil
}

func (c *codec) version() Version { return cmp.Or(c.options.Version, c.fixed, c.announced) }

func (c *codec) Traits() protocol.Traits                  { return c.handshake.Refine(traits) }
func (c *codec) Verify(password string) bool              { return c.handshake.Verify(password) }
func (c *codec) Stamp(request *protocol.PDU, _ time.Time) { c.framer.Stamp(request) }

func (c *codec) SetOptions(options protocol.Options) {
	c.options = china.OptionsOr(options, defaultOptions)
	c.service, c.template = []byte(c.options.ServiceID), nil
	c.framer.Carriage = c.options.Carriage()
}

func (c *codec) Decode(frame []byte, p *protocol.PDU, now time.Time) error {
	header, err := c.framer.Open(frame, p)
	if err != nil {
		return err
	}
	c.borrowBodies()
	defer c.returnBodies()
	switch header.Command {
	case cmdSubmit:
		return c.decodeSubmit(p, now)
	case cmdDeliver:
		return c.decodeDeliver(p)
	case cmdSubmit | china.ResponseBit, cmdDeliver | china.ResponseBit:
		return c.decodeMessageResp(p)
	case cmdConnect:
		return c.decodeConnect(p)
	case cmdConnect | china.ResponseBit:
		return c.decodeConnectResp(p)
	case cmdQuery, cmdQuery | china.ResponseBit:
		return c.decodeQuery(p)
	case cmdCancel, cmdCancel | china.ResponseBit:
		return c.decodeCancel(p)
	}
	return nil
}

func (c *codec) Append(dst []byte, p *protocol.PDU, now time.Time) ([]byte, error) {
	c.borrowBodies()
	defer c.returnBodies()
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
		return c.encodeConnect(&p.Login, now)
	case protocol.Logout, protocol.Probe:
		return china.Empty{}
	case protocol.Totals:
		return &query{Totals: c.framer.Totals(p)}
	case protocol.Cancel:
		return &cancel{c.msgID(p.ID)}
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
		return c.encodeConnectResp(p)
	case protocol.Logout:
		return china.Empty{}
	case protocol.Probe:
		return &activeTestResp{}
	case protocol.Totals:
		return &queryResp{c.framer.Totals(p)}
	case protocol.Cancel:
		return &cancelResp{c.status(min(p.Status, notRemoved))}
	}
	return nil
}
