package cmpp

import (
	"time"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/internal/china"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

const (
	maxRecipients = 99
	linkIDWidth   = 20
	reserveWidth  = 8
	// billingOnly, as Registered_Delivery, charges for a message without sending it.
	billingOnly = 2
)

var scheduleNames = china.ScheduleNames{Until: "Valid_Time", At: "At_Time"}

type submit struct {
	version Version

	id                        msgID
	parts, part               uint8
	wantsReport, level        uint8
	service                   []byte
	payerKind, payerType      uint8
	payer                     []byte
	company, feeType, feeCode []byte
	schedule                  china.Schedule
	sender                    []byte
	recipients                [][]byte
	recipientType             uint8
	content                   china.Content
	link                      []byte
}

func (b *submit) Layout(w *wire.Walker) {
	b.id.walk(w)
	w.U8("Pk_total", &b.parts)
	w.U8("Pk_number", &b.part)
	w.U8("Registered_Delivery", &b.wantsReport)
	w.U8("Msg_level", &b.level)
	w.Padded("Service_Id", &b.service, china.ServiceWidth)
	w.U8("Fee_UserType", &b.payerKind)
	w.Padded("Fee_terminal_Id", &b.payer, b.version.handsetWidth())
	b.version.terminalType(w, "Fee_terminal_type", &b.payerType)
	codingLayout(w, &b.content)
	w.Padded("Msg_src", &b.company, accountWidth)
	w.Padded("FeeType", &b.feeType, 2)
	w.Padded("FeeCode", &b.feeCode, 6)
	w.Padded(scheduleNames.Until, &b.schedule.Until, 17)
	w.Padded(scheduleNames.At, &b.schedule.At, 17)
	w.Padded("Src_Id", &b.sender, china.NumberWidth)
	china.Numbers(w, "DestUsr_tl", "Dest_terminal_Id", &b.recipients, b.version.handsetWidth(), maxRecipients)
	b.version.terminalType(w, "Dest_terminal_type", &b.recipientType)
	china.Counted(w, "Msg_Length", "Msg_Content", &b.content.Bytes)
	b.version.tail(w, &b.link, linkIDWidth)
}

func (b *submit) Derive(listing *wire.Fields) { b.content.Derive(listing) }

func codingLayout(w *wire.Walker, content *china.Content) {
	w.U8("TP_pid", &content.PID)
	w.U8("TP_udhi", &content.UDHI)
	w.U8("Msg_Fmt", &content.Format)
}

func (c *codec) decodeSubmit(p *protocol.PDU, now time.Time) error {
	b, m := &c.submit, &p.Message
	b.version, b.recipients = c.version(), c.recipients
	if err := c.framer.Read(b); err != nil {
		return err
	}
	c.recipients = b.recipients
	if b.wantsReport == billingOnly {
		return china.Bad("Registered_Delivery", "billing records are not taken")
	}
	m.From, m.Service = b.sender, b.service
	m.Receipt, m.Priority = china.Wish(b.wantsReport), min(b.level, china.TopPriority)
	china.ReadRecipients(p, b.recipients)
	if err := b.schedule.Read(scheduleNames, m, now); err != nil {
		return err
	}
	return b.content.Read(contentNames, p)
}

var contentNames = china.ContentNames{Format: "Msg_Fmt", Bytes: "Msg_Content"}

func (c *codec) encodeSubmit(m *protocol.Message) *submit {
	b, f := &c.submit, &c.framer
	*b = c.template
	b.version = c.version()
	if len(b.company) == 0 {
		b.company = c.handshake.Account()
	}
	b.parts, b.part = max(m.Segment.Concat.Total, 1), max(m.Segment.Concat.Index, 1)
	b.wantsReport, b.level = china.Flag(m.Receipt != protocol.NoReceipt), m.Priority
	b.service = china.Service(m, b.service)
	b.schedule = f.Schedule(scheduleNames, m)
	b.sender, b.recipients = china.Bare(m.From), f.Recipients(m.To, china.National)
	b.content = f.Content(contentNames, &m.Segment)
	return b
}

// messageResp answers a SUBMIT or a DELIVER.
type messageResp struct {
	id     msgID
	result status
}

func (b *messageResp) Layout(w *wire.Walker) {
	b.id.walk(w)
	b.result.walk(w, "Result", 0)
}

func (b *messageResp) Derive(listing *wire.Fields) { b.id.derive(listing) }

func (c *codec) decodeMessageResp(p *protocol.PDU) error {
	if err := c.framer.Read(&c.result); err != nil {
		return err
	}
	p.ID, p.Status = c.result.id.text(p), c.result.result.code
	return nil
}

func (c *codec) encodeSubmitResp(p *protocol.PDU) *messageResp {
	c.result = messageResp{result: c.status(p.Status)}
	if len(p.ID) > 0 {
		c.result.id = c.msgID(p.ID)
	}
	return &c.result
}
