package smgp

import (
	"bytes"
	"cmp"
	"time"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/internal/beijing"
	"github.com/shortwire-sms/shortwire/protocol/internal/china"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

type deliver struct {
	id                          []byte
	isReport                    uint8
	received, handset, spNumber []byte
	content                     china.Content
	tail
}

func (b *deliver) Layout(w *wire.Walker) {
	w.Raw("MsgID", &b.id, idWidth)
	w.U8("IsReport", &b.isReport)
	w.U8(names.Format, &b.content.Format)
	w.Padded("RecvTime", &b.received, 14)
	w.Padded("SrcTermID", &b.handset, china.NumberWidth)
	w.Padded("DestTermID", &b.spNumber, china.NumberWidth)
	b.layout(w, &b.content)
}

func (b *deliver) Derive(listing *wire.Fields) {
	var r report
	if b.isReport == 0 {
		b.content.Derive(listing)
	} else if r.parse(b.content.Bytes) == nil {
		listing.Object("report", r.fields())
	}
}

func (c *codec) decodeDeliver(p *protocol.PDU) error {
	b, m := &c.deliver, &p.Message
	*b = deliver{}
	err := c.framer.Read(b)
	copy(p.Echo.Token[:], b.id)
	if b.isReport != 0 {
		p.Kind = protocol.Receipt
	}
	if err != nil {
		return err
	}
	handset, spNumber := china.Handset(p, b.handset), china.ReadName(p, b.spNumber)
	if p.Kind == protocol.Receipt {
		m.From, m.To = spNumber, append(m.To, handset)
		err = c.decodeReport(b.content.Bytes, p)
		if c.readTail(&b.tail, &b.content, &p.Report.Extras, deliverTags) != nil {
			p.Report.Extras = nil // Bad TLVs are no reason to lose a receipt.
		}
		return err
	}
	m.From, m.To = handset, append(m.To, spNumber)
	if bytes.HasPrefix(b.content.Bytes, []byte(idLabel)) {
		_ = c.decodeReport(b.content.Bytes, p) // What is no report leaves p as a plain reply.
	}
	c.framer.Extras.Field(protocol.ReceivedAt, b.received...)
	return cmp.Or(c.readTail(&b.tail, &b.content, &m.Extras, deliverTags), c.framer.ReadContent(&b.content, p))
}

func (c *codec) newDeliver(spNumber, handset protocol.Address, now time.Time) *deliver {
	var text [2 * idWidth]byte
	c.deliver = deliver{spNumber: c.framer.Name(spNumber), handset: c.framer.National(handset)}
	c.deliver.id = c.msgID(dialect{}.AppendID(text[:0], c.ids.Next(now, 1)))
	c.deliver.received = c.framer.Keep(beijing.AppendSecond(c.framer.Scratch, now))
	return &c.deliver
}

func (c *codec) encodeReply(m *protocol.Message, now time.Time) *deliver {
	b, f := c.newDeliver(china.Recipient(m), m.From, now), &c.framer
	b.content = f.Content(m)
	f.Text(m.Extras, protocol.ReceivedAt, &b.received)
	c.writeTail(&b.tail, &b.content, m.Extras, deliverTags)
	return b
}

func (c *codec) encodeReceipt(p *protocol.PDU, now time.Time) *deliver {
	b := c.newDeliver(p.Message.From, china.Recipient(&p.Message), now)
	b.isReport, b.content.Bytes = 1, c.encodeReport(p, now)
	if p.Report.Extras != nil {
		c.writeTail(&b.tail, &b.content, p.Report.Extras, deliverTags)
	}
	return b
}

func (c *codec) encodeDeliverResp(p *protocol.PDU) *messageResp {
	c.result = messageResp{p.Echo.Token[:idWidth], p.Status}
	return &c.result
}
