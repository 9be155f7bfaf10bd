package text

import (
	"encoding/binary"
	"errors"
)

// The two concatenation elements, and their lengths with id and length octet.
const (
	concat8, concat8Len   = 0x00, 5
	concat16, concat16Len = 0x08, 6
)

// ErrBadUDH means that a user data header overruns its content or itself.
var ErrBadUDH = errors.New("the user data header's lengths do not add up")

// NewConcat returns the place of a part, or the zero Concat when the numbers
// describe a lone message or are impossible, which a phone would ignore too.
func NewConcat(ref uint16, total, index uint8) Concat {
	if total < 2 || index == 0 || index > total {
		return Concat{}
	}
	return Concat{Ref: ref, Total: total, Index: index}
}

// CutUDH moves the user data header that s.Body begins with into s.Concat and
// s.Header. It appends Header's octets to scratch, and returns that. After an
// error s is unchanged.
func (s *Segment) CutUDH(scratch []byte) ([]byte, error) {
	if len(s.Body) == 0 || int(s.Body[0]) >= len(s.Body) {
		return scratch, ErrBadUDH
	}
	start, end, concat := len(scratch), 1+int(s.Body[0]), s.Concat
	for rest := s.Body[1:end]; len(rest) > 0; {
		if len(rest) < 2 || 2+int(rest[1]) > len(rest) {
			return scratch[:start], ErrBadUDH
		}
		element := rest[:2+int(rest[1])]
		switch {
		case element[0] == concat8 && len(element) == concat8Len:
			concat = NewConcat(uint16(element[2]), element[3], element[4])
		case element[0] == concat16 && len(element) == concat16Len:
			concat = NewConcat(binary.BigEndian.Uint16(element[2:]), element[4], element[5])
		default:
			scratch = append(scratch, element...)
		}
		rest = rest[len(element):]
	}
	s.Concat, s.Header, s.Body = concat, nil, s.Body[end:]
	if len(scratch) > start {
		s.Header = scratch[start:len(scratch):len(scratch)]
	}
	return scratch, nil
}

// UDHLen returns how many octets AppendUDH writes: 0 when s needs no header.
func (s *Segment) UDHLen() int {
	switch {
	case s.Concat.Total > 0 && s.Concat.Ref > 0xFF:
		return 1 + concat16Len + len(s.Header)
	case s.Concat.Total > 0:
		return 1 + concat8Len + len(s.Header)
	case len(s.Header) > 0:
		return 1 + len(s.Header)
	}
	return 0
}

// AppendUDH appends the user data header of s, if it needs one. The reference
// takes 16 bits only when it does not fit in 8.
func (s *Segment) AppendUDH(dst []byte) []byte {
	n := s.UDHLen()
	if n == 0 {
		return dst
	}
	dst = append(dst, byte(n-1))
	if c := s.Concat; c.Total > 0 && c.Ref > 0xFF {
		dst = append(dst, concat16, concat16Len-2, byte(c.Ref>>8), byte(c.Ref), c.Total, c.Index)
	} else if c.Total > 0 {
		dst = append(dst, concat8, concat8Len-2, byte(c.Ref), c.Total, c.Index)
	}
	return append(dst, s.Header...)
}

// cutElement takes the first element, with its id and length, off a header that is not
// empty. What is left of a broken header counts as one.
func cutElement[T string | []byte](header T) (element, rest T) {
	end := len(header)
	if end >= 2 {
		end = min(end, 2+int(header[1]))
	}
	return header[:end], header[end:]
}

// HasElement reports whether a header has an element whose id is wanted.
func HasElement[T string | []byte](header T, wanted func(id byte) bool) bool {
	for ; len(header) > 0; _, header = cutElement(header) {
		if wanted(header[0]) {
			return true
		}
	}
	return false
}

// without returns the header itself if it has no unwanted element.
func without[T string | []byte](header T, unwanted func(id byte) bool) T {
	if !HasElement(header, unwanted) {
		return header
	}
	kept := []byte{}
	for len(header) > 0 {
		var element T
		if element, header = cutElement(header); !unwanted(element[0]) {
			kept = append(kept, element...)
		}
	}
	return T(kept)
}

// isUnrepeated reports whether an element belongs to one part. A SIM's security header
// begins the whole packet, and an enhanced message's elements name places in their own part.
func isUnrepeated(id byte) bool {
	const firstEnhanced, lastEnhanced, firstSIM, lastSIM = 0x0A, 0x1A, 0x70, 0x7F
	return id >= firstEnhanced && id <= lastEnhanced || id >= firstSIM && id <= lastSIM
}

// repeated returns the elements that every part repeats.
func repeated[T string | []byte](header T) T { return without(header, isUnrepeated) }

// TiedByHeader reports whether a part's place must be in its header, because that of
// some part of its message has other elements. Split marks such a part with a Header
// that is not nil, even if it is empty.
func (s *Segment) TiedByHeader() bool { return s.Header != nil }
