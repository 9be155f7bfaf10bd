package smgp

import (
	"time"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/internal/china"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

const (
	maxRecipients = 100
	reserveWidth  = 8
	// towardsHandset is the MsgType of what an SP submits.
	towardsHandset = 6
)

var (
	scheduleNames = china.ScheduleNames{Until: "ValidTime", At: "AtTime"}
	contentNames  = china.ContentNames{Format: "MsgFormat", Bytes: "MsgContent"}
)

type submit struct {
	msgType, wantsReport, priority uint8
	service                        []byte
	feeType, feeCode, fixedFee     []byte
	schedule                       china.Schedule
	sender, payer                  []byte
	recipients                     [][]byte
	tail
}

func (b *submit) Layout(w *wire.Walker) {
	w.U8("MsgType", &b.msgType)
	w.U8("NeedReport", &b.wantsReport)
	w.U8("Priority", &b.priority)
	w.Padded("ServiceID", &b.service, china.ServiceWidth)
	w.Padded("FeeType", &b.feeType, 2)
	w.Padded("FeeCode", &b.feeCode, 6)
	w.Padded("FixedFee", &b.fixedFee, 6)
	w.U8(contentNames.Format, &b.content.Format)
	w.Padded(scheduleNames.Until, &b.schedule.Until, 17)
	w.Padded(scheduleNames.At, &b.schedule.At, 17)
	w.Padded("SrcTermID", &b.sender, china.NumberWidth)
	w.Padded("ChargeTermID", &b.payer, china.NumberWidth)
	china.Numbers(w, "DestTermIDCount", "DestTermID", &b.recipients, china.NumberWidth, maxRecipients)
	b.layout(w)
}

func (b *submit) Derive(listing *wire.Fields) { b.content.Derive(listing) }

func (c *codec) decodeSubmit(p *protocol.PDU, now time.Time) error {
	b, m := &c.submit, &p.Message
	b.recipients = c.recipients
	if err := c.framer.Read(b); err != nil {
		return err
	}
	c.recipients = b.recipients
	m.From, m.Service = b.sender, b.service
	m.Receipt, m.Priority = china.Wish(b.wantsReport), min(b.priority, china.TopPriority)
	china.ReadRecipients(p, b.recipients)
	if err := b.schedule.Read(scheduleNames, m, now); err != nil {
		return err
	}
	return b.content.Read(contentNames, p)
}

func (c *codec) encodeSubmit(m *protocol.Message) *submit {
	b, f := &c.submit, &c.framer
	*b = c.template
	b.wantsReport, b.priority = china.Flag(m.Receipt != protocol.NoReceipt), m.Priority
	b.service, b.schedule = china.Service(m, b.service), f.Schedule(scheduleNames, m)
	b.sender, b.recipients = china.Bare(m.From), f.Recipients(m.To, china.National)
	b.content = f.Content(contentNames, &m.Segment)

	tlvs := appendContentTLVs(f.Scratch, &b.content)
	tlvs = appendOctetTLV(tlvs, tagPkTotal, m.Segment.Concat.Total)
	tlvs = appendOctetTLV(tlvs, tagPkNumber, m.Segment.Concat.Index)
	b.tlvs = f.Keep(append(tlvs, c.template.tlvs...))
	return b
}

// messageResp answers a Submit or a Deliver.
type messageResp struct {
	id     []byte
	status uint32
}

func (b *messageResp) Layout(w *wire.Walker) {
	w.Raw("MsgID", &b.id, idWidth)
	w.U32("Status", &b.status)
}

func (c *codec) decodeMessageResp(p *protocol.PDU) error {
	if err := c.framer.Read(&c.result); err != nil {
		return err
	}
	p.ID, p.Status = idText(p, c.result.id), c.result.status
	return nil
}

func (c *codec) encodeSubmitResp(p *protocol.PDU) *messageResp {
	c.result = messageResp{status: p.Status}
	if len(p.ID) > 0 {
		c.result.id = c.msgID(p.ID)
	}
	return &c.result
}
