package china

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shortwire-sms/shortwire/protocol"
	"github.com/shortwire-sms/shortwire/protocol/wire"
)

// Token walks a field, such as Reserve, that is mostly padded text but may hold any octets.
func Token(w *wire.Walker, name string, v *[]byte, width int) {
	if w.Writing() || w.Listing() != nil {
		w.Padded(name, v, width)
		return
	}
	w.Raw(name, v, width)
	if *v = bytes.TrimRight(*v, "\x00"); len(bytes.TrimLeft(*v, " ")) == 0 {
		*v = nil
	}
}

// TakeExtras returns those of the PDU that has been read, whose content is c.
func (f *Framer) TakeExtras(c *Content) *protocol.Extras {
	if c.Format == formatSIM {
		f.Extras.Octet(protocol.SIMWrite, 1)
	}
	return f.Extras.Take(f.Carriage.Family)
}

// Text sets v to a field of e, if e has it and the link carries it.
func (f *Framer) Text(e *protocol.Extras, field protocol.Field, v *[]byte) {
	if value, carried := f.Carriage.Field(e, field); carried {
		*v = f.Keep(append(f.Scratch, value...))
	}
}

// Octet is Text for a number.
func (f *Framer) Octet(e *protocol.Extras, field protocol.Field, v *uint8) {
	if value, _ := f.Carriage.Field(e, field); value != "" {
		*v = value[0]
	}
}

// ReadLevel keeps a priority that would otherwise leave as another.
func (f *Framer) ReadLevel(level, otherwise uint8) {
	if level != otherwise {
		f.Extras.Field(protocol.Level, level)
	}
}

// ReadPartCount keeps the numbers of a part that no header ties to the others.
func (f *Framer) ReadPartCount(total, index uint8, m *protocol.Message) {
	if total > 1 && m.Segment.Concat.Total == 0 {
		f.Extras.Field(protocol.PartCount, total, index)
	}
}

// PartCount returns a submit's numbers, which are 0 for one that stands alone.
func (f *Framer) PartCount(m *protocol.Message) (total, index uint8) {
	if value, _ := f.Carriage.Field(m.Extras, protocol.PartCount); len(value) == 2 && m.Segment.Concat.Total == 0 {
		return value[0], value[1]
	}
	return m.Segment.Concat.Total, m.Segment.Concat.Index
}

// Terms lets a codec list its submit's terms once. It either copies them to a PDU that is
// being read, or replaces those that the link lists with a message's own.
type Terms struct {
	reading *protocol.PDU
	framer  *Framer
	extras  *protocol.Extras
}

// TermsReader returns the Terms that fill p.Terms. Nothing else may use p's Scratch meanwhile.
func TermsReader(p *protocol.PDU) Terms { return Terms{reading: p} }

// TermsWriter returns the Terms that take their values from e.
func (f *Framer) TermsWriter(e *protocol.Extras) Terms { return Terms{framer: f, extras: e} }

// Text visits a term that is text.
func (t Terms) Text(field protocol.Field, v *[]byte) {
	if t.reading == nil {
		t.framer.Text(t.extras, field, v)
	} else {
		t.add(field, *v...)
	}
}

// Octet visits a term that is a number.
func (t Terms) Octet(field protocol.Field, v *uint8) {
	if t.reading == nil {
		t.framer.Octet(t.extras, field, v)
	} else {
		t.add(field, *v)
	}
}

func (t Terms) add(field protocol.Field, value ...byte) {
	p := t.reading
	start := len(p.Scratch) - len(p.Terms)
	p.Scratch = protocol.AppendTLV(p.Scratch, uint16(field), value)
	p.Terms = p.Scratch[start:]
}

// TermKeys gives the terms that each word of the setting pass_fields stands for.
type TermKeys map[string][]protocol.Field

// Check validates the setting.
func (k TermKeys) Check(listed []string) error {
	for _, key := range listed {
		if k[key] == nil {
			return fmt.Errorf("pass_fields: %q is not a field that can pass; use %s", key, strings.Join(slices.Sorted(maps.Keys(k)), ", "))
		}
	}
	return nil
}

// Append adds the terms that the setting lists.
func (k TermKeys) Append(fields []protocol.Field, listed []string) []protocol.Field {
	for _, key := range listed {
		fields = append(fields, k[key]...)
	}
	return fields
}
