package released

import "encoding/binary"

// reader reads the packed form: a value's fields in a fixed order, with no tags.
// After a read fails, later ones give zeros.
type reader struct {
	// rest is of one copy of the input, which all the strings read from it share.
	rest string
	err  error
}

func newReader(data []byte) *reader { return &reader{rest: string(data)} }

func (r *reader) number() (n uint64) {
	for i := range min(len(r.rest), binary.MaxVarintLen64) {
		b := r.rest[i]
		if n |= uint64(b&0x7f) << (7 * i); b < 0x80 {
			r.rest = r.rest[i+1:]
			return n
		}
	}
	r.rest, r.err = "", errDamaged
	return 0
}

// take returns the next n bytes.
func (r *reader) take(n uint64) (s string) {
	if n > uint64(len(r.rest)) {
		r.rest, r.err = "", errDamaged
		return ""
	}
	s, r.rest = r.rest[:n], r.rest[n:]
	return s
}

// fixed reads a big-endian number of some bytes.
func (r *reader) fixed(size uint64) (n uint64) {
	for _, b := range []byte(r.take(size)) {
		n = n<<8 | uint64(b)
	}
	return n
}

// field reads bytes that have their length before them.
func (r *reader) field() string { return r.take(r.number()) }

func (r *reader) strings(fields ...*string) {
	for _, s := range fields {
		*s = r.field()
	}
}

func (r *reader) flags(flags ...*bool) {
	bits := r.number()
	for i, flag := range flags {
		*flag = bits&(1<<i) != 0
	}
}

func readInt[T ~int | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64](r *reader, fields ...*T) {
	for _, v := range fields {
		*v = T(r.number())
	}
}

// readOffset reads numbers that are either 0 or close to base.
func readOffset[T ~int64](r *reader, base T, fields ...*T) {
	for _, v := range fields {
		coded := r.number()
		if *v = 0; coded != 0 {
			coded--
			*v = base + T(int64(coded>>1)^-int64(coded&1))
		}
	}
}

func readList[T any](r *reader, list *[]T, read func(*T)) {
	for n := r.number(); n > 0 && r.err == nil; n-- {
		*list = append(*list, *new(T))
		read(&(*list)[len(*list)-1])
	}
}
