package protocol

import (
	"cmp"
	"slices"
	"strings"
)

// FamilySMPP is the family whose tags HTTP uses too.
const FamilySMPP = "smpp"

// TLVChoice is a tag in a setting, written as a number or by SMPP's name for it.
type TLVChoice uint16

// OtherTLVs, written "others", stands for all that pass where there is no list.
const OtherTLVs TLVChoice = 0

// UnmarshalText reads a choice.
func (c *TLVChoice) UnmarshalText(text []byte) error {
	if strings.TrimSpace(string(text)) == "others" {
		*c = OtherTLVs
		return nil
	}
	name, err := TLVNames(nil).Lookup(string(text))
	*c = TLVChoice(name.Tag)
	return err
}

// TLVChoices are the TLVs that pass on a link. nil is OtherTLVs alone.
type TLVChoices []TLVChoice

// Admits reports whether a tag is listed, or else covered by OtherTLVs.
func (c TLVChoices) Admits(tag uint16) bool {
	return c == nil || c.lists(tag) || slices.Contains(c, OtherTLVs)
}

func (c TLVChoices) lists(tag uint16) bool { return tag != 0 && slices.Contains(c, TLVChoice(tag)) }

// Carriage says which of a message's extras a link carries.
type Carriage struct {
	Family  string
	HasTLVs bool
	// Own are the TLVs of the link's settings, which win over a message's.
	Own  TLVs
	Pass TLVChoices
	// Guarded tags bill a phone or name our account, so they pass only when listed.
	// Reserved ones are the codec's to write.
	Guarded, Reserved []uint16
	// Fields are those that the link has a place for, with the terms that it lists.
	Fields []Field
}

// hasPlaceFor reports whether a tag, as a family means it, can be written on the link.
func (c *Carriage) hasPlaceFor(family string, tag uint16) bool {
	return c.HasTLVs && !slices.Contains(c.Reserved, tag) && (cmp.Or(family, FamilySMPP) == c.Family || tag >= FirstVendorTag)
}

// PassesTLV reports whether one of the sender's TLVs may go on the link.
func (c *Carriage) PassesTLV(e *Extras, tag uint16) bool {
	return c.hasPlaceFor(e.Family, tag) && (c.Pass.lists(tag) || c.Pass.Admits(tag) && !slices.Contains(c.Guarded, tag))
}

// AppendTLVs writes the TLVs of a message on the link: of each tag the link's own,
// else the operator's, else the sender's.
func (c *Carriage) AppendTLVs(dst []byte, e *Extras) []byte {
	if e != nil {
		for tlv := range e.TLVs.All() {
			if c.PassesTLV(e, tlv.Tag) && !c.Own.Has(tlv.Tag) && !e.Added.Has(tlv.Tag) {
				dst = tlv.Append(dst)
			}
		}
		for tlv := range e.Added.All() {
			if c.hasPlaceFor(FamilySMPP, tlv.Tag) && !c.Own.Has(tlv.Tag) {
				dst = tlv.Append(dst)
			}
		}
	}
	return append(dst, c.Own...)
}

// Field returns a field of a message, if it has that field and the link carries it.
// Only a LinkID and what HTTP asks for mean the same in every family.
func (c *Carriage) Field(e *Extras, field Field) (value string, carried bool) {
	if e == nil || !slices.Contains(c.Fields, field) || e.Family != c.Family && e.Family != "" && field != LinkID {
		return "", false
	}
	return e.Lookup(field)
}

// ListsTerms reports whether any of a tenant's terms pass on the link.
func (c *Carriage) ListsTerms() bool {
	return slices.ContainsFunc(c.Fields, func(field Field) bool { return field >= ServiceID })
}

// LeftOut names the TLVs and fields of a submit that the link does not carry. It passes
// over the reference, whose purpose is met by the receipt that repeats it.
func (c *Carriage) LeftOut(e *Extras, names TLVNames) (left []string) {
	for tlv := range e.TLVs.All() {
		if !c.PassesTLV(e, tlv.Tag) && (tlv.Tag != TagUserReference || e.Family != FamilySMPP) {
			left = append(left, names.OfTag(tlv.Tag).String())
		}
	}
	for field := range TLVs(e.Fields).All() {
		name, chosen := submitFields[Field(field.Tag)]
		if _, carried := c.Field(e, Field(field.Tag)); chosen && !carried {
			left = append(left, name)
		}
	}
	return left
}
