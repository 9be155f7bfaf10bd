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

type submit struct {
	china.Submission
	version Version

	id                        msgID
	parts, part               uint8
	wantsReport, level        uint8
	payerKind, payerType      uint8
	payer                     []byte
	company, feeType, feeCode []byte
	recipientType             uint8
	link                      []byte
}

func (b *submit) Layout(w *wire.Walker) {
	b.id.walk(w)
	w.U8("Pk_total", &b.parts)
	w.U8("Pk_number", &b.part)
	w.U8("Registered_Delivery", &b.wantsReport)
	w.U8("Msg_level", &b.level)
	w.Padded("Service_Id", &b.Service, china.ServiceWidth)
	w.U8("Fee_UserType", &b.payerKind)
	w.Padded("Fee_terminal_Id", &b.payer, b.version.handsetWidth())
	b.version.terminalType(w, "Fee_terminal_type", &b.payerType)
	codingLayout(w, &b.Content)
	w.Padded("Msg_src", &b.company, accountWidth)
	w.Padded("FeeType", &b.feeType, 2)
	w.Padded("FeeCode", &b.feeCode, 6)
	w.Padded(names.ValidUntil, &b.ValidUntil, 17)
	w.Padded(names.SendAt, &b.SendAt, 17)
	w.Padded("Src_Id", &b.Sender, china.NumberWidth)
	china.Numbers(w, "DestUsr_tl", "Dest_terminal_Id", &b.Recipients, b.version.handsetWidth(), maxRecipients)
	b.version.terminalType(w, "Dest_terminal_type", &b.recipientType)
	china.Counted(w, "Msg_Length", names.Content, &b.Content.Bytes)
	b.version.tail(w, &b.link, linkIDWidth)
}

func (b *submit) Derive(listing *wire.Fields) { b.Content.Derive(listing) }

func codingLayout(w *wire.Walker, content *china.Content) {
	w.U8("TP_pid", &content.PID)
	w.U8("TP_udhi", &content.UDHI)
	w.U8(names.Format, &content.Format)
}

func (c *codec) decodeSubmit(p *protocol.PDU, now time.Time) error {
	b := &c.submit
	*b = submit{version: c.version()}
	if err := c.framer.ReadSubmit(b, &b.Submission, p, now); err != nil {
		return err
	}
	if b.wantsReport == billingOnly {
		return china.Bad("Registered_Delivery", "billing records are not taken")
	}
	f, m := &c.framer, &p.Message
	m.Receipt, m.Priority = china.Wish(b.wantsReport), min(b.level, china.TopPriority)
	f.Extras.Octet(protocol.RecipientIsPseudonym, b.recipientType)
	f.ReadLevel(b.level, m.Priority)
	f.ReadPartCount(b.parts, b.part, m)
	f.Extras.Field(b.version.tailField(), b.link...)
	m.Extras = f.TakeExtras(&b.Content)
	b.terms(china.TermsReader(p))
	return nil
}

// terms visits the fields that bill a phone or name the account.
func (b *submit) terms(t china.Terms) {
	t.Text(protocol.ServiceID, &b.Service)
	t.Text(protocol.CompanyCode, &b.company)
	t.Octet(protocol.PayerKind, &b.payerKind)
	t.Text(protocol.Payer, &b.payer)
	t.Octet(protocol.PayerIsPseudonym, &b.payerType)
	t.Text(protocol.FeeType, &b.feeType)
	t.Text(protocol.FeeCode, &b.feeCode)
}

func (c *codec) encodeSubmit(m *protocol.Message) *submit {
	b, f := &c.submit, &c.framer
	if c.template == nil {
		c.template = new(c.options.template())
	}
	*b = *c.template
	b.version = c.version()
	if len(b.company) == 0 {
		b.company = c.handshake.Account()
	}
	total, index := f.PartCount(m)
	b.parts, b.part = max(total, 1), max(index, 1)
	b.wantsReport, b.level = china.Flag(m.Receipt != protocol.NoReceipt), m.Priority
	if m.Extras != nil {
		b.recipientType = m.Extras.Octet(protocol.RecipientIsPseudonym)
		f.Octet(m.Extras, protocol.Level, &b.level)
		f.Text(m.Extras, b.version.tailField(), &b.link)
		b.terms(f.TermsWriter(m.Extras))
	}
	f.WriteSubmit(&b.Submission, m, f.National)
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
	if c.framer.ReadBareStatus(p) {
		return nil
	}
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
