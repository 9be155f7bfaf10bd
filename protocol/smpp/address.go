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
	if a.ton != tonInternational || !isNumber(a.value) {
		return a.value
	}
	start := len(p.Scratch)
	p.Scratch = append(append(p.Scratch, '+'), a.value...)
	return since(p.Scratch, start)
}

func (a *address) readAsSender(p *protocol.PDU) {
	p.Message.From = a.neutral(p)
	p.Message.FromNumbering = protocol.Numbering{Set: true, TON: a.ton, NPI: a.npi}
}

func (a *address) readAsRecipient(p *protocol.PDU) {
	p.Message.To = append(p.Message.To, a.neutral(p))
}

// newAddress infers TON and NPI. Bare digits may be national or a short code,
// so their type is left for the peer to work out.
func newAddress(value protocol.Address) address {
	switch {
	case len(value) == 0:
		return address{}
	case value[0] == '+' && isNumber(value[1:]):
		return address{tonInternational, npiE164, value[1:]}
	case isNumber(value):
		return address{tonUnknown, npiE164, value}
	}
	return address{tonAlphanumeric, npiUnknown, value}
}

// senderOf is the address that a message is sent under.
func senderOf(m *protocol.Message, kind protocol.Kind) address {
	a := newAddress(m.From)
	switch n := m.FromNumbering; {
	case n.Set && n.TON == tonUnknown && a.ton == tonInternational:
		// Dropping the plus under an unknown type would change the number.
	case n.Set:
		a.ton, a.npi = n.TON, n.NPI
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

func (a address) override(ton, npi *uint8) address {
	if ton != nil {
		a.ton = *ton
	}
	if npi != nil {
		a.npi = *npi
	}
	return a
}

func (c *codec) asSource(a address) address {
	return a.override(c.options.SourceTON, c.options.SourceNPI)
}

func (c *codec) asDestination(a address) address {
	return a.override(c.options.DestinationTON, c.options.DestinationNPI)
}

// onlyRecipient returns the recipient of a PDU that has room for just one.
func onlyRecipient(w *wire.Walker, m *protocol.Message) address {
	if len(m.To) > 1 {
		w.Fail(destinationNames.value, "this PDU takes one recipient")
	}
	if len(m.To) == 0 {
		return address{}
	}
	return newAddress(m.To[0])
}
