package cmpp

import (
	"bytes"
	"encoding/binary"
	"time"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/internal/beijing"
	"github.com/shortwire-sms/shortwire/protocol/internal/china"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

type deliver struct {
	version Version

	id                    msgID
	spNumber, service     []byte
	handset               []byte
	handsetType, isReport uint8
	content               china.Content
	link                  []byte
}

func (b *deliver) Layout(w *wire.Walker) {
	b.id.walk(w)
	w.Padded("Dest_Id", &b.spNumber, china.NumberWidth)
	w.Padded("Service_Id", &b.service, china.ServiceWidth)
	codingLayout(w, &b.content)
	w.Padded("Src_terminal_Id", &b.handset, b.version.handsetWidth())
	b.version.terminalType(w, "Src_terminal_type", &b.handsetType)
	w.U8("Registered_Delivery", &b.isReport)
	china.Counted(w, "Msg_Length", names.Content, &b.content.Bytes)
	// Some gateways cut LinkID short.
	b.version.tail(w, &b.link, min(china.Rest(w, linkIDWidth), linkIDWidth))
}

func (b *deliver) Derive(listing *wire.Fields) {
	b.id.derive(listing)
	if b.isReport == 0 {
		b.content.Derive(listing)
		return
	}
	w := wire.Lister(b.content.Bytes, listing)
	china.Object(&w, "report", func() { new(report).Layout(&w) })
}

// report is the content of a DELIVER that is a status report.
type report struct {
	// width is the size of handset, when writing.
	width int

	id                    msgID
	stat, submitted, done []byte
	handset               []byte
	smscSequence          uint32
}

func (b *report) Layout(w *wire.Walker) {
	b.id.walk(w)
	w.Padded("Stat", &b.stat, china.WordWidth)
	w.Padded("Submit_time", &b.submitted, 10)
	w.Padded("Done_time", &b.done, 10)
	// Either version may carry the other's report, so the length decides.
	w.Padded("Dest_terminal_Id", &b.handset, china.Rest(w, b.width+4)-4)
	w.U32("SMSC_sequence", &b.smscSequence)
}

func (c *codec) decodeDeliver(p *protocol.PDU) error {
	b, m := &c.deliver, &p.Message
	*b = deliver{version: c.version()}
	err := c.framer.Read(b)
	binary.BigEndian.PutUint64(p.Echo.Token[:], uint64(b.id))
	if b.isReport != 0 {
		p.Kind = protocol.Receipt
	}
	if err != nil {
		return err
	}
	m.Service = b.service
	if p.Kind == protocol.Receipt {
		return c.decodeReport(p)
	}
	f := &c.framer
	m.From, m.To = china.Handset(p, b.handset), append(m.To, china.ReadName(p, b.spNumber))
	f.Extras.Octet(protocol.SenderIsPseudonym, b.handsetType)
	m.Extras = c.takeExtras()
	// A report that is not marked as one shows by its length and its dates.
	if n := len(b.content.Bytes) - reportLen; n == Version2.handsetWidth() || n == Version3.handsetWidth() {
		if c.readReport(p) != nil || p.Report.Submitted.IsZero() && p.Report.Done.IsZero() {
			p.ID, p.Report = nil, protocol.Report{}
		}
	}
	return f.ReadContent(&b.content, p)
}

// takeExtras adds how the DELIVER ends to the extras that have been read.
func (c *codec) takeExtras() *protocol.Extras {
	c.framer.Extras.Field(c.deliver.version.tailField(), c.deliver.link...)
	return c.framer.TakeExtras(&c.deliver.content)
}

// reportLen is the size of a report less its number.
const reportLen = 39

func (c *codec) decodeReport(p *protocol.PDU) error {
	b := &c.report
	if err := c.readReport(p); err != nil {
		return err
	}
	if len(b.handset) == 0 {
		b.handset = c.deliver.handset
	}
	p.Message.From, p.Message.To = china.ReadName(p, c.deliver.spNumber), append(p.Message.To, china.Handset(p, b.handset))
	p.Report.Extras = c.takeExtras()
	return nil
}

// readReport fills p's ID and Report from the content of the DELIVER.
func (c *codec) readReport(p *protocol.PDU) error {
	b, w := &c.report, wire.Reader(c.deliver.content.Bytes)
	if b.Layout(&w); w.Err() != nil {
		return w.Err()
	}
	p.ID = b.id.text(p)
	_, code, _ := bytes.Cut(b.stat, []byte(":"))
	p.Report = protocol.Report{
		State: protocol.ParseState(b.stat), Word: b.stat, Error: code,
		Submitted: beijing.ParseMinute(b.submitted), Done: beijing.ParseMinute(b.done),
	}
	return nil
}

func (c *codec) newDeliver(spNumber, handset protocol.Address, service []byte, e *protocol.Extras, now time.Time) *deliver {
	b := &c.deliver
	*b = deliver{
		version: c.version(), id: newMsgID(c.ids.Next(now, 1)), service: c.service,
		spNumber: c.framer.Name(spNumber), handset: c.framer.National(handset), handsetType: e.Octet(protocol.SenderIsPseudonym),
	}
	if len(b.service) == 0 && len(service) <= china.ServiceWidth {
		b.service = service
	}
	c.framer.Text(e, b.version.tailField(), &b.link)
	return b
}

func (c *codec) encodeReply(m *protocol.Message, now time.Time) *deliver {
	b := c.newDeliver(china.Recipient(m), m.From, m.Service, m.Extras, now)
	b.content = c.framer.Content(m)
	return b
}

func (c *codec) encodeReceipt(p *protocol.PDU, now time.Time) *deliver {
	b, f := c.newDeliver(p.Message.From, china.Recipient(&p.Message), p.Message.Service, p.Report.Extras, now), &c.framer
	c.report = report{
		width: b.version.handsetWidth(), id: c.msgID(p.ID), stat: f.Word(&p.Report), handset: b.handset,
		submitted: f.Minute(p.Report.Submitted, now), done: f.Minute(p.Report.Done, now),
	}
	b.isReport, b.content.Bytes = 1, f.Nested(&c.report)
	return b
}

func (c *codec) encodeDeliverResp(p *protocol.PDU) *messageResp {
	c.result = messageResp{msgID(binary.BigEndian.Uint64(p.Echo.Token[:])), c.status(p.Status)}
	return &c.result
}
