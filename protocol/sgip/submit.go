package sgip

import (
	"time"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/internal/china"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

const (
	maxRecipients = 100
	// priorityStep spreads our four priorities over SGIP's ten.
	priorityStep = 3
)

// The values of ReportFlag. The next is a billing record, which is not sent.
const (
	reportFailure = iota
	reportAlways
	reportNever
)

var (
	wishes        = [...]protocol.ReceiptWish{reportFailure: protocol.OnFailure, reportAlways: protocol.Always, reportNever: protocol.NoReceipt}
	scheduleNames = china.ScheduleNames{Until: "ExpireTime", At: "ScheduleTime"}
	contentNames  = china.ContentNames{Format: "MessageCoding", Bytes: "MessageContent"}
)

type submit struct {
	sender, payer              []byte
	recipients                 [][]byte
	company, service           []byte
	feeType                    uint8
	feeValue, givenValue       []byte
	agentFlag, cause, priority uint8
	schedule                   china.Schedule
	reportFlag, messageType    uint8
	content                    china.Content
	reserve                    []byte
}

func (b *submit) Layout(w *wire.Walker) {
	w.Padded("SPNumber", &b.sender, china.NumberWidth)
	w.Padded("ChargeNumber", &b.payer, china.NumberWidth)
	china.Numbers(w, "UserCount", "UserNumber", &b.recipients, china.NumberWidth, maxRecipients)
	w.Padded("CorpId", &b.company, 5)
	w.Padded("ServiceType", &b.service, china.ServiceWidth)
	w.U8("FeeType", &b.feeType)
	w.Padded("FeeValue", &b.feeValue, 6)
	w.Padded("GivenValue", &b.givenValue, 6)
	w.U8("AgentFlag", &b.agentFlag)
	w.U8("MorelatetoMTFlag", &b.cause)
	w.U8("Priority", &b.priority)
	w.Padded(scheduleNames.Until, &b.schedule.Until, 16)
	w.Padded(scheduleNames.At, &b.schedule.At, 16)
	w.U8("ReportFlag", &b.reportFlag)
	codingLayout(w, &b.content)
	w.U8("MessageType", &b.messageType)
	contentLayout(w, &b.content)
	reserveLayout(w, &b.reserve)
}

func (b *submit) Derive(listing *wire.Fields) { b.content.Derive(listing) }

func codingLayout(w *wire.Walker, content *china.Content) {
	w.U8("TP_pid", &content.PID)
	w.U8("TP_udhi", &content.UDHI)
	w.U8(contentNames.Format, &content.Format)
}

func contentLayout(w *wire.Walker, content *china.Content) {
	length := uint32(len(content.Bytes))
	w.U32("MessageLength", &length)
	w.Raw(contentNames.Bytes, &content.Bytes, int(length))
}

func (c *codec) decodeSubmit(p *protocol.PDU, now time.Time) error {
	b, m := &c.submit, &p.Message
	b.recipients = c.recipients
	if err := c.framer.Read(b); err != nil {
		return err
	}
	c.recipients = b.recipients
	if b.reportFlag > reportNever {
		return china.Bad("ReportFlag", "must be 0, 1 or 2: billing records are not taken")
	}
	m.From, m.Service = b.sender, b.service
	m.Receipt, m.Priority = wishes[b.reportFlag], min(b.priority/priorityStep, china.TopPriority)
	china.ReadRecipients(p, b.recipients)
	if err := b.schedule.Read(scheduleNames, m, now); err != nil {
		return err
	}
	return b.content.Read(contentNames, p)
}

func (c *codec) encodeSubmit(m *protocol.Message) *submit {
	b, f := &c.submit, &c.framer
	*b = c.template
	b.sender, b.recipients = china.Bare(m.From), f.Recipients(m.To, f.Prefixed)
	b.service, b.priority = china.Service(m, b.service), m.Priority*priorityStep
	b.schedule, b.reportFlag = f.Schedule(scheduleNames, m), reportFlag(m.Receipt)
	b.content = f.Content(contentNames, &m.Segment)
	return b
}

func reportFlag(wish protocol.ReceiptWish) uint8 {
	switch wish {
	case protocol.NoReceipt:
		return reportNever
	case protocol.OnFailure:
		return reportFailure
	}
	return reportAlways
}
