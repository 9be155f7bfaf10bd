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

var wishes = [...]protocol.ReceiptWish{reportFailure: protocol.OnFailure, reportAlways: protocol.Always, reportNever: protocol.NoReceipt}

type submit struct {
	china.Submission
	payer                      []byte
	company                    []byte
	feeType                    uint8
	feeValue, givenValue       []byte
	agentFlag, cause, priority uint8
	reportFlag, messageType    uint8
	reserve                    []byte
}

func (b *submit) Layout(w *wire.Walker) {
	w.Padded("SPNumber", &b.Sender, china.NumberWidth)
	w.Padded("ChargeNumber", &b.payer, china.NumberWidth)
	china.Numbers(w, "UserCount", "UserNumber", &b.Recipients, china.NumberWidth, maxRecipients)
	w.Padded("CorpId", &b.company, 5)
	w.Padded("ServiceType", &b.Service, china.ServiceWidth)
	w.U8("FeeType", &b.feeType)
	w.Padded("FeeValue", &b.feeValue, 6)
	w.Padded("GivenValue", &b.givenValue, 6)
	w.U8("AgentFlag", &b.agentFlag)
	w.U8("MorelatetoMTFlag", &b.cause)
	w.U8("Priority", &b.priority)
	w.Padded(names.ValidUntil, &b.ValidUntil, 16)
	w.Padded(names.SendAt, &b.SendAt, 16)
	w.U8("ReportFlag", &b.reportFlag)
	codingLayout(w, &b.Content)
	w.U8("MessageType", &b.messageType)
	contentLayout(w, &b.Content)
	reserveLayout(w, &b.reserve)
}

func (b *submit) Derive(listing *wire.Fields) { b.Content.Derive(listing) }

func codingLayout(w *wire.Walker, content *china.Content) {
	w.U8("TP_pid", &content.PID)
	w.U8("TP_udhi", &content.UDHI)
	w.U8(names.Format, &content.Format)
}

func contentLayout(w *wire.Walker, content *china.Content) {
	length := uint32(len(content.Bytes))
	w.U32("MessageLength", &length)
	w.Raw(names.Content, &content.Bytes, int(length))
}

func (c *codec) decodeSubmit(p *protocol.PDU, now time.Time) error {
	b := &c.submit
	if err := c.framer.ReadSubmit(b, &b.Submission, p, now); err != nil {
		return err
	}
	if b.reportFlag > reportNever {
		return china.Bad("ReportFlag", "must be 0, 1 or 2: billing records are not taken")
	}
	f, m := &c.framer, &p.Message
	m.Receipt, m.Priority = wishes[b.reportFlag], min(b.priority/priorityStep, china.TopPriority)
	f.ReadLevel(min(b.priority, china.TopPriority*priorityStep), m.Priority*priorityStep)
	f.Extras.Octet(protocol.ContentType, b.messageType)
	f.Extras.Field(protocol.Reserve, b.reserve...)
	m.Extras = f.TakeExtras(&b.Content)
	b.terms(china.TermsReader(p))
	return nil
}

// terms visits the fields that bill a phone or name the account.
func (b *submit) terms(t china.Terms) {
	t.Text(protocol.Payer, &b.payer)
	t.Text(protocol.CompanyCode, &b.company)
	t.Text(protocol.ServiceID, &b.Service)
	t.Octet(protocol.FeeType, &b.feeType)
	t.Text(protocol.FeeCode, &b.feeValue)
	t.Text(protocol.GivenValue, &b.givenValue)
	t.Octet(protocol.AgentFlag, &b.agentFlag)
	t.Octet(protocol.Cause, &b.cause)
}

func (c *codec) encodeSubmit(m *protocol.Message) *submit {
	b, f := &c.submit, &c.framer
	*b = c.template
	f.WriteSubmit(&b.Submission, m, f.Prefixed)
	b.priority, b.reportFlag = m.Priority*priorityStep, reportFlag(m.Receipt)
	if m.Extras != nil {
		f.Octet(m.Extras, protocol.Level, &b.priority)
		f.Octet(m.Extras, protocol.ContentType, &b.messageType)
		f.Text(m.Extras, protocol.Reserve, &b.reserve)
		b.terms(f.TermsWriter(m.Extras))
	}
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
