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

type submit struct {
	china.Submission
	msgType, wantsReport, priority uint8
	feeType, feeCode, fixedFee     []byte
	payer                          []byte
	tail
}

func (b *submit) Layout(w *wire.Walker) {
	w.U8("MsgType", &b.msgType)
	w.U8("NeedReport", &b.wantsReport)
	w.U8("Priority", &b.priority)
	w.Padded("ServiceID", &b.Service, china.ServiceWidth)
	w.Padded("FeeType", &b.feeType, 2)
	w.Padded("FeeCode", &b.feeCode, 6)
	w.Padded("FixedFee", &b.fixedFee, 6)
	w.U8(names.Format, &b.Content.Format)
	w.Padded(names.ValidUntil, &b.ValidUntil, 17)
	w.Padded(names.SendAt, &b.SendAt, 17)
	w.Padded("SrcTermID", &b.Sender, china.NumberWidth)
	w.Padded("ChargeTermID", &b.payer, china.NumberWidth)
	china.Numbers(w, "DestTermIDCount", "DestTermID", &b.Recipients, china.NumberWidth, maxRecipients)
	b.layout(w, &b.Content)
}

func (b *submit) Derive(listing *wire.Fields) { b.Content.Derive(listing) }

func (c *codec) decodeSubmit(p *protocol.PDU, now time.Time) error {
	b, f, m := &c.submit, &c.framer, &p.Message
	if err := f.ReadSubmit(b, &b.Submission, p, now); err != nil {
		return err
	}
	m.Receipt, m.Priority = china.Wish(b.wantsReport), min(b.priority, china.TopPriority)
	f.ReadPartCount(b.octet(tagPkTotal), b.octet(tagPkNumber), m)
	if b.octet(tagDestTermType) == 0 && len(wire.Trim(b.standard[tagDestTermPseudo])) > 0 {
		f.Extras.Octet(protocol.RecipientIsPseudonym, 1)
	}
	if err := c.readTail(&b.tail, &b.Content, &m.Extras, submitTags); err != nil {
		return err
	}
	b.terms(china.TermsReader(p))
	return nil
}

// terms visits the fields and TLVs that bill a phone or name the account.
func (b *submit) terms(t china.Terms) {
	t.Octet(protocol.SubmitType, &b.msgType)
	t.Text(protocol.ServiceID, &b.Service)
	t.Text(protocol.FeeType, &b.feeType)
	t.Text(protocol.FeeCode, &b.feeCode)
	t.Text(protocol.FixedFee, &b.fixedFee)
	t.Text(protocol.Payer, &b.payer)
	for _, term := range termTags {
		t.Text(term.field, &b.standard[term.tag])
	}
}

func (c *codec) encodeSubmit(m *protocol.Message) *submit {
	b, f := &c.submit, &c.framer
	*b = c.template
	b.wantsReport, b.priority = china.Flag(m.Receipt != protocol.NoReceipt), m.Priority
	if m.Extras != nil {
		b.terms(f.TermsWriter(m.Extras))
	}
	f.WriteSubmit(&b.Submission, m, f.National)
	if total, index := f.PartCount(m); total > 0 {
		b.standard[tagPkTotal], b.standard[tagPkNumber] = c.octet(total), c.octet(index)
	}
	c.writeTail(&b.tail, &b.Content, m.Extras, submitTags)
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
	if c.framer.ReadBareStatus(p) {
		return nil
	}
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
