// Package tagged stores values in the wire format of Protocol Buffers, so that a field
// can be added without a new layout. One function walks a value's fields in rising
// order of their numbers, and serves both to write and to read them. Zero values are
// not written, and fields that the reader does not know are skipped.
package tagged

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

// Field is a field's number. It is stored, and is never used again for another meaning.
type Field = protowire.Number

// noField is above every number, and stands for the end of a value.
const noField Field = math.MaxInt32

const maxDepth = 3

// Walker writes or reads fields. After a read fails, later ones change nothing.
type Walker struct {
	writing bool
	// data is what has been written, or all that is to be read.
	data []byte
	// text is one copy of the input, which all the strings read from it share.
	text string
	// next is the field at position, and end is the end of the value that has it.
	next          Field
	kind          protowire.Type
	position, end int
	// outer has, for each open item, where its length goes or where its parent ends.
	outer [maxDepth]int
	depth int
	err   error
}

// Writer returns a walker that appends to dst.
func Writer(dst []byte) Walker { return Walker{writing: true, data: dst, next: noField} }

// Reader returns a walker of src. What it reads keeps no reference to src.
func Reader(src []byte) Walker {
	w := Walker{data: src, text: string(src), end: len(src)}
	w.readTag()
	return w
}

// Writing reports whether it writes, rather than reads.
func (w *Walker) Writing() bool { return w.writing }

// Bytes returns what has been written.
func (w *Walker) Bytes() []byte { return w.data }

// Err is the first failure to read.
func (w *Walker) Err() error { return w.err }

// advance moves past n bytes, or fails if n is one of protowire's errors.
func (w *Walker) advance(n int) bool {
	if n < 0 {
		w.err, w.next, w.position, w.end = protowire.ParseError(n), noField, 0, 0
		return false
	}
	w.position += n
	return true
}

func (w *Walker) rest() []byte { return w.data[w.position:w.end] }

func (w *Walker) readTag() {
	if w.next = noField; w.position < w.end {
		if field, kind, n := protowire.ConsumeTag(w.rest()); w.advance(n) {
			w.next, w.kind = field, kind
		}
	}
}

// seek reports whether the input has a field of one kind.
func (w *Walker) seek(field Field, kind protowire.Type) bool {
	for w.next < field || w.next == field && w.kind != kind {
		w.skip()
	}
	return w.next == field
}

// seekAny is seek for a field of any kind.
func (w *Walker) seekAny(field Field) bool {
	for w.next < field {
		w.skip()
	}
	return w.next == field
}

func (w *Walker) skip() {
	if w.advance(protowire.ConsumeFieldValue(w.next, w.kind, w.rest())) {
		w.readTag()
	}
}

func (w *Walker) tag(field Field, kind protowire.Type) []byte {
	return binary.AppendUvarint(w.data, protowire.EncodeTag(field, kind))
}

