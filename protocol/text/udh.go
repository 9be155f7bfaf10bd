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
