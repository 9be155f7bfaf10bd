package message

import (
	"slices"

	"github.com/shortwire-sms/shortwire/internal/model/mention"
	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/text"
)

// DropText removes what a message says. It must not leave again.
func (m *Message) DropText() {
	m.Content, m.Details, m.Fragments = text.Content{Marks: m.Content.Marks}, nil, nil
	m.Ephemeral, m.TextDropped = true, true
}

// Addresses returns each form of each of the person's addresses, as lists hold them.
func (m *Message) Addresses() []string {
	all := []string{m.Listed()}
	if !m.Inbound && m.mediumOfTo().UsesPhone() {
		all = append(all, m.To, m.KnownPhone())
	}
	for _, step := range m.Steps {
		all = append(all, step.Medium.Listed(step.Address))
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// Erase removes the text and the person's addresses. It keeps all that counts, money and receipts need.
// What it changes it copies first, since a request's messages share some of their fields.
func (m *Message) Erase() {
	for _, address := range m.Addresses() {
		m.strike(mention.Of(address))
	}
	m.DropText()
	if m.Erased, m.Origin.To, m.Extras = true, "", impersonal(m.Extras); m.Inbound {
		m.From = ""
	} else {
		m.To = ""
	}
	m.Steps = slices.Clone(m.Steps)
	for i := range m.Steps {
		m.Steps[i].Address = ""
	}
	if m.Rewrite != nil {
		m.Rewrite = &Rewrite{Sender: m.Rewrite.Sender, Transliterate: m.Rewrite.Transliterate}
	}
	for i := range m.Attempts {
		if a := &m.Attempts[i]; a.Rewritten != nil {
			a.Rewritten = &Rewritten{Transliterated: a.Rewritten.Transliterated}
		}
	}
}

// strike covers the fields in which a tenant or a supplier writes freely.
func (m *Message) strike(address *mention.Finder) {
	strikeAll(address, &m.Reference, &m.Origin.Callback, &m.Reason)
	for i := range m.Setbacks {
		strikeAll(address, &m.Setbacks[i].Code)
	}
	for _, attempt := range m.Attempts {
		for i := range attempt.Parts {
			part := &attempt.Parts[i]
			strikeAll(address, &part.Code, &part.CarrierID, &part.ReceiptID)
			part.Report.strike(address)
		}
	}
}

func (r *Report) strike(address *mention.Finder) {
	strikeAll(address, &r.Word, &r.Error)
	r.Extras = nil
}

// Erase is Message.Erase for an event that tells of a status.
func (e *Event) Erase(address *mention.Finder) {
	strikeAll(address, &e.Reference, &e.Callback, &e.Reason, &e.CarrierID, &e.LastError)
	e.Report.strike(address)
	e.To, e.Extras = "", impersonal(e.Extras)
}

func strikeAll(address *mention.Finder, texts ...*string) {
	for _, each := range texts {
		*each = address.Strike(*each)
	}
}

// impersonal keeps only what a receipt repeats of a submit. Any other TLV or field may hold a number.
func impersonal(e *protocol.Extras) *protocol.Extras {
	if e == nil {
		return nil
	}
	kept := &protocol.Extras{Family: e.Family}
	if reference, found := e.TLVs.Get(protocol.TagUserReference); found {
		kept.TLVs = protocol.NewTLVs(protocol.TLV{Tag: protocol.TagUserReference, Value: reference})
	}
	for _, field := range [...]protocol.Field{protocol.SenderNumbering, protocol.RecipientNumbering, protocol.PartReferences} {
		if value, found := e.Lookup(field); found {
			kept = kept.With(field, value)
		}
	}
	return kept
}
