package sgip

import (
	"bytes"
	"math"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/internal/china"
	"github.com/shortwire-sms/shortwire/protocol/internal/digits"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

// The values of State.
const (
	delivered = iota
	waiting
	failed
)

// aboutDeliver is the ReportType that gateways use between themselves.
const aboutDeliver = 1

type report struct {
	submit           sequence
	reportType       uint8
	handset          []byte
	state, errorCode uint8
	reserve          []byte
}

func (b *report) Layout(w *wire.Walker) {
	b.submit.walk(w)
	w.U8("ReportType", &b.reportType)
	w.Padded("UserNumber", &b.handset, china.NumberWidth)
	w.U8("State", &b.state)
	w.U8("ErrorCode", &b.errorCode)
	reserveLayout(w, &b.reserve)
}

func (c *codec) decodeReport(p *protocol.PDU) error {
	b, r := &c.report, &p.Report
	if err := c.framer.Read(b); err != nil {
		return err
	}
	if b.reportType == aboutDeliver {
		p.Kind = protocol.Notice
		return nil
	}
	p.ID, p.Message.To = b.submit.text(p), append(p.Message.To, china.Handset(p, b.handset))
	r.Error = china.Keep(&p.Scratch, digits.Append(p.Scratch, uint64(b.errorCode), 3))
	if r.State, r.Word = b.outcome(); r.Word == nil {
		r.Word = china.Keep(&p.Scratch, append(p.Scratch, r.State.String()...))
	}
	c.framer.Extras.Field(protocol.Reserve, b.reserve...)
	r.Extras = c.framer.Extras.Take(family)
	return nil
}

// outcome is the state, and for a failure the status word that a bridge from
// CMPP may have left in Reserve.
func (b *report) outcome() (protocol.State, []byte) {
	switch b.state {
	case delivered:
		return protocol.Delivered, nil
	case waiting:
		return protocol.Enroute, nil
	}
	word := wire.Trim(b.reserve)
	isWord := len(word) > 0 && !bytes.ContainsFunc(word, func(r rune) bool { return r < ' ' || r > '~' })
	if state := protocol.ParseState(word); isWord && state > protocol.Delivered {
		return state, word
	}
	return protocol.Undeliverable, nil
}

func (c *codec) encodeReport(p *protocol.PDU) *report {
	b := &c.report
	*b = report{submit: c.sequence(submitSequenceName, p.ID), handset: c.framer.Prefixed(china.Recipient(&p.Message))}
	switch {
	case !p.Report.State.Final():
		b.state = waiting
	case p.Report.State != protocol.Delivered:
		b.state, b.errorCode = failed, errorCode(&p.Report)
	}
	c.framer.Text(p.Report.Extras, protocol.Reserve, &b.reserve)
	return b
}

// errorCode is the carrier's own where it fits, since a failure must have one.
func errorCode(r *protocol.Report) uint8 {
	if code, _ := digits.Parse(r.Error); code > 0 && code <= math.MaxUint8 {
		return uint8(code)
	}
	if r.State == protocol.Expired {
		return unreachable
	}
	return systemFailure
}
