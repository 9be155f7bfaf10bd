package message

import (
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model/phone"
	"github.com/shortwire-sms/shortwire/protocol"
)

// Stated says how far a type of number settles the reading of its digits.
func Stated(n protocol.Numbering) phone.Stated {
	switch {
	case n.IsNational():
		return phone.National
	case n.IsLocal():
		return phone.Internal
	}
	return phone.Unstated
}

// Routed returns the phone's number as routes and prices see it. Unlike a local one, it has a plus.
func (m *Message) Routed() string {
	if m.Extras != nil {
		if number := m.Extras.Get(protocol.RoutedAs); number != "" {
			return number
		}
	}
	return m.Phone()
}

// Listed returns the person's address as block lists, allowances and the search index hold it.
func (m *Message) Listed() string {
	if in := m.mediumOfTo(); !in.UsesPhone() {
		return in.Listed(m.To)
	}
	const longestCode = len("+999")
	number := m.Routed()
	if m.Extras != nil && len(number) <= longestCode && number != m.Phone() {
		return number + m.Phone() // It is routed by its country alone.
	}
	return number
}

// BelievePhone corrects a reply's From where the carrier wrote a local number, or stated
// that it is national. written is what it wrote, and country its channel's.
func (m *Message) BelievePhone(written, country string) {
	number, local := phone.PlanOf(country).ReadStated(written, Stated(m.Extras.Numbering(protocol.SenderNumbering)))
	if local != nil {
		m.From, m.Extras = local.Digits, m.Extras.With(protocol.RoutedAs, local.RoutedAs)
	} else if number != "" {
		m.From = number
	}
}

// SamePhone reports whether a carrier may have written a message's phone so, with or
// without the digits that go before a national number.
func (m *Message) SamePhone(written string) bool {
	const fewestDigits = 7
	ours, theirs := strings.TrimLeft(m.Phone(), "+0"), strings.TrimLeft(written, "+0")
	return ours == theirs || min(len(ours), len(theirs)) >= fewestDigits && (strings.HasSuffix(ours, theirs) || strings.HasSuffix(theirs, ours))
}

// addExtras adds those of a part. The first part's values win, but each keeps its own reference.
func (m *Message) addExtras(part *Message) {
	references := m.Extras.Get(protocol.PartReferences)
	if part.Fragments[0].Concat.Index == 1 {
		m.Extras = part.Extras.Over(m.Extras)
	} else {
		m.Extras = m.Extras.Over(part.Extras)
	}
	if reference, _ := part.Extras.Value().TLVs.Get(protocol.TagUserReference); len(reference) == 2 && part.Origin.Bound() {
		if entry := protocol.NewTLVs(protocol.TLV{Value: part.Origin.IDs[0] + reference}); len(references) < maxPartReferences {
			m.Extras = m.Extras.With(protocol.PartReferences, references+string(entry))
		}
	}
}

// maxPartReferences is room for 255 parts, and keeps repeats from adding more.
const maxPartReferences = 8192

// Echo returns the extras of the receipt for the part that a tenant knows by an id:
// the addresses' types, and of the TLVs only that part's reference.
func (m *Message) Echo(id string) *protocol.Extras {
	if m.Extras == nil || m.Extras.TLVs == "" {
		return m.Extras
	}
	reference, found := m.Extras.TLVs.Get(protocol.TagUserReference)
	for entry := range protocol.TLVs(m.Extras.Get(protocol.PartReferences)).All() {
		if reference, found = strings.CutPrefix(entry.Value, id); found {
			break
		}
	}
	var echo *protocol.Extras
	if found && m.Extras.Family == protocol.FamilySMPP {
		echo = protocol.ExtrasOf(protocol.TLV{Tag: protocol.TagUserReference, Value: reference})
	}
	for _, field := range [...]protocol.Field{protocol.SenderNumbering, protocol.RecipientNumbering} {
		echo = echo.WithNumbering(field, m.Extras.Numbering(field))
	}
	return echo
}
