package protocol

// Extras is what a message carries besides its addresses, content and times. Most
// messages have none, and nil is empty. It is shared, so it is never changed.
type Extras struct {
	// Family is the protocol that it came by. It is empty for HTTP, whose tags are SMPP's.
	Family string
	// TLVs are the sender's. A link decides which of them pass.
	TLVs TLVs
	// Added are the operator's. They win over the sender's, and pass on any link that has TLVs.
	Added  TLVs
	Fields Fields
}

// ExtrasOf returns the extras of a message that came by HTTP, or nil for no TLV.
func ExtrasOf(list ...TLV) *Extras {
	if len(list) == 0 {
		return nil
	}
	return &Extras{TLVs: NewTLVs(list...)}
}

// Value returns a copy of e, which may be nil.
func (e *Extras) Value() Extras {
	if e == nil {
		return Extras{}
	}
	return *e
}

// Adding returns e with an operator's TLVs, which replace earlier ones of their tags.
func (e *Extras) Adding(added TLVs) *Extras {
	if added == "" {
		return e
	}
	more := e.Value()
	more.Added = added.Over(more.Added)
	return &more
}

// Get returns a field's value, which is empty when the message does not have it.
func (e *Extras) Get(field Field) string {
	if e == nil {
		return ""
	}
	value, _ := TLVs(e.Fields).Get(uint16(field))
	return value
}

// With returns e with a field set.
func (e *Extras) With(field Field, value string) *Extras {
	more := e.Value()
	more.Fields = Fields(NewTLVs(TLV{uint16(field), value}).Over(TLVs(more.Fields)))
	return &more
}

// Field is a fixed field of some protocol that Message has no place for. The values are stored.
type Field uint16

// Fields is a list in the form of TLVs, with a Field for each tag.
type Fields string
