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

// Lookup returns a field's value, and whether the message has that field.
func (e *Extras) Lookup(field Field) (value string, found bool) {
	if e == nil {
		return "", false
	}
	return TLVs(e.Fields).Get(uint16(field))
}

// Get returns a field's value, which is empty when the message does not have it.
func (e *Extras) Get(field Field) string {
	value, _ := e.Lookup(field)
	return value
}

// Octet is Get for a field of one octet.
func (e *Extras) Octet(field Field) uint8 {
	if value := e.Get(field); value != "" {
		return value[0]
	}
	return 0
}

// With returns e with a field set.
func (e *Extras) With(field Field, value string) *Extras {
	more := e.Value()
	more.Fields = Fields(NewTLVs(TLV{uint16(field), value}).Over(TLVs(more.Fields)))
	return &more
}

// WithNumbering returns e with SenderNumbering or RecipientNumbering set, if n
// says more than the address can.
func (e *Extras) WithNumbering(field Field, n Numbering) *Extras {
	if !n.IsLocal() {
		return e
	}
	return e.With(field, string([]byte{n.TON, n.NPI}))
}

// Numbering is the reverse of WithNumbering.
func (e *Extras) Numbering(field Field) Numbering {
	if value := e.Get(field); len(value) == 2 {
		return Numbering{Set: true, TON: value[0], NPI: value[1]}
	}
	return Numbering{}
}

// Over returns e with whatever else under has, as when both are parts of one message.
func (e *Extras) Over(under *Extras) *Extras {
	switch {
	case e == nil:
		return under
	case under == nil || *e == *under:
		return e
	}
	both := *e
	if both.Family == "" {
		both.Family = under.Family
	}
	// The bound keeps 255 parts, each with other tags, from making one huge PDU.
	if len(both.TLVs) <= MaxTLVBytes {
		both.TLVs = both.TLVs.Over(under.TLVs)
	}
	both.Fields = Fields(TLVs(both.Fields).Over(TLVs(under.Fields)))
	return &both
}

// ExtrasReader gathers the extras of the PDU that a codec is decoding.
type ExtrasReader struct {
	tlvs, fields []byte
	last         *Extras
}

// TLV adds a TLV, and reports whether they all still fit MaxTLVBytes.
func (r *ExtrasReader) TLV(tag uint16, value []byte) bool {
	if len(r.tlvs)+tlvHeaderLen+len(value) > MaxTLVBytes {
		return false
	}
	r.tlvs = AppendTLV(r.tlvs, tag, value)
	return true
}

// Field adds a field, unless it is empty.
func (r *ExtrasReader) Field(field Field, value ...byte) {
	if len(value) > 0 {
		r.fields = AppendTLV(r.fields, uint16(field), value)
	}
}

// Octet adds a field of one octet, unless it is zero.
func (r *ExtrasReader) Octet(field Field, value uint8) {
	if value != 0 {
		r.Field(field, value)
	}
}

// Take returns what has been added since the last call, or nil. A peer mostly
// repeats itself, which then costs no allocation.
func (r *ExtrasReader) Take(family string) *Extras {
	if len(r.tlvs)+len(r.fields) == 0 {
		return nil
	}
	if r.last == nil || string(r.last.TLVs) != string(r.tlvs) || string(r.last.Fields) != string(r.fields) {
		r.last = &Extras{Family: family, TLVs: TLVs(r.tlvs), Fields: Fields(r.fields)}
	}
	r.tlvs, r.fields = r.tlvs[:0], r.fields[:0]
	return r.last
}
