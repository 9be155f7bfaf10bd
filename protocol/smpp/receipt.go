package smpp

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"time"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

const (
	networkGSM = 3
	// gsmUnderscore is the one character of ids and keys that GSM codes unlike ASCII.
	gsmUnderscore = 0x11
)

// decodeReceipt reads a delivery that is marked as a receipt.
func (c *codec) decodeReceipt(w *wire.Walker, m *message, known *knownTLVs, p *protocol.PDU, now time.Time) {
	c.readSender(&m.destination, p)
	c.readRecipient(&m.source, p)
	if !c.readReport(m, known, p, now) && m.esmClass&esmIntermediate == 0 {
		w.Fail("message_state", "the receipt gives no state")
	}
	if len(p.ID) == 0 {
		w.Fail("receipted_message_id", "the receipt names no message")
	}
	c.readReceiptTLVs(w.Bytes(), p)
}

// readUnmarkedReceipt gives a reply an ID and a Report if it reads as a receipt.
func (c *codec) readUnmarkedReceipt(m *message, known *knownTLVs, p *protocol.PDU, now time.Time) {
	if !c.readReport(m, known, p, now) || len(p.ID) == 0 {
		p.ID, p.Report = nil, protocol.Report{}
	}
}

// readReport takes what the TLVs say, and fills their gaps from the text. It reports
// whether either gave a state.
func (c *codec) readReport(m *message, known *knownTLVs, p *protocol.PDU, now time.Time) bool {
	var said receiptText
	c.readReceiptText(&said, m, m.userData(known), p)
	if p.ID = wire.Trim(known.receiptedID); len(p.ID) == 0 {
		p.ID = said.id
	}
	p.Report = protocol.Report{
		Word:      said.stat,
		Error:     said.err,
		Submitted: parseReceiptDate(said.submitted, now),
		Done:      parseReceiptDate(said.done, now),
	}
	readNetworkError(known.network, p)
	return readState(known.state, p)
}

// readReceiptText does not trust esm_class or data_coding, which carriers copy
// from the submit while writing the text in plain ASCII.
func (c *codec) readReceiptText(said *receiptText, m *message, data []byte, p *protocol.PDU) {
	if m.esmClass&esmUDH != 0 && len(data) > 0 && data[0] < ' ' && int(data[0]) < len(data) && !beginsAsUCS2(data) {
		data = data[1+data[0]:]
	}
	if c.options.Alphabet != GSMPacked && bytes.IndexByte(data, gsmUnderscore) >= 0 {
		data = bytes.ReplaceAll(data, []byte{gsmUnderscore}, []byte("_"))
	}
	start := len(p.Scratch)
	if beginsAsUCS2(data) {
		for ; len(data) >= 2 && data[0] == 0; data = data[2:] {
			p.Scratch = append(p.Scratch, data[1]) // The keys and values of UCS-2 text are ASCII.
		}
		said.parse(since(p.Scratch, start))
	} else if said.parse(data); said.id == nil && c.options.Alphabet == GSMPacked {
		p.Scratch = text.Unpack(p.Scratch, data, 0)
		said.parse(since(p.Scratch, start))
	}
}

// beginsAsUCS2 looks at two characters, since an empty header is a zero too.
func beginsAsUCS2(data []byte) bool { return len(data) >= 4 && data[0] == 0 && data[2] == 0 }

// readState reports whether the TLV or the word gave a state. A word that
// contradicts the TLV is dropped, or it would be passed on in the TLV's place.
func readState(tlv []byte, p *protocol.PDU) bool {
	r := &p.Report
	hasWord := len(r.Word) > 0
	if hasWord {
		r.State = protocol.ParseState(r.Word)
	}
	if len(tlv) != 1 {
		return hasWord
	}
	if state, defined := stateOf(tlv[0]); defined || !hasWord {
		if !hasWord || !sameOutcome(state, r.State) {
			r.Word = stateWord(p, state)
		}
		r.State = state
	}
	return true
}

// readNetworkError keeps the text's spelling unless the TLV has another code.
func readNetworkError(tlv []byte, p *protocol.PDU) {
	if len(tlv) != 3 {
		return
	}
	code := binary.BigEndian.Uint16(tlv[1:])
	if said := smallNumber(p.Report.Error); len(p.Report.Error) == 0 || code != 0 && code != said {
		p.Report.Error = errorText(p, code)
	}
}

func (c *codec) writeReceipt(w *wire.Walker, p *protocol.PDU, now time.Time) {
	if !isToken(p.ID, idSize-1) {
		w.Fail("receipted_message_id", "an id is 1 to 64 printable characters with no space")
	}
	c.scratch = appendReceiptText(c.scratch, p.ID, &p.Report, now)
	said := since(c.scratch, 0)
	m := message{
		source:       c.asSource(w, onlyRecipient(w, &p.Message)),
		destination:  c.asDestination(w, c.senderOf(&p.Message, p.Kind)),
		esmClass:     esmReceipt,
		shortMessage: said,
	}
	if !p.Report.State.Final() {
		m.esmClass = esmIntermediate
	}
	if c.options.Alphabet == GSMPacked {
		m.dataCoding = codingASCII
	}
	m.layout(w)

	start := len(c.scratch)
	c.scratch = append(append(c.scratch, p.ID...), 0)
	c.tlvs.add(tagReceiptedID, c.scratch[start:]...)
	c.tlvs.add(tagMessageState, stateCodes[p.Report.State])
	if code := smallNumber(p.Report.Error); code != 0 {
		c.tlvs.add(tagNetworkError, cmp.Or(p.Report.Extras.Octet(protocol.NetworkType), networkGSM), byte(code>>8), byte(code))
	}
	c.putReceiptTLVs(p)
}
