// Package packed is the compact form in which records are stored. One function
// walks a value's fields in order, and serves both to write and to read them.
// It exists because reflection would cost more than the rest of a commit.
package packed

import (
	"encoding/binary"
	"errors"
)

// Walker writes or reads fields. After a read fails, later ones give zeros.
type Walker struct {
	writing bool
	out     []byte
	// in is one copy of the input, which all the strings read from it share.
	in     string
	broken bool
}

// Writer returns a walker that appends to dst.
func Writer(dst []byte) Walker { return Walker{writing: true, out: dst} }

// Reader returns a walker that reads src and keeps no reference to it.
func Reader(src []byte) Walker { return Walker{in: string(src)} }

// Bytes returns what has been written.
func (w *Walker) Bytes() []byte { return w.out }

// More reports whether input remains.
func (w *Walker) More() bool { return w.in != "" }

// Err reports whether the input ended early.
func (w *Walker) Err() error {
	if w.broken {
		return errors.New("the stored form is cut short")
	}
	return nil
}

func (w *Walker) fail() { w.broken, w.in = true, "" }

func (w *Walker) number() uint64 {
	var n uint64
	for i := range min(len(w.in), binary.MaxVarintLen64) {
		b := w.in[i]
		n |= uint64(b&0x7f) << (7 * i)
		if b < 0x80 {
			w.in = w.in[i+1:]
			return n
		}
	}
	w.fail()
	return 0
}

// count reads a number of things that take at least a byte each.
func (w *Walker) count() int {
	n := w.number()
	if n > uint64(len(w.in)) {
		w.fail()
		return 0
	}
	return int(n)
}

type integer interface {
	~int | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// Int walks an integer. Small ones that are not negative take one byte.
func Int[T integer](w *Walker, v *T) {
	if w.writing {
		w.out = binary.AppendUvarint(w.out, uint64(*v))
	} else {
		*v = T(w.number())
	}
}

// Offset walks a number that is either 0 or close to base.
func Offset[T ~int64](w *Walker, v *T, base T) {
	var coded uint64
	if w.writing && *v != 0 {
		distance := int64(*v - base)
		coded = uint64(distance<<1^distance>>63) + 1
	}
	Int(w, &coded)
	if w.writing {
		return
	}
	if *v = 0; coded != 0 {
		coded--
		*v = base + T(int64(coded>>1)^-int64(coded&1))
	}
}

// Len walks a slice's length, and returns it. Reading uses any room that the slice has.
func Len[T any](w *Walker, s *[]T) int {
	if w.writing {
		w.out = binary.AppendUvarint(w.out, uint64(len(*s)))
		return len(*s)
	}
	switch n := w.count(); {
	case n == 0:
		*s = nil
	case n <= cap(*s):
		*s = (*s)[:n]
	default:
		*s = make([]T, n)
	}
	return len(*s)
}

// Strings walks strings.
func (w *Walker) Strings(fields ...*string) {
	if w.writing {
		out := w.out
		for _, s := range fields {
			if *s == "" {
				out = append(out, 0)
			} else {
				out = append(binary.AppendUvarint(out, uint64(len(*s))), *s...)
			}
		}
		w.out = out
		return
	}
	for _, s := range fields {
		n := w.count()
		*s, w.in = w.in[:n], w.in[n:]
	}
}

// Blob walks bytes.
func (w *Walker) Blob(b *[]byte) {
	if n := Len(w, b); w.writing {
		w.out = append(w.out, *b...)
	} else {
		w.in = w.in[copy((*b)[:n], w.in):]
	}
}

// Flags walks booleans as one number.
func (w *Walker) Flags(flags ...*bool) {
	var bits uint64
	for i, flag := range flags {
		if *flag {
			bits |= 1 << i
		}
	}
	Int(w, &bits)
	if !w.writing {
		for i, flag := range flags {
			*flag = bits&(1<<i) != 0
		}
	}
}
