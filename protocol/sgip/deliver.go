package sgip

import (
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/internal/china"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

type deliver struct {
	handset, spNumber []byte
	content           china.Content
	reserve           []byte
}

func (b *deliver) Layout(w *wire.Walker) {
	w.Padded("UserNumber", &b.handset, china.NumberWidth)
	w.Padded("SPNumber", &b.spNumber, china.NumberWidth)
	codingLayout(w, &b.content)
	contentLayout(w, &b.content)
	reserveLayout(w, &b.reserve)
}

func (b *deliver) Derive(listing *wire.Fields) { b.content.Derive(listing) }

func (c *codec) decodeDeliver(p *protocol.PDU) error {
	b, m := &c.deliver, &p.Message
	if err := c.framer.Read(b); err != nil {
		return err
	}
	m.From, m.To = china.Handset(p, b.handset), append(m.To, china.ReadName(p, b.spNumber))
	c.framer.Extras.Field(protocol.Reserve, b.reserve...)
	m.Extras = c.framer.TakeExtras(&b.content)
	return c.framer.ReadContent(&b.content, p)
}

func (c *codec) encodeDeliver(m *protocol.Message) *deliver {
	c.deliver = deliver{
		handset: c.framer.Prefixed(m.From), spNumber: c.framer.Name(china.Recipient(m)),
		content: c.framer.Content(m),
	}
	c.framer.Text(m.Extras, protocol.Reserve, &c.deliver.reserve)
	return &c.deliver
}

// userRpt says that a subscriber's line was closed, suspended or restored.
type userRpt struct {
	spNumber, handset []byte
	condition         uint8
	reserve           []byte
}

func (b *userRpt) Layout(w *wire.Walker) {
	w.Padded("SPNumber", &b.spNumber, china.NumberWidth)
	w.Padded("UserNumber", &b.handset, china.NumberWidth)
	w.U8("UserCondition", &b.condition)
	reserveLayout(w, &b.reserve)
}
