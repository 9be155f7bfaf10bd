package wire

import (
	"encoding/hex"
	"encoding/json"
	"strconv"
)

// Field is one named value of a PDU, already in JSON form.
type Field struct {
	Name  string
	Value json.RawMessage
}

// Fields lists a PDU's fields in wire order, and marshals as a JSON object.
// The adding methods do nothing on a nil pointer, which keeps decoding cheap.
type Fields []Field

// Number adds an integer.
func (f *Fields) Number(name string, v uint64) {
	if f != nil {
		f.addNumber(name, v)
	}
}

// addNumber and addText are apart so that their callers are inlined.
//
//go:noinline
func (f *Fields) addNumber(name string, v uint64) { f.add(name, strconv.AppendUint(nil, v, 10)) }

// Text adds a string.
func (f *Fields) Text(name string, v []byte) {
	if f != nil {
		f.addText(name, v)
	}
}

//go:noinline
func (f *Fields) addText(name string, v []byte) { f.add(name, quote(string(v))) }

// Hex adds octets as hexadecimal text.
func (f *Fields) Hex(name string, v []byte) {
	if f != nil {
		f.add(name, quote(hex.EncodeToString(v)))
	}
}

// Object adds a group of fields.
func (f *Fields) Object(name string, group Fields) {
	if f != nil {
		f.add(name, group.JSON())
	}
}

// List adds an array of JSON values.
func (f *Fields) List(name string, items []json.RawMessage) {
	if f == nil {
		return
	}
	list := []byte{'['}
	for i, item := range items {
		if i > 0 {
			list = append(list, ',')
		}
		list = append(list, item...)
	}
	f.add(name, append(list, ']'))
}

func (f *Fields) add(name string, value []byte) { *f = append(*f, Field{name, value}) }

// JSON returns the fields as one object.
func (f Fields) JSON() json.RawMessage {
	object := []byte{'{'}
	for i, field := range f {
		if i > 0 {
			object = append(object, ',')
		}
		object = append(append(append(object, quote(field.Name)...), ':'), field.Value...)
	}
	return append(object, '}')
}

// MarshalJSON implements json.Marshaler.
func (f Fields) MarshalJSON() ([]byte, error) { return f.JSON(), nil }

func quote(s string) []byte {
	quoted, _ := json.Marshal(s) // A string always marshals.
	return quoted
}
