package smpp

import (
	"fmt"
	"slices"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

// ContentTags are the TLVs that hold content or its place. Each link writes them afresh.
var ContentTags = []uint16{tagPayload, tagSARRef, tagSARTotal, tagSARIndex}

var (
	guardedTags   = []uint16{tagBilling, tagSourceNetwork, tagSourceNode}
	reportTags    = []uint16{tagReceiptedID, tagMessageState, tagNetworkError}
	carriedFields = []protocol.Field{
		protocol.MessagingMode, protocol.MessageType, protocol.ReplyPath, protocol.AckRequest, protocol.ReplaceIfPresent,
	}
)

// translated reports whether the content has taken over what a TLV said.
func (k *knownTLVs) translated(tag uint16) bool {
	return slices.Contains(ContentTags, tag) || k.flash && tag == tagDestSubunit ||
		k.ports && (tag == tagSourcePort || tag == tagDestinationPort)
}

// takes reports whether a peer's TLV is kept. A carrier's list holds both ways. A tenant's
// TLVs are all kept, as it is the channel that decides.
func (c *codec) takes(tag uint16) bool {
	return c.role == protocol.Server || c.options.PassTLVs.Admits(tag)
}

// readExtras takes the extras of a submit or a reply. w has read up to the TLVs.
func (c *codec) readExtras(w *wire.Walker, m *message, known *knownTLVs, p *protocol.PDU) {
	e, rest := &c.extras, tlvs(w.Bytes())
	for tag, value, ok := rest.next(); ok; tag, value, ok = rest.next() {
		if !known.translated(tag) && c.takes(tag) && !e.TLV(tag, value) {
			refuse(w, p, statusLongTLVs, "tlvs", fmt.Sprintf("together they must fit %d bytes", protocol.MaxTLVBytes))
			break
		}
	}
	if p.Kind == protocol.Submit {
		e.Octet(protocol.MessagingMode, m.esmClass&esmModeMask)
		e.Octet(protocol.ReplaceIfPresent, min(m.replace, 1))
	}
	if n := m.destination.numbering(); n.IsLocal() {
		e.Field(protocol.RecipientNumbering, n.TON, n.NPI)
	}
	if n := m.source.numbering(); n.IsLocal() && len(m.source.value) > 0 {
		e.Field(protocol.SenderNumbering, n.TON, n.NPI)
	}
	e.Octet(protocol.MessageType, m.esmClass&esmTypeMask)
	e.Octet(protocol.ReplyPath, m.esmClass/esmReplyPath)
	e.Octet(protocol.AckRequest, m.registeredDelivery&wishAckMask)
	p.Message.Extras = e.Take(protocol.FamilySMPP)
}

// putExtras puts the extras of a submit or a reply in m and in the TLVs.
func (c *codec) putExtras(m *message, e *protocol.Extras) {
	if c.tlvs = c.carriage.AppendTLVs(c.tlvs, e); e == nil {
		return
	}
	if m.esmClass&esmModeMask == 0 {
		m.esmClass |= e.Octet(protocol.MessagingMode)
	}
	m.esmClass |= e.Octet(protocol.MessageType) | e.Octet(protocol.ReplyPath)*esmReplyPath
	m.registeredDelivery |= e.Octet(protocol.AckRequest)
	m.replace = e.Octet(protocol.ReplaceIfPresent)
}

// readReceiptTLVs takes what a receipt says besides its report. Too many TLVs are no reason to lose it.
func (c *codec) readReceiptTLVs(rest tlvs, p *protocol.PDU) {
	for tag, value, ok := rest.next(); ok; tag, value, ok = rest.next() {
		switch {
		case tag == tagNetworkError && len(value) == 3 && value[0] != networkGSM && value[1]|value[2] != 0:
			c.extras.Octet(protocol.NetworkType, value[0])
		case isReportTLV(tag):
		case c.takes(tag):
			c.extras.TLV(tag, value)
		}
	}
	p.Report.Extras = c.extras.Take(protocol.FamilySMPP)
}

// isReportTLV reports whether a receipt's TLV is one that each link writes afresh.
func isReportTLV(tag uint16) bool {
	return slices.Contains(reportTags, tag) || slices.Contains(ContentTags, tag)
}

// putReceiptTLVs adds what a receipt repeats of its submit, and then the carrier's other TLVs.
func (c *codec) putReceiptTLVs(p *protocol.PDU) {
	echoed, own := p.Message.Extras.Value().TLVs, p.Report.Extras
	c.tlvs = append(c.tlvs, echoed...)
	for tlv := range own.Value().TLVs.All() {
		if !isReportTLV(tlv.Tag) && !echoed.Has(tlv.Tag) && c.carriage.PassesTLV(own, tlv.Tag) {
			c.tlvs = tlv.Append(c.tlvs)
		}
	}
}
