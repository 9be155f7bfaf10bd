// Package wire lets a codec state each PDU's layout once. A layout is a
// function that walks the fields in order; the Walker that it is given reads
// them, writes them, or lists them by name.
package wire

import (
	"bytes"
	"encoding/binary"
	"fmt"
)

// FieldError says which field could not be read or written.
type FieldError struct {
	Field   string
	Problem string
}

func (e *FieldError) Error() string { return e.Field + ": " + e.Problem }

// Walker visits the fields of one PDU. After the first error it does nothing.
type Walker struct {
	// buf is what remains to be read, or what has been written.
	buf     []byte
	writing bool
	listing *Fields
	err     *FieldError
}

// Reader returns a walker that fills fields from frame. Byte slices point into frame.
func Reader(frame []byte) Walker { return Walker{buf: frame} }

// Lister returns a reader that also adds each field to listing.
func Lister(frame []byte, listing *Fields) Walker { return Walker{buf: frame, listing: listing} }

// Writer returns a walker that appends fields to dst.
func Writer(dst []byte) Walker { return Walker{buf: dst, writing: true} }

// Writing reports whether the walker encodes.
func (w *Walker) Writing() bool { return w.writing }

// Listing returns the fields listed so far, or nil when the walker does not list.
func (w *Walker) Listing() *Fields { return w.listing }

// Bytes returns what has been written, or what remains to be read.
func (w *Walker) Bytes() []byte { return w.buf }

// Err returns the first error, as a *FieldError.
func (w *Walker) Err() error {
	if w.err == nil {
		return nil
	}
	return w.err
}

// Fail records an error unless there is one already.
func (w *Walker) Fail(field, problem string) {
	if w.err == nil {
		w.err = &FieldError{field, problem}
	}
}

func (w *Walker) take(name string, n int) ([]byte, bool) {
	if w.err != nil {
		return nil, false
	}
	if n < 0 || n > len(w.buf) {
		w.Fail(name, "the PDU ends inside this field")
		return nil, false
	}
	taken := w.buf[:n:n]
	w.buf = w.buf[n:]
	return taken, true
}

func (w *Walker) fits(name string, value []byte, limit int) bool {
	if len(value) > limit {
		w.Fail(name, fmt.Sprintf("%d bytes do not fit in %d", len(value), limit))
	}
	return w.err == nil
}

// U8 walks one octet.
func (w *Walker) U8(name string, v *uint8) {
	if w.writing {
		w.buf = append(w.buf, *v)
	} else if b, ok := w.take(name, 1); ok {
		*v = b[0]
		w.listing.Number(name, uint64(*v))
	}
}

// U16 walks a big-endian integer of two octets.
func (w *Walker) U16(name string, v *uint16) {
	if w.writing {
		w.buf = binary.BigEndian.AppendUint16(w.buf, *v)
	} else if b, ok := w.take(name, 2); ok {
		*v = binary.BigEndian.Uint16(b)
		w.listing.Number(name, uint64(*v))
	}
}

// U32 walks a big-endian integer of four octets.
func (w *Walker) U32(name string, v *uint32) {
	if w.writing {
		w.buf = binary.BigEndian.AppendUint32(w.buf, *v)
	} else if b, ok := w.take(name, 4); ok {
		*v = binary.BigEndian.Uint32(b)
		w.listing.Number(name, uint64(*v))
	}
}

// Raw walks n octets that are not text. A shorter value is padded with zeros.
func (w *Walker) Raw(name string, v *[]byte, n int) {
	if w.writing {
		w.pad(name, *v, n)
	} else if b, ok := w.take(name, n); ok {
		*v = b
		w.listing.Hex(name, b)
	}
}

// Padded walks text in a field of n octets. Reading trims zeros and spaces.
func (w *Walker) Padded(name string, v *[]byte, n int) {
	if w.writing {
		w.pad(name, *v, n)
	} else if b, ok := w.take(name, n); ok {
		*v = Trim(b)
		w.listing.Text(name, *v)
	}
}

func (w *Walker) pad(name string, value []byte, n int) {
	if w.fits(name, value, n) {
		w.buf = append(append(w.buf, value...), make([]byte, n-len(value))...)
	}
}

// Terminated walks text that ends with a zero octet. limit counts that octet,
// and binds only what we write, since peers overrun it.
func (w *Walker) Terminated(name string, v *[]byte, limit int) {
	if w.writing {
		if bytes.IndexByte(*v, 0) >= 0 {
			w.Fail(name, "holds a zero byte")
		}
		if w.fits(name, *v, limit-1) {
			w.buf = append(append(w.buf, *v...), 0)
		}
	} else if b, ok := w.take(name, bytes.IndexByte(w.buf, 0)); ok {
		*v, w.buf = b, w.buf[1:]
		w.listing.Text(name, b)
	}
}

// Trim returns the text of a padded field: up to its first zero, less spaces.
func Trim(field []byte) []byte {
	if end := bytes.IndexByte(field, 0); end >= 0 {
		field = field[:end]
	}
	for len(field) > 0 && field[len(field)-1] == ' ' {
		field = field[:len(field)-1]
	}
	for len(field) > 0 && field[0] == ' ' {
		field = field[1:]
	}
	return field
}
