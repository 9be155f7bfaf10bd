package smpp

import (
	"bytes"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

const (
	tonUnknown       = 0
	tonInternational = 1
	tonAlphanumeric  = 5
	npiUnknown       = 0
	npiE164          = 1

	// Sizes of text fields count their closing zero.
	addressSize     = 21
	longAddressSize = 65

	minInternational, maxInternational = 10, 15
)

type address struct {
	ton, npi uint8
	value    []byte
}

type addressNames struct{ ton, npi, value string }

var (
	sourceNames      = &addressNames{"source_addr_ton", "source_addr_npi", "source_addr"}
	destinationNames = &addressNames{"dest_addr_ton", "dest_addr_npi", "destination_addr"}
)

func (a *address) layout(w *wire.Walker, names *addressNames, size int) {
	w.U8(names.ton, &a.ton)
	w.U8(names.npi, &a.npi)
	w.Terminated(names.value, &a.value, size)
}

// neutral returns the address with a plus if it is an international number.
func (a *address) neutral(p *protocol.PDU) protocol.Address {
	if a.ton != tonInternational || !isNumber(a.value) || a.numbering().IsLocal() {
		return a.value
	}
	start := len(p.Scratch)
	p.Scratch = append(append(p.Scratch, '+'), a.value...)
	return since(p.Scratch, start)
}

func (a *address) numbering() protocol.Numbering {
	return protocol.Numbering{Set: true, TON: a.ton, NPI: a.npi}
}

func (c *codec) readSender(a *address, p *protocol.PDU) {
	p.Message.From, p.Message.FromNumbering = c.readName(a.neutral(p), p), a.numbering()
}

func (c *codec) readRecipient(a *address, p *protocol.PDU) {
	m := &p.Message
	if n := a.numbering(); n.IsLocal() {
		m.ToNumbering = append(append(m.ToNumbering, make([]protocol.Numbering, len(m.To)-len(m.ToNumbering))...), n)
	}
	m.To = append(m.To, c.readName(a.neutral(p), p))
}

// newAddress infers TON and NPI. Bare digits may be national or a short code,
// so their type is left for the peer to work out.
func newAddress(value protocol.Address) address {
	switch {
	case len(value) == 0:
		return address{}
	case value[0] == '+' && isNumber(value[1:]):
		return address{ton: tonInternational, npi: npiE164, value: value[1:]}
	case isNumber(value):
		return address{ton: tonUnknown, npi: npiE164, value: value}
	}
	return address{ton: tonAlphanumeric, npi: npiUnknown, value: value}
}

// senderOf is the address that a message is sent under.
func (c *codec) senderOf(m *protocol.Message, kind protocol.Kind) address {
	a := newAddress(m.From)
	switch n := m.FromNumbering; {
	case n.Set && (n.TON == tonUnknown || n.IsLocal()) && a.ton == tonInternational:
		// Dropping the plus under such a type would change the number.
	case n.Set:
		a.ton, a.npi = n.TON, n.NPI
	case c.options.SourceTON != nil: // The link says what bare digits are, so they need no guess.
	case kind != protocol.Reply && a.ton == tonUnknown && looksInternational(a.value):
		a.ton = tonInternational
	}
	return a
}

// looksInternational rules out national prefixes and Chinese service numbers:
// no international number begins with 0, 10 or 11.
func looksInternational(digits []byte) bool {
	return len(digits) >= minInternational && len(digits) <= maxInternational && bytes.Compare(digits, []byte("12")) > 0
}

// recipientOf is the address of one of a message's recipients.
func recipientOf(m *protocol.Message, i int) address {
	a := newAddress(m.To[i])
	if n := protocol.NumberingAt(m.ToNumbering, i); n.Set && a.ton == tonUnknown {
		a.ton, a.npi = n.TON, n.NPI
	}
	return a
}

// onLink applies the link's settings to an address.
func (c *codec) onLink(w *wire.Walker, field string, a address, ton, npi *uint8) address {
	detect := c.options.DetectNumbering
	if npi != nil && (!detect || a.ton != tonAlphanumeric) {
		a.npi = *npi
	}
	if ton != nil && (!detect || a.ton != tonAlphanumeric && a.ton != tonInternational) {
		a.ton = *ton
	}
	a.value = c.writeName(w, field, a.value)
	return a
}

func (c *codec) asSource(w *wire.Walker, a address) address {
	return c.onLink(w, sourceNames.value, a, c.options.SourceTON, c.options.SourceNPI)
}

func (c *codec) asDestination(w *wire.Walker, a address) address {
	return c.onLink(w, destinationNames.value, a, c.options.DestinationTON, c.options.DestinationNPI)
}

// onlyRecipient returns the recipient of a PDU that has room for just one.
func onlyRecipient(w *wire.Walker, m *protocol.Message) address {
	if len(m.To) > 1 {
		w.Fail(destinationNames.value, "this PDU takes one recipient")
	}
	if len(m.To) == 0 {
		return address{}
	}
	return recipientOf(m, 0)
}