type integer interface {
	~int | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// Int walks an integer.
func Int[T integer](w *Walker, field Field, v *T) {
	if w.next <= field {
		*v = T(w.readNumber(field))
	} else if *v != 0 {
		w.writeNumber(field, uint64(*v))
	}
}

func (w *Walker) writeNumber(field Field, v uint64) {
	if w.writing {
		w.data = binary.AppendUvarint(w.tag(field, protowire.VarintType), v)
	}
}

func (w *Walker) readNumber(field Field) uint64 {
	if !w.seek(field, protowire.VarintType) {
		return 0
	}
	v, n := protowire.ConsumeVarint(w.rest())
	w.advance(n)
	w.readTag()
	return v
}

// Offset walks a number that is either 0 or close to base.
func Offset[T ~int64](w *Walker, field Field, v *T, base T) {
	if w.next <= field {
		if coded := w.readNumber(field); coded != 0 {
			*v = base + T(protowire.DecodeZigZag(coded-1))
		}
	} else if *v != 0 {
		w.writeNumber(field, protowire.EncodeZigZag(int64(*v-base))+1)
	}
}

// Flags walks booleans as one number. A new one goes last.
func (w *Walker) Flags(field Field, flags ...*bool) {
	var bits uint64
	for i := 0; w.writing && i < len(flags); i++ {
		if *flags[i] {
			bits |= 1 << i
		}
	}
	Int(w, field, &bits)
	for i := 0; !w.writing && i < len(flags); i++ {
		*flags[i] = bits&(1<<i) != 0
	}
}

// String walks a string.
func (w *Walker) String(field Field, s *string) {
	if w.next <= field || *s != "" {
		w.StringOr(field, s, "")
	}
}

// StringOr walks a string that is stored only when it is not the usual one.
func (w *Walker) StringOr(field Field, s *string, usual string) {
	switch {
	case w.writing && *s != usual:
		w.data = append(binary.AppendUvarint(w.tag(field, protowire.BytesType), uint64(len(*s))), *s...)
	case w.writing:
	case w.seek(field, protowire.BytesType):
		*s = w.readString()
	default:
		*s = usual
	}
}

func (w *Walker) readString() (s string) {
	if value, n := protowire.ConsumeBytes(w.rest()); w.advance(n) {
		s = w.text[w.position-len(value) : w.position]
		w.readTag()
	}
	return s
}

// Strings walks a list of strings. One that is a decimal number, as most ids are, is stored as that, in half the bytes.
func (w *Walker) Strings(field Field, list *[]string) {
	for i := 0; w.writing && i < len(*list); i++ {
		if number, ok := decimal((*list)[i]); ok {
			w.writeNumber(field, number)
		} else {
			w.data = protowire.AppendString(w.tag(field, protowire.BytesType), (*list)[i])
		}
	}
	for !w.writing && w.seekAny(field) {
		if w.kind == protowire.VarintType {
			*list = append(*list, strconv.FormatUint(w.readNumber(field), 10))
		} else if w.seek(field, protowire.BytesType) {
			*list = append(*list, w.readString())
		}
	}
}

// decimal returns the number that is written exactly as s, if there is one.
func decimal(s string) (uint64, bool) {
	if s == "" || s[0] == '0' || strings.ContainsFunc(s, func(r rune) bool { return r < '0' || r > '9' }) {
		return 0, false
	}
	number, err := strconv.ParseUint(s, 10, 64)
	return number, err == nil
}

// Blob walks bytes.
func (w *Walker) Blob(field Field, b *[]byte) {
	s := string(*b)
	if w.String(field, &s); !w.writing && s != "" {
		*b = []byte(s)
	}
}

// Item begins element i of a list, and reports whether there is one. Walk its
// fields and call End. Reading uses any room that the list has.
func Item[T any](w *Walker, field Field, list *[]T, i int) bool {
	if w.writing {
		if i == len(*list) {
			return false
		}
		w.data = append(w.tag(field, protowire.BytesType), 0)
		w.open(len(w.data))
		return true
	}
	if !w.seek(field, protowire.BytesType) {
		return false
	}
	value, n := protowire.ConsumeBytes(w.rest())
	if !w.advance(n) {
		return false
	}
	w.open(w.end)
	w.position, w.end = w.position-len(value), w.position
	w.readTag()
	*list = slices.Grow(*list, 1)[:i+1]
	return true
}

func (w *Walker) open(outer int) {
	w.outer[w.depth] = outer
	w.depth++
}

// End ends the element that Item began.
func (w *Walker) End() {
	w.depth--
	outer := w.outer[w.depth]
	if w.writing {
		// Item left one byte for the length.
		var room [binary.MaxVarintLen64]byte
		length := binary.AppendUvarint(room[:0], uint64(len(w.data)-outer))
		if w.data[outer-1] = length[0]; len(length) > 1 {
			w.data = slices.Insert(w.data, outer, length[1:]...)
		}
	} else if w.err == nil {
		w.position, w.end = w.end, outer
		w.readTag()
	}
}
